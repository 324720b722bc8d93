/** The suggested reviews. The server makes a list when this pane asks, and the pane keeps to it until asked again. */

import { button, el, fill, icon, onceButton, setText } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { fetchJson, messageOf, OutageError, post, RefusalError, sleep } from "../../shared/request.js";
import { SessionValue } from "../../shared/session.js";
import { request } from "../../shared/transport.js";
import { undo } from "../changes.js";
import { lookAtPictures } from "../scan-bar.js";
import { SuggestionList } from "./list.js";
import { Ticks } from "./ticks.js";

/** @import { Context } from "../types.js" */
/** @import { Place } from "./list.js" */
/** @import { Rows, Status } from "./types.js" */

const POLL_MS = 300;

/** @param {Context} context */
export function suggestionsPane(context) {
  const { given, store, feed, notices, reviewing, closed } = context;
  /** @type {SuggestionList | undefined} */
  let list;
  /** @type {Place} */
  let place = { list: "", page: 0, top: 0, hasPictures: !given.isRemote };
  let [loading, waitsForScan] = [new AbortController(), true];
  /** Whoever comes back from the player finds the list as it was left. */
  const left = new SessionValue(`suggestions ${reviewing.place.dataset}`, /** @type {Place | null} */ (null));
  const ticks = new Ticks(reviewing.place.dataset, closed, () => list?.update());

  const [news, body] = [el("p", { class: "eb-caution", role: "status" }), el("div", "eb-suggestions-body")];
  const back = button("eb-button", () => store.set({ tab: "episodes" }), icon("back"), "All episodes");
  const again = onceButton("eb-button", () => load(), "Suggest again");
  const undoButton = onceButton({ class: "eb-button", title: "Undo your last change" }, () => undo(context), "Undo");
  const message = el("span", { role: "status" });
  const hurry = onceButton("eb-button", () => (waitsForScan = false), "Use what has been scanned");
  const waiting = el("p", "eb-empty", message, " ", hurry);

  /** @param {string} [name] Without it, the list is the newest. */
  async function load(name) {
    loading.abort();
    loading = new AbortController();
    const { signal } = loading;
    [list, place.list, waitsForScan, again.disabled] = [undefined, "", true, true];
    setText(news, "");
    showProgress({ state: "running" });
    fill(body, [waiting]);
    try {
      const status = await untilDone(name, signal);
      const response = await request(`${given.urls.dataset}/suggestion-rows?list=${status.list}`, { signal });
      if (!response.ok) throw new Error(await response.text());
      const answer = await response.json();
      signal.throwIfAborted();
      if (status.list !== name) place = { ...place, page: 0, top: 0 };
      place.list = status.list ?? "";
      show(answer, status);
    } catch (error) {
      if (signal.aborted) return;
      const text = `No suggestions could be made. ${feed.withoutFolder(messageOf(error))}`;
      fill(body, [el("p", { class: "eb-caution", role: "alert" }, text)]);
    }
    again.disabled = false;
  }

  /** @type {(name: string | undefined, signal: AbortSignal) => Promise<Status>} */
  async function untilDone(name, signal) {
    const url = `${given.urls.dataset}/suggestions`;
    for (let asked = name; ; await sleep(POLL_MS)) {
      signal.throwIfAborted();
      /** @type {Status | undefined} */
      const status = await (asked
        ? fetchJson(`${url}?list=${asked}`, signal, notices)
        : post(url, { now: !waitsForScan }).catch(unlessRestarting));
      signal.throwIfAborted();
      if (status?.state === "failed") throw new Error(status.failure ?? "");
      // The rows need the overview, for the dataset's rate and cameras.
      if (status?.state === "done" && store.state.overview) return status;
      if (status) showProgress(status);
      asked = status?.list;
    }
  }

  /** @param {Status} status */
  function showProgress({ state, done = 0, total = 0 }) {
    const reading = total ? ` ${done.toLocaleString("en")} of ${counted(total, "episode")}` : "";
    setText(message, state === "waiting" ? "Waiting for the scan to end…" : `Working out the suggestions…${reading}`);
    hurry.hidden = state !== "waiting";
  }

  /** @type {(answer: Rows, status: Status) => void} */
  function show(answer, status) {
    const look = () => lookAtPictures(context, load);
    function fetchPictures() {
      place.hasPictures = true;
      download.remove();
      list?.resume();
    }
    const download = offer("The rows' pictures have to be downloaded.", "Fetch thumbnails", fetchPictures);
    const remarks = el(
      "div",
      "eb-remarks",
      ...answer.remarks.map((text) => el("p", "eb-muted", feed.withoutFolder(text))),
      answer.lacksPictures && offer("The pictures may show more.", "Look at the pictures", look),
      answer.rows.length > 0 && !place.hasPictures && store.state.progress?.hasCameras && download,
    );
    for (const row of answer.rows) row.message = feed.withoutFolder(row.message);
    list = answer.rows.length ? new SuggestionList(context, answer, ticks, place, remarks) : undefined;
    fill(body, list ? [list.element] : [el("h3", {}, "Nothing was found to drop, trim or cut."), remarks]);
    list?.resume();
    follow(status);
    refresh();
  }

  /** @param {Status} status */
  function follow(status) {
    if (status.state === "gone") return void load();
    list?.follow(status);
    const stale = status.stale?.length;
    const reviewed = stale ? `Reviews have changed, which puts ${counted(stale, "suggestion")} out of date.` : "";
    setText(news, status.isOutdated ? "More is known than when this list was made." : reviewed);
  }

  const refresh = feed.follow(
    ({ tab }) => tab === "suggestions" && Boolean(place.list) && `suggestions?list=${place.list}`,
    [],
    follow,
    (text) => setText(news, text),
  );
  store.watch(["overview", "version"], ({ overview }) => {
    Object.assign(undoButton, { disabled: !reviewing.canUndo, hidden: !overview?.reviews.mayChange });
    list?.update();
  });
  const remember = () => (left.value = store.state.tab === "suggestions" ? place : null);
  closed.addEventListener("abort", () => {
    loading.abort();
    remember();
  });
  addEventListener("pagehide", remember, { signal: closed });
  store.watch(["tab"], ({ tab }) => {
    const earlier = left.value;
    left.value = null;
    if (tab !== "suggestions") return loading.abort();
    place = earlier ?? place;
    load(earlier?.list);
  });
  const header = el("header", "eb-tools", back, el("h2", {}, "Suggested reviews"), news, undoButton, again);
  return el("div", "eb-suggestions", header, body);
}

/** @type {(text: string, caption: string, act: () => void) => HTMLElement} */
const offer = (text, caption, act) => el("p", {}, text, " ", onceButton("eb-button", act, caption));

/**
 * The page opens its dataset again by itself once the server is back, so asking again is enough.
 * @param {unknown} error
 */
function unlessRestarting(error) {
  if (!(error instanceof OutageError || (error instanceof RefusalError && error.status === 404))) throw error;
}
