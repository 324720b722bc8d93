/** An episode as a bar, with the steps that a change keeps and those that it removes. */

import { el } from "./dom.js";

/** @typedef {{length: number, before: number[], after: number[] | null}} Cut `after` is null if nothing stays. */

/** @type {(cut: Cut) => number[][]} The first and the last step of each stretch that goes. */
export function removedSpans({ before, after }) {
  const spans = after
    ? [
        [before[0], after[0] - 1],
        [after[1] + 1, before[1]],
      ]
    : [before];
  return spans.filter(([first, last]) => first <= last);
}

/** @type {(span: number[]) => string} */
export const spanText = ([first, last]) => (first < last ? `${first}–${last}` : String(first));

/** @type {(cut: Cut, grasps?: number[][]) => HTMLElement} */
export function cutBar(cut, grasps = []) {
  const { length, after } = cut;
  /** @type {(name: string, span: number[]) => HTMLElement} */
  const part = (name, [first, last]) => {
    const element = el("i", name);
    Object.assign(element.style, {
      left: `${(100 * first) / length}%`,
      width: `${(100 * (last - first + 1)) / length}%`,
    });
    return element;
  };
  const removed = removedSpans(cut).map((span) => part("eb-removed", span));
  return el("div", "eb-cut-bar", after && part("", after), ...removed, ...grasps.map((span) => part("eb-held", span)));
}
