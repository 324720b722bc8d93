/** Keeps the episode's findings, review and place in the filter up to date, while the dataset is being scanned. */

import { persistently } from "../shared/request.js";

const WHILE_SCANNING_MS = 2000;

/**
 * @param {import("./types.js").Context} context
 * @returns {() => void} Asks again now.
 */
export function followFindings({ manifest, store, notices, closed }) {
  let [timer, asking] = [0, new AbortController()];
  async function refresh() {
    clearTimeout(timer);
    asking.abort();
    asking = new AbortController();
    const url = `${manifest.urls.episode}/findings?${new URLSearchParams(manifest.filter)}`;
    /** @type {import("./types.js").EpisodeStatus | undefined} */
    const status = await persistently(url, AbortSignal.any([closed, asking.signal]), (r) => r.json(), notices);
    if (!status) return;
    if (status.selection) manifest.neighbours = status.selection.neighbours;
    store.set({ status });
    if (status.progress.isRunning) timer = window.setTimeout(refresh, WHILE_SCANNING_MS);
  }
  addEventListener("focus", refresh, { signal: closed }); // another tab may have changed the review
  refresh();
  return refresh;
}
