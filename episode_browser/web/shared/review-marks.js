/** How a review, and an episode's worst finding, show in a list. */

import { el, icon } from "./dom.js";
import { counted } from "./format.js";
import { severityIcon } from "./severity.js";

/** @import { Row } from "./types.js" */

/** @param {Row} row */
export function verdictMark({ review: { verdict, author }, isInDoubt }) {
  const title =
    "The dataset has changed, and an earlier review may belong to this episode. Decide on the Dataset page, under Reviews.";
  if (!verdict) return isInDoubt && el("span", { class: "eb-chip eb-caution", title }, "To settle");
  const attributes = { class: `eb-chip eb-${verdict} eb-is-chosen`, title: author && `Last changed by ${author}` };
  return el("span", attributes, verdict === "keep" ? "Kept" : "Dropped");
}

/** @param {Row} row */
export function editMarks({ review: { trim, segments, notes } }) {
  /** @type {(name: Parameters<typeof icon>[0], title: string) => HTMLElement} */
  const mark = (name, title) => el("span", { class: "eb-edit-mark", title }, icon(name));
  return [
    trim && mark("trim", `Trimmed to steps ${trim.join("–")}`),
    segments.length > 0 && mark("segment", counted(segments.length, "segment")),
    notes.length > 0 && mark("note", notes.map(({ text }) => text).join("\n")),
  ];
}

/** @param {Row} row */
export function worstMark({ findings }) {
  const open = findings.filter(({ handled }) => !handled);
  const worst =
    open.find(({ severity }) => severity === "error") ?? open.find(({ severity }) => severity === "warning");
  return worst && Object.assign(severityIcon(worst.severity), { title: worst.title });
}
