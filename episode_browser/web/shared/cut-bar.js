/** An episode as a bar, with the steps that a change keeps and those that it removes. */

import { el } from "./dom.js";

/** @import { Effect } from "./review-types.js" */

const MOST_NAMED = 4;

/** @type {(spans: number[][]) => number} */
export const stepsIn = (spans) => spans.reduce((sum, [first, last]) => sum + last - first + 1, 0);

/** @type {(spans: number[][]) => string} */
export function spansText(spans) {
  const named = spans.slice(0, MOST_NAMED).map(([first, last]) => (first < last ? `${first}–${last}` : String(first)));
  const more = spans.length > MOST_NAMED ? [`${spans.length - MOST_NAMED} more`] : [];
  return new Intl.ListFormat("en-GB").format([...named, ...more]);
}

/** @type {(effect: Effect, grasps?: number[][]) => HTMLElement} */
export function cutBar({ length, kept, removed }, grasps = []) {
  /** @type {(name: string, span: number[]) => HTMLElement} */
  const part = (name, [first, last]) => {
    const element = el("i", name);
    Object.assign(element.style, {
      left: `${(100 * first) / length}%`,
      width: `${(100 * (last - first + 1)) / length}%`,
    });
    return element;
  };
  /** @type {(name: string, spans: number[][]) => HTMLElement[]} */
  const parts = (name, spans) => spans.map((span) => part(name, span));
  return el("div", "eb-cut-bar", ...parts("", kept), ...parts("eb-removed", removed), ...parts("eb-held", grasps));
}
