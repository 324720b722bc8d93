/** The buttons and marks beside a finding. Each names its finding, and keeps its place once that is dealt with. */

import { el, onceButton } from "./dom.js";

/** @import { Finding, Fix } from "./types.js" */

const HANDLED = { dropped: "Dropped", fixed: "Fixed" };

/** @type {(finding: Finding) => string} */
export const nameOf = ({ title, episode }) =>
  `“${title}” in ${episode === null ? "the dataset" : `episode ${episode}`}`;

/** @type {(look: string, finding: Finding, fix: Fix, preview: () => void) => HTMLElement} */
export const fixButton = (look, { title }, { label, isOpen }, preview) =>
  onceButton({ class: `${look} eb-fix`, disabled: !isOpen }, preview, `${label} for “${title}”…`);

/** @type {(finding: Finding, show: () => void) => HTMLElement} */
export const evidenceButton = (finding, show) =>
  onceButton({ class: "eb-chip", "aria-label": `Evidence of ${nameOf(finding)}` }, show, "Evidence");

/** @type {(finding: Finding) => HTMLElement} */
export const handledMark = ({ handled }) => el("span", "eb-handled", handled && HANDLED[handled]);
