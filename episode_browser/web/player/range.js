/** The selected range, which the plots zoom to, the statistics cover and playback stays in. */

/** @import { Timed as Context } from "./types.js" */

/**
 * @param {Context} context
 * @param {number} first
 * @param {number} last
 */
export function selectRange({ store }, first, last) {
  const [start, end] = store.state.extent;
  const [from, to] = [Math.max(first, start), Math.min(last, end)];
  if (from < to) store.set({ range: from === start && to === end ? null : [from, to] });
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
