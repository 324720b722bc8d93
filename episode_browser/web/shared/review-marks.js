/** How a review, and an episode's worst finding, show in a list. */

import { el, icon } from "./dom.js";
import { counted } from "./format.js";
import { severityIcon } from "./severity.js";

/** @import { Row } from "./types.js" */

export const OUTCOMES = { success: "✓ Success", failure: "✕ Failure" };

/** @param {Row} row */
export function verdictMark({ review: { verdict, author }, isInDoubt }) {
  const title =
    "The dataset has changed, and an earlier review may belong to this episode. Decide on the Export tab of the Dataset page.";
  if (!verdict) return isInDoubt && el("span", { class: "eb-chip eb-caution", title }, "To settle");
  const attributes = { class: `eb-chip eb-${verdict} eb-is-chosen`, title: author && `Last changed by ${author}` };
  return el("span", attributes, verdict === "keep" ? "Kept" : "Dropped");
}

/** @param {Row} row */
export function editMarks({ review: { outcome, tags, trim, cuts, segments, notes } }) {
  /** @type {(picture: SVGElement, title: string, tone?: string) => HTMLElement} */
  const mark = (picture, title, tone = "") => el("span", { class: `eb-edit-mark ${tone}`, title }, picture);
  return [
    outcome && mark(icon(outcome === "success" ? "check" : "close"), `Marked as a ${outcome}`, `eb-${outcome}`),
    tags.length > 0 && mark(icon("tag"), `Tagged ${tags.join(", ")}`),
    trim && mark(icon("trim"), `Trimmed to steps ${trim.join("–")}`),
    cuts.length > 0 && mark(icon("cut"), `Cut out: steps ${cuts.map((cut) => cut.join("–")).join(", ")}`),
    segments.length > 0 && mark(icon("segment"), counted(segments.length, "segment")),
    notes.length > 0 && mark(icon("note"), notes.map(({ text }) => text).join("\n")),
  ];
}

/** @param {Row} row */
export function worstMark({ findings }) {
  const open = findings.filter(({ handled }) => !handled);
  const worst =
    open.find(({ severity }) => severity === "error") ?? open.find(({ severity }) => severity === "warning");
  return worst && Object.assign(severityIcon(worst.severity), { title: worst.title });
}
