/** Keeps the episode's findings, reasons, review and place in the filter up to date. */

import { anySignal } from "../shared/aborting.js";
import { fetchJson } from "../shared/request.js";
import { watchReviews } from "../shared/reviewing.js";

const PAUSE_MS = { scanning: 2000, local: 3000, remote: 15000 };

/**
 * @param {import("./types.js").Context} context
 * @param {import("../shared/review-types.js").Shown} first The recording that this episode was when it was opened.
 * @returns {() => void} Asks again now.
 */
export function followFindings({ manifest, store, notices, playhead, closed }, first) {
  let [timer, asking] = [0, new AbortController()];
  async function refresh() {
    clearTimeout(timer);
    asking.abort();
    asking = new AbortController();
    const query = new URLSearchParams({ ...manifest.filter, first: JSON.stringify(first) });
    const signal = anySignal(closed, asking.signal);
    /** @type {import("./types.js").EpisodeStatus | undefined} */
    const status = await fetchJson(`${manifest.urls.episode}/findings?${query}`, signal, notices);
    if (!status) return;
    if (status.selection) manifest.neighbours = status.selection.neighbours;
    store.set({ status: manifest.isReadOnly ? { ...status, cannotReview: "Reviews are made in the app." } : status });
    if (manifest.isReadOnly && !status.progress.isRunning) return;
    if (!manifest.isReadOnly) {
      const look = await fetchJson(`${manifest.urls.episode}/reasons`, signal, notices);
      if (!look) return;
      store.set({ look });
    }
    const pause = PAUSE_MS[status.progress.isRunning ? "scanning" : manifest.isRemote ? "remote" : "local"];
    timer = window.setTimeout(() => document.hidden || refresh(), pause);
  }
  document.addEventListener("visibilitychange", () => document.hidden || refresh(), { signal: closed });
  if (!manifest.isReadOnly) watchReviews(manifest.urls.lastReview, closed, refresh);
  playhead.whenShown().then(refresh); // During a scan the answer costs the server more than the frames do.
  return refresh;
}
