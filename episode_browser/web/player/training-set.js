/** The dialog that asks where the training set is, has it looked at, and finds the nearest demonstration in it. */

import { button, dialog, el, fill, onceButton, setText } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { fetchJson, messageOf, post, sleep } from "../shared/request.js";
import { SessionValue, TAB } from "../shared/session.js";

/**
 * @typedef {Record<string, string>} Address
 * @typedef {import("./types.js").Progress & {sampled: number, toSample: string | null, isCostly: boolean}} Progress
 * @typedef {{address: Address, name: string, token: string, mayStore: boolean, progress: Progress}} Training
 * @typedef {{name: string, verdict: string | null, text: string}} Aspect
 * @typedef {{episode: number, at: number[], verdict: string | null, headline: string, aspects: Aspect[], remarks: string[]}} Found
 * See curation/training.py.
 */

const POLL_MS = 500;
/** @type {SessionValue<Record<string, Address>>} A visitor's choices, which the server does not store. */
const chosen = new SessionValue("training sets", {});

/** @param {Progress} progress */
const lookedAt = ({ hasCameras, sampled, scanned }) => (hasCameras ? sampled : scanned);

/**
 * Returns the link's parameters that show a match on the Compare page.
 * @type {(found: Found, steps: string) => string[][]}
 */
const viewOfMatch = ({ at }, steps) =>
  Object.entries({ align: "moment", at: at.join(), nearest: steps, first_step: String(at[0]) });

/**
 * @param {Pick<import("./types.js").Context, "manifest" | "notices">} context That of the rollout.
 * @param {string} steps The first and the last, as in a link.
 * @param {(episodes: {address: Address, id: number}[], view: string[][]) => void} compare
 * @param {{asks?: boolean, address?: Address}} [options] Whether it asks anew where the set is, or which it is.
 */
export function trainingDialog({ manifest, notices }, steps, compare, { asks, address } = {}) {
  const { urls } = manifest;
  const [body, problem] = [el("div"), el("p", { class: "eb-caution", role: "alert" })];
  const modal = dialog("Find the nearest demonstration", body, problem);
  modal.classList.add("eb-training-dialog");
  modal.tabIndex = -1;
  let turn = new AbortController();
  /** @type {string | null} The address of the scan that this dialog started, and that nobody else waits for. */
  let started = null;
  const footer = (/** @type {import("../shared/dom.js").Child[]} */ ...buttons) => el("footer", {}, ...buttons);
  const cancel = () => button("eb-button", () => modal.close(), "Cancel");
  /** @param {HTMLElement[]} parts */
  function show(parts) {
    fill(body, parts);
    modal.focus(); // Otherwise the focus falls to the page, whose keys would review the episode behind the dialog.
  }
  /** @param {string} text */
  const showWaiting = (text) => show([el("p", { role: "status" }, text), el("progress"), footer(cancel())]);

  /**
   * Abandons whatever was under way. After a failure, another training set can be named.
   * @param {(signal: AbortSignal) => Promise<void>} work
   */
  function begin(work, typed = "") {
    turn.abort();
    const { signal } = (turn = new AbortController());
    setText(problem, "");
    work(signal).catch((error) => {
      if (signal.aborted) return;
      ask(typed);
      setText(problem, messageOf(error));
    });
  }

  function ask(value = "") {
    const source = el("input", { type: "text", required: true, value, autofocus: true, spellcheck: "false" });
    const label = el("label", "eb-form", "Where is the training set? Give its location, or a link to it", source);
    const form = el("form", "eb-form", label, footer(cancel(), el("button", "eb-button eb-primary", "Search")));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (source.value.trim()) begin((signal) => open({ typed: source.value }, signal), source.value);
    });
    show([form]);
    source.focus();
  }

  /** @type {(given: {typed?: string, address?: Address}, signal: AbortSignal) => Promise<void>} */
  async function open(given, signal) {
    showWaiting("Opening the training set…");
    /** @type {Training | null} */
    const training = await post(`${urls.episode}/training`, given);
    if (signal.aborted) return;
    if (!training) return ask();
    if (given.typed && !training.mayStore) chosen.value = { ...chosen.value, [urls.dataset]: training.address };
    const { progress } = training;
    if (lookedAt(progress) === progress.count) return search(training, signal);
    return progress.isCostly && !progress.isRunning ? offer(training, progress) : look(training, signal, false);
  }

  /** @type {(training: Training, progress: Progress) => void} */
  function offer(training, progress) {
    const { count, isRemote, hasCameras, toSample, toTransfer, scanned, failure } = progress;
    const size = hasCameras ? toSample : toTransfer;
    const download = size ? `downloads about ${size}` : "may download the whole dataset";
    const seen = `${lookedAt(progress).toLocaleString("en")} of the ${counted(count, "episode")} of ${training.name}`;
    const cost = `Looking at the rest ${isRemote ? download : "downloads nothing"}.`;
    const lookNow = () => begin((signal) => look(training, signal, true), training.address.source);
    show([
      el("p", {}, `${seen} have been looked at. ${cost} You can stop at any time, and what has been seen is kept.`),
      footer(cancel(), scanned > 0 && searchNow(training), onceButton("eb-button eb-primary", lookNow, "Look at them")),
    ]);
    setText(problem, failure ?? "");
  }

  /** @param {Training} training */
  const searchNow = (training) =>
    onceButton(
      "eb-button",
      () => begin((signal) => search(training, signal), training.address.source),
      "Search so far",
    );

  /** @type {(training: Training, signal: AbortSignal, isAskedFor: boolean) => Promise<void>} */
  async function look(training, signal, isAskedFor) {
    const url = `${urls.api}/datasets/${training.token}`;
    const [status, meter, early] = [el("p", { role: "status" }), el("progress"), searchNow(training)];
    /** @type {Progress | undefined} */
    let progress = training.progress;
    if (isAskedFor || !progress.isRunning) {
      progress = await post(`${url}/scan`, { do: progress.hasCameras ? "samples" : "rows", tab: TAB });
      started = url;
      if (!modal.open) stopScan();
    }
    if (!signal.aborted) show([status, meter, footer(cancel(), early)]);
    while (progress && !signal.aborted) {
      const { count, scanned, delay } = progress;
      if (lookedAt(progress) === count || !progress.isRunning) started = null; // There is nothing left to stop.
      if (lookedAt(progress) === count) return search(training, signal);
      if (!progress.isRunning) return offer(training, progress);
      const [verb, done] = lookedAt(progress) ? ["Looking at", lookedAt(progress)] : ["Reading", scanned];
      setText(
        status,
        `${verb} ${training.name}: ${done.toLocaleString("en")} of ${counted(count, "episode")}. ${delay}`,
      );
      [meter.max, meter.value, early.disabled] = [count, done, !scanned];
      await sleep(POLL_MS);
      progress = await fetchJson(`${url}/progress`, signal, notices);
    }
  }

  /** @type {(training: Training, signal: AbortSignal) => Promise<void>} */
  async function search(training, signal) {
    showWaiting(`Searching ${training.name}…`);
    stopScan();
    /** @type {Found} */
    const found = await post(`${urls.episode}/nearest`, { address: training.address, steps });
    if (signal.aborted) return;
    modal.close();
    compare([manifest, { address: training.address, id: found.episode }], viewOfMatch(found, steps));
  }

  function stopScan() {
    // It is refused only if the scan has become someone else's.
    if (started) post(`${started}/scan`, { do: "stop", tab: TAB }).catch(() => {});
    started = null;
  }

  modal.addEventListener("close", () => {
    turn.abort();
    stopScan();
  });
  if (asks) ask();
  else begin((signal) => open({ address: address ?? chosen.value[urls.dataset] }, signal));
  return modal;
}
