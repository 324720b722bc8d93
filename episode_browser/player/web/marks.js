/** The marks on the timeline, including those that the server finds by going through the pixels. */

import { button, el, setText } from "./dom.js";
import { persistently } from "./request.js";

/** @import { Context, Mark } from "./types.js" */

const MOST_MARKS = 300;

/**
 * @param {Context} context
 * @param {HTMLElement} rail
 * @returns {HTMLElement} Says how far the search has come.
 */
export function showMarks({ manifest, store, playhead, notices, closed }, rail) {
  let count = 0;
  /** @param {Mark} mark */
  function add({ step, label, fault }) {
    if (++count > MOST_MARKS) return;
    const title = `Step ${step}: ${label}`;
    const attributes = { class: fault ? "eb-mark eb-fault" : "eb-mark", title, "aria-label": title };
    const mark = rail.appendChild(button(attributes, () => playhead.stepBy(step - store.state.target)));
    mark.style.left = `${(100 * step) / (manifest.length - 1 || 1)}%`;
  }
  manifest.marks.forEach(add);

  const progress = el("span", { class: "eb-muted eb-scan", hidden: !manifest.scanFor });
  async function scan() {
    let [start, unread] = [0, 0];
    while (start < manifest.length) {
      setText(progress, `Looking for ${manifest.scanFor}: ${Math.floor((100 * start) / manifest.length)}%`);
      const url = `${manifest.urls.episode}/marks?start=${start}`;
      /** @type {{marks: Mark[], next: number} | undefined} */
      const found = await persistently(url, closed, (response) => response.json(), notices);
      if (!found) return;
      found.marks.forEach(add);
      unread += found.marks.filter((mark) => mark.fault).length;
      start = found.next;
    }
    const caveat = (unread ? ", not all read" : "") + (count > MOST_MARKS ? `, first ${MOST_MARKS} marked` : "");
    setText(progress, `${manifest.scanFor}: ${count - manifest.marks.length - unread || "none"}${caveat}`);
  }
  if (manifest.scanFor) scan();
  return progress;
}
