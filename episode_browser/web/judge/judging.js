/** The Judge page. Nothing that it shows may tell which dataset or episode the rollout on view is. */

import { listenForPlaybackKeys } from "../compare/keys.js";
import { playbackActions } from "../player/playback-keys.js";
import { anySignal } from "../shared/aborting.js";
import { DATASET_KEYS, FILTER_KEYS, readable, REOPEN_INTERVAL_MS } from "../shared/address.js";
import { el, fill, isDark, onceButton, setText } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { isForThePage } from "../shared/keyboard.js";
import { Notices } from "../shared/notices.js";
import { showOutbox, whenSent } from "../shared/outbox.js";
import { EPISODE_FORGOTTEN, fetchWithRetries, OutageError, OWN_PAGE, PROXY_OUTAGES, sleep } from "../shared/request.js";
import { OUTCOMES } from "../shared/review-marks.js";
import { Reviewing } from "../shared/reviewing.js";
import { Round } from "./round.js";
import { rolloutViewer, workingCameras } from "./viewer.js";

/** @import { Manifest } from "../player/types.js" */
/** @import { Rollout } from "./round.js" */

/**
 * @typedef {object} Given What pages/judge.py sends.
 * @property {Record<string, string>} link
 * @property {string[]} cameras Those that all datasets have.
 * @property {{address: Record<string, string>, urls: {api: string, dataset: string}}[]} datasets
 */

const POLL_MS = 1000;
const PLAYBACK_KEYS = [" ", "arrowleft", "arrowright", "home", "end", "-", "+", "="];
const UNREACHABLE = "The rollout cannot be fetched. Trying again…";

/** The server's reason for not sending frames may name a file. */
class BlindNotices extends Notices {
  /** @type {Notices["post"]} */
  post(notice, topic) {
    super.post(topic === "connection" ? { ...notice, text: UNREACHABLE } : notice, topic);
  }
}

export class Judging {
  #closing = new AbortController();
  closed = this.#closing.signal;
  #leaving = new AbortController();
  #notices = new BlindNotices(this.closed);
  #root = el("div", "eb eb-judging");
  #path = location.pathname;
  #place = el("h1", {}, "Blind judging");
  #task = el("p", "eb-task");
  #stage = el("div", "eb-judged");
  #last = el("p", { class: "eb-muted", role: "status" });
  #router;
  #buttons;
  /** @type {Round | undefined} */
  #round;
  /** @type {ReturnType<typeof rolloutViewer> | undefined} */
  #viewer;
  #speed = 1;
  /** The last change of the reviews when the rollouts were listed. A later outcome is not replaced unasked. */
  #since = 0;

  /**
   * @param {Given} given
   * @param {HTMLElement} parent
   * @param {import("../shared/address.js").Router} router
   */
  constructor(given, parent, router) {
    this.given = given;
    this.#router = router;
    /** @type {Record<string, [string, () => void]>} */
    const actions = {
      u: ["Back", () => this.#goBack()],
      y: [OUTCOMES.success, () => this.#judge("success")],
      f: [OUTCOMES.failure, () => this.#judge("failure")],
      "]": ["Skip", () => this.#skip()],
    };
    const buttons = Object.entries(actions).map(([key, [caption, act]]) =>
      onceButton({ class: "eb-button", disabled: true }, act, caption, el("kbd", {}, key.toUpperCase())),
    );
    this.#buttons = buttons;
    const header = el("header", "eb-header", this.#place, this.#task);
    this.#root.append(header, this.#stage, el("div", "eb-judgements", ...buttons), this.#last, this.#notices.element);
    parent.append(this.#root);
    this.refresh();
    this.#listen(actions);
    showOutbox(this.#notices, this.closed, undefined, ({ isConflict }) =>
      isConflict ? "Someone else has judged it meanwhile." : "The Dataset page gives the reason, which may name it.",
    );
    this.#begin(false);
  }

  refresh() {
    this.#root.classList.toggle("eb-dark", isDark(this.#root));
  }

  close() {
    this.#closing.abort();
    this.#root.remove();
  }

  /** @param {Record<string, [string, () => void]>} actions */
  #listen(actions) {
    const signal = this.closed;
    /** @param {KeyboardEvent} event */
    const onKey = (event) => {
      const key = isForThePage(event) && !event.repeat && location.pathname === this.#path && event.key.toLowerCase();
      if (key && Object.hasOwn(actions, key)) actions[key][1]();
    };
    document.addEventListener("keydown", onKey, { signal });
    listenForPlaybackKeys(() => {
      const all = Object.entries(this.#viewer ? playbackActions(this.#viewer.context) : {});
      return Object.fromEntries(all.filter(([key]) => PLAYBACK_KEYS.includes(key)));
    }, signal);
    let lastReopening = -Infinity;
    /** A server that has restarted knows the datasets again once the page has run, and an episode once it is opened. */
    const reopen = async () => {
      if (performance.now() - lastReopening < REOPEN_INTERVAL_MS || location.pathname !== this.#path) return;
      lastReopening = performance.now();
      this.#router.runPage();
      const viewer = this.#viewer;
      const now = viewer && (await this.#open(this.#round?.rollout()).catch(() => undefined));
      if (now && viewer === this.#viewer && now.urls.episode !== viewer.context.manifest.urls.episode) this.#show();
    };
    addEventListener(EPISODE_FORGOTTEN, reopen, { signal });
    this.#router.onReconnect(signal, this.#router.runPage);
  }

  /**
   * Waits for a scan that the filter needs, since the first episodes of each dataset would be no random order.
   * @param {AbortSignal} signal
   * @returns {Promise<Rollout[] | undefined>} Undefined if it was abandoned, or the page says why there are none.
   */
  async #offered(signal) {
    const filter = Object.entries(this.given.link).filter(([name]) => [...FILTER_KEYS, "again"].includes(name));
    /** @param {Response} answer */
    const read = async (answer) => (answer.ok ? answer.json() : { problem: await answer.text() });
    for (; ; await sleep(POLL_MS)) {
      const urls = this.given.datasets.map((each) => `${each.urls.dataset}/rollouts?${new URLSearchParams(filter)}`);
      const lists = await Promise.all(urls.map((url) => fetchWithRetries(url, signal, read, this.#notices, true)));
      if (signal.aborted) return undefined;
      const refused = lists.find((each) => each.cannotReview ?? each.problem);
      if (refused) return void this.#say(`Rollouts cannot be judged here. ${refused.cannotReview ?? refused.problem}`);
      if (lists.some((each) => each.isGrowing)) {
        this.#say("Reading the episodes, to apply the filter…");
        continue;
      }
      if (lists.some((each) => each.isPartial))
        this.#notices.post({ text: "The filter saw only the episodes scanned so far. Scan on the Dataset page." });
      this.#since = Math.min(...lists.map((each) => each.since));
      return lists.flatMap(({ episodes }, dataset) => episodes.map((/** @type {number} */ id) => [dataset, id]));
    }
  }

  /** @param {boolean} isNew */
  async #begin(isNew) {
    const signal = this.#leave();
    this.#round = undefined;
    this.#enable();
    this.#say("Listing the rollouts…");
    const offered = await this.#offered(signal);
    if (!offered) return;
    this.#round = new Round(JSON.stringify([this.given.link, this.given.datasets]), offered, isNew);
    this.#show();
  }

  /** Ends whatever is on the stage, and returns the signal that ends what comes next. */
  #leave() {
    this.#speed = this.#viewer?.context.store.state.speed ?? this.#speed;
    this.#viewer = undefined;
    this.#leaving.abort();
    this.#leaving = new AbortController();
    setText(this.#task, "");
    return anySignal(this.#leaving.signal, this.closed);
  }

  #enable() {
    const [back, success, failure, skip] = this.#buttons;
    back.disabled = !this.#round || this.#round.number === 1;
    success.disabled = failure.disabled = !this.#viewer;
    skip.disabled = !this.#round?.rollout();
  }

  /** @type {(text: string, ...actions: (HTMLElement | false)[]) => void} */
  #say(text, ...actions) {
    fill(this.#stage, [el("div", "eb-judging-message", el("p", {}, text), el("div", "eb-tools", ...actions))]);
  }

  /**
   * Rejects if the server cannot be reached.
   * @type {(rollout: Rollout | undefined) => Promise<Manifest | undefined>}
   */
  async #open(rollout) {
    if (!rollout) return undefined;
    const { address, urls } = this.given.datasets[rollout[0]];
    const query = new URLSearchParams({ ...address, episode: String(rollout[1]) });
    const answer = await fetch(`${urls.api}/open?${query}`, { headers: OWN_PAGE });
    if (PROXY_OUTAGES.includes(answer.status)) throw new OutageError();
    return answer.ok ? answer.json() : undefined;
  }

  /** @returns {Promise<void>} */
  async #show() {
    const [round, closed] = [/** @type {Round} */ (this.#round), this.#leave()];
    this.#enable();
    if (!round.rollout()) return this.#finish(round, closed);
    setText(this.#place, `Rollout ${round.number.toLocaleString("en")} of ${round.count.toLocaleString("en")}`);
    fill(this.#stage, []);
    let manifest = await this.#open(round.rollout()).catch(() => null);
    while (manifest === null && !closed.aborted) {
      this.#say(UNREACHABLE);
      await sleep(POLL_MS);
      manifest = await this.#open(round.rollout()).catch(() => null);
    }
    if (closed.aborted) return undefined;
    if (!manifest?.length || !workingCameras(manifest).length)
      return this.#say("This rollout has no pictures that can be shown. Skip it; the Dataset page says what is wrong.");
    const page = { speed: this.#speed, names: this.given.cameras, notices: this.#notices, closed };
    this.#viewer = rolloutViewer(manifest, page);
    fill(this.#stage, this.#viewer.parts);
    const { tasks } = manifest;
    const { store, playhead } = this.#viewer.context;
    store.watch(["step"], ({ step }) => setText(this.#task, tasks.findLast((run) => run.step <= step)?.text ?? ""));
    this.#enable();
    await playhead.whenShown();
    if (!closed.aborted) this.#open(round.rollout(1)).catch(() => {}); // The server then has the next one at hand.
    return undefined;
  }

  /** Each place in the round has its own list of changes, so going back can undo nothing else. */
  #reviewing() {
    const round = /** @type {Round} */ (this.#round);
    const [dataset] = /** @type {Rollout} */ (round.rollout());
    return new Reviewing({ url: this.given.datasets[dataset].urls.dataset, dataset: round.key });
  }

  /** @param {keyof typeof OUTCOMES} outcome */
  #judge(outcome) {
    if (!this.#round?.rollout()) return;
    const { number } = this.#round;
    if (!this.#viewer?.isSeen())
      return setText(this.#last, `Rollout ${number} was not judged: it had not been seen yet.`);
    const { id, shown } = this.#viewer.context.manifest;
    this.#reviewing().edit(
      { episodes: [id], shown, since: this.#since },
      { outcome },
      `${outcome} of rollout ${number}`,
    );
    this.#goOn(`Rollout ${number}: ${outcome}.`);
  }

  #skip() {
    if (this.#round?.rollout()) this.#goOn(`Rollout ${this.#round.number}: skipped.`);
  }

  /** @param {string} said */
  #goOn(said) {
    setText(this.#last, said);
    this.#round?.move(1);
    this.#show();
  }

  #goBack() {
    if (!this.#round || this.#round.number === 1) return;
    this.#round.move(-1);
    this.#reviewing().undo();
    setText(this.#last, `Back at rollout ${this.#round.number}, to judge it anew.`);
    this.#show();
  }

  /** @type {(round: Round, closed: AbortSignal) => Promise<void>} */
  async #finish(round, closed) {
    setText(this.#place, "Blind judging");
    this.#say("Saving…");
    const kept = Object.entries(this.given.link).filter(([name]) =>
      DATASET_KEYS.includes(name.replace(/^[b-h]\./, "")),
    );
    const { where } = this.given.link;
    // A condition on what has just been judged would now pick other rollouts.
    if (where && !/outcome|reviewed/i.test(where)) kept.push(["among", where]);
    const query = readable(new URLSearchParams([...kept, ["tab", "evaluate"]]));
    const toRates = () => this.#router.navigate(`${this.#path.replace(/judge\/?$/, "dataset")}?${query}`);
    await whenSent();
    const left = closed.aborted ? undefined : (await this.#offered(closed))?.length;
    if (left === undefined) return;
    const done = round.count
      ? `You have been through ${counted(round.count, "rollout")}.`
      : "Nothing is left to judge.";
    const rest =
      left && !this.given.link.again ? ` ${counted(left, "rollout")} ${left === 1 ? "is" : "are"} not judged yet.` : "";
    this.#say(
      done + rest,
      onceButton("eb-button eb-primary", toRates, "See the success rates"),
      left > 0 && onceButton("eb-button", () => this.#begin(true), `Judge ${counted(left, "rollout")}`),
    );
  }
}
