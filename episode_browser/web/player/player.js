/** One episode's player: builds the parts and gives them what they share. */

import { readingProgress } from "./reading-progress.js";
import { cameraStage } from "./cameras.js";
import { Clock } from "./clock.js";
import { button, el, isDark } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { header } from "./header.js";
import { followFindings } from "./findings.js";
import { FrameSource } from "./frames/source.js";
import { listenForKeys } from "./keys.js";
import { layoutButton } from "./layout-editor.js";
import { followMeanings } from "./meanings.js";
import { Notices } from "../shared/notices.js";
import { tellOfOtherReviews, warnOfEarlierLink } from "./other-readings.js";
import { tabs } from "./panes/tabs.js";
import { Playhead } from "./playhead.js";
import { Predictions } from "./predictions.js";
import { readout } from "./readout.js";
import { ReviewActions } from "./review/actions.js";
import { reviewBar } from "./review/bar.js";
import { placeEditor } from "./review/editor.js";
import { noteList } from "./review/notes.js";
import { keepScrolling, PANES } from "./scrolling.js";
import { Signals } from "./signals.js";
import { firstState } from "./state.js";
import { stepFields } from "./step-fields.js";
import { Store } from "../shared/store.js";
import { timeline } from "./timeline/timeline.js";
import { unusedCount } from "../shared/unused.js";
import { readView } from "./view-link.js";

/** @import { Context, Host, Manifest } from "./types.js" */

/** @type {Set<string>} A warning that every episode has is dismissed once. The Findings tab still lists it. */
const dismissedWarnings = new Set();
const PATH = /\S*[/\\]\S*/g;

export class Player {
  #closing = new AbortController();
  #root = el("div", "eb");
  #context;
  #typeahead;

  /**
   * @param {Manifest} manifest
   * @param {URLSearchParams} link
   * @param {HTMLElement} parent
   * @param {(context: Context) => Host} makeHost
   * @param {{carried?: [string, string][], isContinued?: boolean, first?: Manifest["shown"]}} [before] What carries over from the last episode.
   */
  constructor(manifest, link, parent, makeHost, { carried = [], isContinued = false, first = manifest.shown } = {}) {
    this.manifest = manifest;
    this.first = first;
    parent.append(this.#root);
    const closed = this.#closing.signal;
    // What is carried over and does not fit is dropped without a word, since no link asked for it.
    const { view } = readView(new URLSearchParams([...link, ...carried]), manifest);
    const { problems } = readView(link, manifest);
    const store = new Store(firstState(view, manifest, isDark(this.#root)));
    const notices = new Notices(closed);
    const frames = new FrameSource(manifest, store, notices, closed);
    const playhead = new Playhead(store, frames, closed);
    const clock = new Clock(store, playhead, frames, closed);
    const signals = new Signals(manifest, store, notices, closed);
    const predictions = new Predictions({ manifest, store, notices, playhead, closed });
    /** @type {Context} */
    const context = { manifest, store, notices, frames, playhead, clock, signals, predictions, closed };
    this.#context = context;
    this.host = makeHost(context);
    try {
      this.#typeahead = this.#build(isContinued, problems);
      warnOfEarlierLink(context, link);
    } catch (error) {
      this.close(); // A half-built player would go on taking keys, and so change reviews unseen.
      throw error;
    }
  }

  /** @type {(isContinued: boolean, problems: import("./view-link.js").Problem[]) => import("./typeahead.js").Typeahead} */
  #build(isContinued, problems) {
    const context = this.#context;
    const { manifest, store, notices, closed } = context;
    const refresh = followFindings(context, this.first);
    followMeanings(context);
    const review = new ReviewActions(context, this.host);
    const { showHelp, typeahead } = listenForKeys(context, this.host, this.#root, review);
    const notes = noteList(context, review);
    this.#root.append(header(context, this.host, showHelp, review, reviewBar(context, review)), notices.element);
    // Those of joined files are many and short, and a line for each would take room from the cameras.
    const texts = manifest.layout?.is_joined && manifest.notes.length ? [manifest.notes.join(" ")] : manifest.notes;
    const remarks = texts.map((note) => el("p", "eb-note eb-muted", note));
    const editLayout = layoutButton(context, this.host);
    if (editLayout && manifest.layout?.isGuessed) {
      if (!remarks.length) remarks.push(el("p", "eb-note eb-muted", "This dataset is read with your layout."));
      remarks.at(-1)?.append(" ", editLayout("Change…"));
    }
    const unused = [...manifest.unused.episode, ...manifest.unused.dataset];
    if (unused.length || manifest.parts.length > 1) {
      const caption = unused.length ? unusedCount(unused) : "How the files are aligned";
      if (remarks.length) remarks.at(-1)?.append(" · ");
      else remarks.push(el("p", "eb-note eb-muted"));
      remarks.at(-1)?.append(button("eb-link", () => store.set({ tab: "files" }), caption));
    }
    this.#root.append(...remarks, ...(manifest.isBeingRead ? [readingProgress(context)] : []));
    if (manifest.length) {
      const stage = cameraStage(context, readout(context, notes), this.host);
      this.#root.append(stepFields(context, "above").element, stage, timeline(context, review));
    } else this.#root.append(notes);
    this.#root.append(tabs(context, refresh, review, editLayout));
    if (!manifest.isReadOnly) placeEditor(this.#root);
    store.watch(["dark"], ({ dark }) => this.#root.classList.toggle("eb-dark", dark));
    keepScrolling(this.#root, context, isContinued);
    this.#announce();
    this.#report(problems);
    tellOfOtherReviews(context, this.host);
    /** @param {PopStateEvent} event */
    const follow = (event) =>
      this.host.isOwnEvent?.(event) && this.host.isOurs ? this.host.write() : this.#followLink();
    addEventListener("popstate", follow, { signal: closed });
    this.#root.ariaBusy = String(!this.host.isOurs);
    queueMicrotask(() => typeahead.catchUp()); // once its host has made it the current player
    return typeahead;
  }

  get view() {
    return this.#context.store.state;
  }

  get isClosed() {
    return this.#closing.signal.aborted;
  }

  /** @param {number} patienceMs It resolves once the cameras show their frames, or after this time. */
  whenShown(patienceMs) {
    return this.#context.playhead.whenShown(patienceMs);
  }

  /** @param {Manifest} manifest The same episode, sent again. */
  refresh(manifest) {
    this.manifest.requested = manifest.requested;
    this.#root.ariaBusy = String(!this.host.isOurs);
    this.#context.store.set({ dark: isDark(this.#root) });
    this.host.write();
    this.catchUp();
  }

  /** Acts on the keys that have been waiting. */
  catchUp() {
    this.#typeahead.catchUp();
  }

  /** @param {number} step */
  seek(step) {
    this.#context.clock.goTo(step);
  }

  play() {
    this.#context.clock.toggle();
  }

  /**
   * Moving an element loses its focus and its scrolling, and leaves its dialogs half open.
   * @param {HTMLElement} parent
   */
  moveTo(parent) {
    const [focused, dialogs] = [document.activeElement, this.#root.querySelectorAll("dialog[open]")];
    const scrolled = [...this.#root.querySelectorAll(PANES)].map((pane) => ({ pane, top: pane.scrollTop }));
    parent.append(this.#root);
    for (const { pane, top } of scrolled) pane.scrollTop = top;
    for (const dialog of dialogs) {
      dialog.removeAttribute("open");
      /** @type {HTMLDialogElement} */ (dialog).showModal();
    }
    if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  }

  close() {
    this.#closing.abort();
    this.#root.remove();
  }

  #followLink() {
    const { store, playhead, clock } = this.#context;
    clock.pause();
    this.#root.ariaBusy = String(!this.host.isOurs);
    if (!this.host.isOurs) return;
    const { view, problems } = readView(this.host.parameters(), this.manifest);
    const { step, ...rest } = view;
    store.set(rest);
    playhead.seek(step);
    this.#report(problems);
  }

  /** @param {import("./view-link.js").Problem[]} problems */
  #report(problems) {
    const { store, notices } = this.#context;
    for (const { text, fix } of problems) {
      notices.post({ text, action: fix && { label: fix.label, run: () => store.set(fix.change(store.state)) } });
    }
  }

  #announce() {
    const { store, notices, manifest } = this.#context;
    if (manifest.error) notices.post({ text: manifest.error, severity: "error" });
    const warnings = manifest.warnings.announced;
    const key = JSON.stringify([manifest.urls.dataset, warnings.map((text) => text.replace(PATH, ""))]);
    if (!warnings.length || dismissedWarnings.has(key)) return;
    const action = { label: `Show ${counted(warnings.length, "warning")}`, run: () => store.set({ tab: "findings" }) };
    const onGone = () => dismissedWarnings.add(key);
    notices.post({ text: warnings[0], action: warnings.length > 1 ? action : undefined, onGone });
    store.watch(["status"], ({ status }) => {
      const settled = status ? [...status.dismissed, ...status.findings.filter(({ handled }) => handled)] : [];
      if (warnings.every((text) => settled.some(({ message }) => message === text))) notices.withdraw(warnings[0]);
    });
  }
}
