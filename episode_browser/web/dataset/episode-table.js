/** The words for a review. */

import { el } from "../shared/dom.js";
import { counted } from "../shared/format.js";

/** @import { Row } from "../shared/types.js" */

/**
 * Describes all of a review except its verdict.
 * @param {Row} row
 */
export function reviewDetails({ review: { trim, task, segments, notes, dismissed } }) {
  const parts = [
    trim && `steps ${trim.join("–")}`,
    task && "task edited",
    segments.length > 0 && counted(segments.length, "segment"),
    dismissed.length > 0 && `${counted(dismissed.length, "finding")} dismissed`,
  ];
  const text = [parts.filter(Boolean).join(" · "), ...notes.map(({ text }) => `“${text}”`)].filter(Boolean).join("\n");
  return text && el("div", { class: "eb-clamped", title: text }, text);
}
