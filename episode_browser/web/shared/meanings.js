/** Shows what each dimension of the actions and states means, and how that is known. */

import { el, table } from "./dom.js";
import { counted } from "./format.js";

/** @import { Child } from "./dom.js" */

/**
 * @typedef {object} MeaningRow The dimensions of a field that mean the same. See analysis/meanings_json.py.
 * @property {string} field
 * @property {number[]} columns
 * @property {string[]} dimensions
 * @property {string} names The dimensions, in short.
 * @property {string} kind
 * @property {string} meaning The kind, with a gripper's closed side.
 * @property {boolean} is_gripper
 * @property {string | null} closed
 * @property {string} basis
 * @property {string} reason
 * @property {string | null} closed_basis
 * @property {string | null} closed_reason
 * @property {"unknown" | "guessed" | null} doubt It is set if the user may want to look at the row.
 *
 * @typedef {{version: string, episodes: number, isFromOne: boolean, rows: MeaningRow[], warnings: string[]}} Meanings
 */

export const MEANINGS_TITLE = "What the numbers mean";
const FROM_ONE =
  "So far this rests on one episode only, and may be wrong. Scanning the dataset, on its own page, settles it.";

/** @param {MeaningRow} row */
export function dimensionsCell({ names, dimensions }) {
  const count = dimensions.length > 2 && el("span", "eb-muted", ` (${dimensions.length})`);
  return el("span", { title: dimensions.join(", ") }, names, count);
}

/** @type {(text: string, isMarked: boolean) => Child} */
const marked = (text, isMarked) => (isMarked ? el("span", "eb-badge", text) : text);

/** @param {MeaningRow} row */
function howKnown({ kind, basis, reason, closed_basis, closed_reason }) {
  /** @type {(lead: string, basis: string | null, reason: string) => HTMLElement} */
  const line = (lead, how, why) =>
    el(
      "p",
      {},
      lead,
      how && marked(how, how === "guessed"),
      how && (how === "guessed" || !why ? " " : ": "),
      el("span", "eb-muted", why),
    );
  return el(
    "div",
    {},
    line("", kind === "unknown" && basis !== "set by the user" ? null : basis, reason),
    closed_reason && line("closed side: ", closed_basis, closed_reason),
  );
}

/**
 * Returns nothing if the dataset has no action or state with a meaning.
 * @param {Meanings} meanings
 * @param {Child} [editButton]
 */
export function meaningsSection({ episodes, isFromOne, rows, warnings }, editButton) {
  if (!rows.length && !warnings.length) return undefined;
  const cells = rows.map((row, at) => [
    row.field !== rows[at - 1]?.field && row.field,
    dimensionsCell(row),
    marked(row.meaning, row.doubt === "unknown"),
    howKnown(row),
  ]);
  const sample = !isFromOne && el("span", "eb-muted", `from ${counted(episodes, "episode")}`);
  return el(
    "section",
    { class: "eb-meanings", "aria-label": MEANINGS_TITLE },
    el("h3", {}, MEANINGS_TITLE, sample, editButton),
    ...[...(isFromOne ? [FROM_ONE] : []), ...warnings].map((text) => el("p", "eb-caution", text)),
    rows.length > 0 && table(["Field", "Dimensions", "Meaning", "How it is known"], cells),
  );
}
