/** Discrete values: a track with a named row for each, and a histogram beside it. */

import { el, fill } from "../../shared/dom.js";
import { formatValue } from "../../shared/format.js";

/** @import { SignalSpec, Span } from "../types.js" */

const MAX_ROWS = 40;

/** @param {SignalSpec} signal */
export const isDiscrete = ({ width, type, role, categories }) =>
  width === 1 && type === "integer" && (categories !== null || role === "action");

/**
 * The values that occur, ascending; undefined if they are too many to have a row each.
 * @param {Iterable<number>} values
 */
export function trackRows(values) {
  const rows = [...new Set(values)].sort((a, b) => a - b);
  return rows.length <= MAX_ROWS ? rows : undefined;
}

/**
 * The steps to draw: of each stretch, one for each value in it, so that a rare action never disappears.
 * @param {Float64Array} values
 * @param {Span} span
 * @param {number} stretches
 */
export function thinDiscrete(values, [first, last], stretches) {
  const steps = [];
  const seen = new Map();
  for (let step = first; step <= last; step++) {
    const stretch = Math.floor(((step - first) * stretches) / (last + 1 - first));
    if (seen.get(values[step]) !== stretch) steps.push(step);
    seen.set(values[step], stretch);
  }
  return steps;
}

export class Histogram {
  element = el("div", { class: "eb-histogram", role: "list" });
  /** @type {Map<number, HTMLElement>} */
  #bars = new Map();

  /**
   * @param {SignalSpec} signal
   * @param {number[]} rows
   * @param {Float64Array} values Those of the range.
   */
  draw(signal, rows, values) {
    const counts = rows.map((row) => values.reduce((count, value) => count + Number(value === row), 0));
    this.#bars.clear();
    rows.forEach((row, index) => {
      const bar = el("i");
      bar.style.width = `${(60 * counts[index]) / Math.max(...counts)}%`;
      const label = `${formatValue(signal, row)}: ${counts[index]} of ${values.length}`;
      const share = `${((100 * counts[index]) / values.length).toFixed(1)}%`;
      this.#bars.set(row, el("div", { role: "listitem", "aria-label": label, title: label }, bar, share));
    });
    fill(this.element, [...this.#bars.values()]);
  }

  /** @param {number | undefined} value */
  highlight(value) {
    for (const [row, bar] of this.#bars) bar.classList.toggle("eb-now", row === value);
  }
}
