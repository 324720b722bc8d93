/** The selected range, which the plots zoom to, the statistics cover and playback stays in. */

/** @import { Timed as Context } from "./types.js" */

/**
 * @param {Context} context
 * @param {number} first
 * @param {number} last
 */
export function selectRange({ store, manifest }, first, last) {
  const [from, to] = [Math.max(first, 0), Math.min(last, manifest.length - 1)];
  if (from < to) store.set({ range: to - from === manifest.length - 1 ? null : [from, to] });
}

/** @param {Context} context */
export function startRangeHere(context) {
  const { target, range } = context.store.state;
  selectRange(context, target, range && range[1] > target ? range[1] : Infinity);
}

/** @param {Context} context */
export function endRangeHere(context) {
  const { target, range } = context.store.state;
  selectRange(context, range && range[0] < target ? range[0] : 0, target);
}
