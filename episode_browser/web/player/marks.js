/** The marks on the timeline, including those that the server finds by going through the pixels. */

import { button, el, fill, setText } from "../shared/dom.js";
import { persistently } from "../shared/request.js";

/** @import { Context, Mark } from "./types.js" */

const MOST_MARKS = 300;
const TONES = { error: "eb-fault", warning: "eb-doubt", note: "" };

/**
 * @param {Context} context
 * @param {HTMLElement} rail
 * @returns {HTMLElement} Says how far the search has come.
 */
export function showMarks({ manifest, store, clock, notices, closed }, rail) {
  let count = 0;
  /** @type {(step: number, label: string, tone: string) => HTMLElement} */
  const draw = (step, label, tone) => {
    const title = `Step ${step}: ${label}`;
    const mark = button({ class: `eb-mark ${tone}`, title, "aria-label": title }, () =>
      clock.stepBy(step - store.state.target),
    );
    mark.style.left = `${(100 * step) / (manifest.length - 1 || 1)}%`;
    return mark;
  };
  /** @param {Mark} mark */
  const add = ({ step, label, fault }) =>
    ++count > MOST_MARKS || rail.append(draw(step, label, fault ? "eb-fault" : ""));
  const found = rail.appendChild(el("div"));
  store.watch(["status"], ({ status }) => {
    const note = status?.review?.standing === "valid" && status.review;
    // What holds for a whole episode is marked at its start, unless it holds for the others too.
    const marks = (status?.findings ?? []).map(
      ({ step, isCommon, severity, title, message }) =>
        (step !== null || !isCommon) && draw(step ?? 0, `${title}. ${message}`, TONES[severity]),
    );
    fill(found, [note && note.step !== null && draw(note.step, `Your note: ${note.note}`, ""), ...marks.reverse()]);
  });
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
