/** The buttons and marks beside a finding. Each names its finding, and keeps its place once that is dealt with. */

import { el, onceButton } from "./dom.js";

/** @import { Finding, Fix } from "./types.js" */

const HANDLED = { dropped: "Dropped", fixed: "Fixed" };

/** @type {(finding: Finding) => string} */
export const nameOf = ({ title, episode }) =>
  `“${title}” in ${episode === null ? "the dataset" : `episode ${episode}`}`;

/**
 * @param {string} look
 * @param {Finding} finding
 * @param {Fix} fix
 * @param {() => void} preview
 * @param {boolean} [isBrief] In a dialog whose title is the finding's, only its accessible name repeats that.
 */
export function fixButton(look, { title }, { label, isOpen }, preview, isBrief = false) {
  const name = `${label} for “${title}”…`;
  const attributes = { class: `${look} eb-fix`, disabled: !isOpen, "aria-label": isBrief && name };
  return onceButton(attributes, preview, isBrief ? `${label}…` : name);
}

/** @type {(finding: Finding, show: () => void) => HTMLElement} */
export const evidenceButton = (finding, show) =>
  onceButton({ class: "eb-chip", "aria-label": `Evidence of ${nameOf(finding)}` }, show, "Evidence");

/** @type {(finding: Finding) => HTMLElement} */
export const handledMark = ({ handled }) => el("span", "eb-handled", handled && HANDLED[handled]);
