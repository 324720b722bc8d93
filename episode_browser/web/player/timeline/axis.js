/** The one time axis that the film strip, the lanes and the plots share. It spans the range, or the whole episode. */

import { multiplesBetween, roundGap } from "../plots/value-axis.js";

/** @import { Timed as Context } from "../types.js" */

/** What the axis depends on. */
export const AXIS_KEYS = /** @type {const} */ (["range", "axis", "loaded"]);
const PIXELS_PER_TICK = 90;

/**
 * Where a step lies on the axis.
 * @param {Context} context
 * @param {number} step
 */
export const xOf = ({ store, signals }, step) => (store.state.axis === "time" ? signals.time(step) : step);

/** @param {Context} context */
export function xRange(context) {
  const [from, to] = context.signals.span().map((step) => xOf(context, step));
  return from < to ? [from, to] : [from - 1, to + 1];
}

/**
 * The step on the axis that lies nearest to `x`.
 * @param {Context} context
 * @param {number} x
 */
export function stepAt(context, x) {
  let [low, high] = context.signals.span();
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (xOf(context, middle) <= x) low = middle;
    else high = middle;
  }
  return x - xOf(context, low) <= xOf(context, high) - x ? low : high;
}

/**
 * Returns the step's place on the axis from 0 to 1, or beyond those for a step outside the range.
 * @param {Context} context
 * @param {number} step
 */
export function fractionOf(context, step) {
  const [from, to] = xRange(context);
  return (xOf(context, step) - from) / (to - from);
}

/** @type {(context: Context, fraction: number) => number} */
export function stepAtFraction(context, fraction) {
  const [from, to] = xRange(context);
  return stepAt(context, from + fraction * (to - from));
}

/**
 * Lays an element over the steps from `first` to `last`, or hides it if none of them is on the axis.
 * @type {(context: Context, element: HTMLElement, first: number, last?: number) => HTMLElement}
 */
export function placeOnAxis(context, element, first, last) {
  const [from, to] = [fractionOf(context, first), fractionOf(context, last ?? first)];
  element.hidden = !(to >= 0 && from <= 1);
  element.style.left = `${100 * Math.max(from, 0)}%`;
  if (last !== undefined) element.style.width = `${100 * (Math.min(to, 1) - Math.max(from, 0))}%`;
  return element;
}

/**
 * Returns round values along an axis of that many pixels.
 * @param {Context} context
 * @param {number} width
 */
export function ticks(context, width) {
  const [from, to] = xRange(context);
  const least = Math.max(((to - from) * PIXELS_PER_TICK) / width, context.store.state.axis === "step" ? 1 : 0);
  return multiplesBetween(from, to, roundGap(least));
}
