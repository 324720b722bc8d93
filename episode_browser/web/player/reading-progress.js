/** Says how far a large log has been read, and opens the episode anew once it has its signals. */

import { el } from "../shared/dom.js";
import { EPISODE_FORGOTTEN, fetchJson } from "../shared/request.js";

const POLL_MS = 700;

/** @param {import("./types.js").Context} context */
export function readingProgress({ manifest, notices, closed }) {
  const meter = el("progress", { max: 1, value: 0, "aria-label": "Share of the log that has been read" });
  async function follow() {
    const share = await fetchJson(`${manifest.urls.episode}/share-read`, closed, notices);
    if (share === undefined) return;
    meter.value = share;
    if (share === 1) dispatchEvent(new Event(EPISODE_FORGOTTEN));
    setTimeout(follow, POLL_MS);
  }
  follow();
  const text = "Reading the rest of the log for its plots. You can play the cameras meanwhile.";
  return el("p", "eb-note eb-being-read", meter, text);
}
