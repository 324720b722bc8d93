/** All that the player can do to a review. */

import { authorName, inviteToSign } from "../../shared/author.js";
import { showOnce } from "../../shared/dom.js";
import { fixDialog } from "../../shared/fix-dialog.js";
import { idleMargin } from "../../shared/margin.js";
import { showOutbox } from "../../shared/outbox.js";
import { fetchJson } from "../../shared/request.js";
import { placeOf, Reviewing } from "../../shared/reviewing.js";
import { randomId } from "../../shared/session.js";
import { offerInEditor, openEditor, reopenEditor } from "./editor.js";
import { watchSeen } from "./seen.js";

/** @import { Context, Host, Span } from "../types.js" */
/** @import { Note, Segment } from "../../shared/review-types.js" */

const NO_RANGE = "First choose a range: press I at its start and O at its end, or drag across a plot.";

/** @type {Context} The player that is on screen now. An answer may come after its own has gone. */
let latest;
/** @type {Host} */
let latestHost;
/** @type {string[]} The labels of the last status, for a player that has no status yet. */
let labels = [];
/** @type {Map<string, number>} The episodes that a judgement has led away from, by the label of that change. */
const judged = new Map();
let undosUnderWay = 0;
/** @type {{text: string, from: number} | undefined} What the next episode's player is to say of the move to it. */
let lastMove;

export class ReviewActions {
  #context;
  #host;
  #reviewing;
  #isSeen;

  /**
   * @param {Context} context
   * @param {Host} host
   */
  constructor(context, host) {
    const { manifest, store, notices, frames, playhead, closed } = context;
    [latest, latestHost] = [context, host];
    this.#context = context;
    this.#host = host;
    this.#reviewing = new Reviewing(placeOf(manifest.urls.dataset, manifest.address));
    this.#isSeen = watchSeen(playhead, () => frames.isReady(store.state.step));
    if (lastMove && lastMove.from !== manifest.id) notices.post({ text: lastMove.text, severity: "info" }, "move");
    lastMove = undefined;
    store.watch(["status"], ({ status }) => (labels = status?.labels ?? labels));
    if (!manifest.isReadOnly) showOutbox(notices, closed, (draft) => reopenEditor(draft, this.#onScreen));
  }

  get #onScreen() {
    const { manifest, store } = this.#context;
    return { episodes: [manifest.id], shown: manifest.shown, since: store.state.status?.review.change };
  }

  /** While the next episode is on its way, a key is meant for that one. */
  get #target() {
    const coming = this.#host.comingEpisode;
    return coming === undefined
      ? this.#onScreen
      : { episodes: [coming], shown: { ...this.#onScreen.shown, content: null } };
  }

  /** Posts the reason if this episode cannot be reviewed. */
  #isAllowed() {
    const { store, notices } = this.#context;
    const objection = store.state.status?.cannotReview;
    if (objection) notices.post({ text: objection });
    return !objection;
  }

  /** @type {(edit: object, verb: string, target?: import("./editor.js").Draft["target"]) => Promise<boolean>} */
  async #edit(edit, verb, target = this.#onScreen) {
    if (!this.#isAllowed()) return false;
    const receipt = await this.#reviewing.edit(target, edit, `${verb} episode ${target.episodes[0]}`);
    if (receipt) latest.notices.withdraw("undo"); // it may no longer be true
    inviteToSign(latest.store.state.status?.signing, latest.manifest.isShared, latest.notices);
    return Boolean(receipt);
  }

  /** @param {Pick<import("./editor.js").Draft, "kind" | "caption" | "text" | "fields" | "offered">} draft */
  #write(draft, target = this.#onScreen) {
    if (!this.#isAllowed()) return;
    this.#context.clock.pause();
    openEditor({ ...draft, target, place: this.#reviewing.place });
  }

  /** @param {string | null} verdict */
  decide(verdict) {
    this.#edit({ verdict }, verdict ?? "clear the verdict of", this.#target);
  }

  /** @param {string | null} outcome */
  judge(outcome) {
    this.#edit({ outcome }, outcome ? `${outcome} of` : "clear the outcome of", this.#target);
  }

  /**
   * Unlike a verdict, it is never given to an episode that is still on its way, or has only just appeared.
   * @param {"success" | "failure"} outcome
   */
  judgeAndGoOn(outcome) {
    const [{ manifest, notices }, host] = [this.#context, this.#host];
    if (!this.#isAllowed()) return;
    if (!host.isOurs || undosUnderWay > 0 || !this.#isSeen()) {
      const text = "One key came too soon, and marked nothing. Look at the episode first.";
      if (lastMove && !lastMove.text.endsWith(text)) lastMove.text += ` ${text}`;
      notices.post({ text, severity: "info" }, "too soon");
      return;
    }
    this.judge(outcome);
    judged.set(`${outcome} of episode ${manifest.id}`, manifest.id);
    const text = `Episode ${manifest.id} is marked as a ${outcome}.`;
    if (manifest.neighbours.at(-1) === manifest.id) {
      notices.post({ text: `${text} It is the last one.`, severity: "info" }, "move");
      return;
    }
    lastMove = { text: `${text} U takes that back.`, from: manifest.id };
    host.goToNeighbour(1);
  }

  /** @type {(tag: string, isGiven: boolean) => Promise<boolean>} */
  tag(tag, isGiven) {
    return this.#edit({ [isGiven ? "tag" : "untag"]: tag }, `${isGiven ? "" : "remove "}tag “${tag}” of`);
  }

  async addTag() {
    const { manifest, store } = this.#context;
    this.#write({ kind: "tag", caption: `Tag for episode ${manifest.id}`, text: "", fields: {} });
    const own = store.state.status?.review.tags ?? [];
    offerInEditor(
      "tag",
      (await this.usedTags()).filter((tag) => !own.includes(tag)),
    );
  }

  /** @returns {Promise<string[]>} The dataset's tags, the commonest first. */
  async usedTags() {
    const { manifest, notices, closed } = this.#context;
    return (await fetchJson(`${manifest.urls.dataset}/tags`, closed, notices))?.tags ?? [];
  }

  async undo() {
    if (!this.#isAllowed()) return;
    /** @type {number | undefined} */
    let from;
    undosUnderWay++;
    const text = await this.#reviewing.undo((label) => (from = judged.get(label)));
    undosUnderWay--;
    if (!text) return;
    latest.notices.withdraw("move");
    latest.notices.post({ text, severity: "info" }, "undo");
    // The next Y or F is meant for the episode whose outcome was taken back.
    const { manifest, closed } = latest;
    const isSameDataset = manifest.urls.dataset === this.#context.manifest.urls.dataset;
    if (from === undefined || !isSameDataset || closed.aborted || latestHost.hasLeft) return;
    lastMove = from === manifest.id ? undefined : { text, from: manifest.id };
    if (from !== (latestHost.comingEpisode ?? manifest.id)) latestHost.goToEpisode?.(from);
  }

  /** @param {Span | null} trim */
  trim(trim) {
    return this.#edit({ trim }, trim ? `trim to steps ${trim.join("–")} of` : "remove the trim of");
  }

  /**
   * Call it as the drag of an end begins, since what others set after that is not shown.
   * @param {"start" | "end"} end
   * @returns {(trim: Span) => Promise<boolean>} Saves that end alone.
   */
  trimmer(end) {
    const target = this.#onScreen;
    return (trim) => {
      const step = trim[end === "start" ? 0 : 1];
      return this.#edit({ [`trim_${end}`]: trim }, `trim the ${end} to step ${step} of`, target);
    };
  }

  trimToRange() {
    const range = this.#takeRange();
    if (range) this.trim(range);
  }

  cutOutRange() {
    const range = this.#takeRange();
    if (range) this.#cutOut(range);
  }

  /** @param {Span} steps */
  #cutOut(steps) {
    return this.#edit({ cut_out: steps }, `cut steps ${steps.join("–")} out of`);
  }

  /** @param {Span} steps */
  putBack(steps) {
    return this.#edit({ put_back: steps }, `put steps ${steps.join("–")} back into`);
  }

  /**
   * One of the two ends has moved. Only steps are cut or put back, so whatever others have cut elsewhere stays.
   * @type {(before: Span, after: Span) => Promise<boolean>}
   */
  moveCut(before, after) {
    if (after[0] > before[0]) return this.putBack([before[0], after[0] - 1]);
    return after[1] < before[1] ? this.putBack([after[1] + 1, before[1]]) : this.#cutOut(after);
  }

  removeCutHere() {
    const { store, notices } = this.#context;
    const { cuts, target } = store.state;
    const cut = cuts.find(([first, last]) => first <= target && target <= last);
    if (cut) this.putBack(cut);
    else
      notices.post({ text: "This step is not cut out. Go to one that is, or press the ✕ on a cut.", severity: "info" });
  }

  /** The suggested trim is applied within any trim that the episode has. */
  acceptTrim() {
    const { store, notices } = this.#context;
    if (store.state.status && !store.state.status.suggestions.trim) {
      notices.post({
        text: "No trim is suggested: this episode has too little idle time at its start and end.",
        severity: "info",
      });
    } else this.#edit({ trim_ends: { margin: idleMargin() } }, "trim the idle ends of");
  }

  /** @type {(finding: import("../../shared/types.js").Finding, fix: import("../../shared/types.js").Fix) => void} */
  fix(finding, fix) {
    const { manifest, notices, clock } = this.#context;
    const target = this.#onScreen;
    /** @param {object} edit */
    const apply = (edit) => this.#edit(edit, `${fix.action.toLowerCase()}, for “${finding.title}” in`, target);
    clock.pause();
    showOnce(fixDialog({ dataset: manifest.urls.dataset, target, finding, fix }, apply), notices.element);
  }

  addSegment(range = this.#takeRange(), text = "") {
    if (!range) return;
    const { id, segments } = this.#context.manifest;
    const offered = [...new Set([...labels, ...segments.map(({ label }) => label)])];
    const fields = { id: randomId(), first: range[0], last: range[1], before: null };
    this.#write({ kind: "segment", caption: `Episode ${id}, steps ${range.join("–")}`, text, fields, offered });
  }

  /** @param {Segment} segment */
  editSegment({ id, first, last, label }) {
    const caption = `Episode ${this.#context.manifest.id}, steps ${first}–${last}`;
    this.#write({ kind: "segment", caption, text: label, fields: { id, first, last, before: label }, offered: labels });
  }

  /** @param {Segment} segment */
  removeSegment(segment) {
    this.#edit({ segment: { ...segment, label: "", before: segment.label } }, `remove segment “${segment.label}” of`);
  }

  #takeRange() {
    const { store, notices } = this.#context;
    const { range } = store.state;
    if (!this.#isAllowed()) return null;
    if (range) notices.withdraw(NO_RANGE);
    else notices.post({ text: NO_RANGE, severity: "info" });
    store.set({ range: null });
    return range;
  }

  addNote() {
    const { manifest, store } = this.#context;
    this.#writeNote({ id: randomId(), step: manifest.length ? store.state.target : null, before: null });
  }

  /**
   * Only its author may edit a signed note.
   * @param {Note} note
   */
  mayEdit({ author }) {
    const signing = this.#context.store.state.status?.signing;
    return Boolean(signing && (!author || author === authorName(signing)));
  }

  /** @param {Note} note */
  editNote({ id, step, text }) {
    this.#writeNote({ id, step, before: text });
  }

  /** @param {{id: string, step: number | null, before: string | null}} fields */
  #writeNote(fields) {
    const caption = `Note on episode ${this.#context.manifest.id}${fields.step === null ? "" : `, step ${fields.step}`}`;
    this.#write({ kind: "note", caption, text: fields.before ?? "", fields });
  }

  /** @param {Note} note */
  removeNote({ id, text }) {
    this.#edit({ note: { id, text: "", before: text } }, `remove note “${text}” of`);
  }

  editTask() {
    const { manifest, store } = this.#context;
    const stored = manifest.tasks[0].text ?? "";
    const text = store.state.status?.review.task ?? stored;
    // Until the review has come, the editor shows none of anyone's changes.
    const target = { ...this.#onScreen, since: store.state.status?.review.change ?? 0 };
    this.#write({ kind: "task", caption: `Task of episode ${manifest.id}`, text, fields: { stored } }, target);
  }

  /** @type {(check: string, title: string, isDismissed: boolean) => void} */
  dismiss(check, title, isDismissed) {
    const verb = isDismissed ? "dismiss" : "restore";
    this.#edit({ [verb]: check }, `${verb} “${title}” of`);
  }

  /** @type {(recording: number, isThis: boolean) => void} */
  settle(recording, isThis) {
    const { id, shown } = this.#context.manifest;
    const label = isThis ? `apply an earlier review to episode ${id}` : "discard an earlier review";
    this.#reviewing.settle([[recording, isThis ? id : null]], shown, label);
  }
}
