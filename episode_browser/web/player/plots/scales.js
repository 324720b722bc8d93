/** Gives curves an axis of their own where a shared one would flatten them. */

/** @import { Curve } from "./specs.js" */

const FLAT = 0.12; // of the plot's height

/** @param {Curve} curve */
const sideOf = ({ isVelocity, signal }) => (isVelocity ? "velocity" : signal.role === "action" ? "action" : "state");

/**
 * @param {Curve[]} curves
 * @param {(number | null)[][]} drawn Their values.
 * @returns {{axes: number[], names: string[]}} Each curve's axis, counted from 0, and what each axis is for.
 */
export function axesFor(curves, drawn) {
  /** @param {string[]} sides */
  function spanOf(...sides) {
    let [low, high] = [Infinity, -Infinity];
    for (const values of drawn.filter((_, at) => sides.includes(sideOf(curves[at]))))
      for (const value of values) if (value !== null) [low, high] = [Math.min(low, value), Math.max(high, value)];
    return high - low;
  }
  const [action, state, both] = [spanOf("action"), spanOf("state"), spanOf("action", "state")];
  const areApart = [action, state].some((span) => span > 0 && span < FLAT * both);
  const wanted = curves.map((curve) => (sideOf(curve) === "state" && !areApart ? "action" : sideOf(curve)));
  const names = ["action", "state", "velocity"].filter((name) => wanted.some((side) => side === name));
  return { axes: wanted.map((side) => names.indexOf(side)), names };
}
