/** The order in which playback visits steps, and so the order in which to fetch them. */

/** @typedef {{first: number, last: number, stride: number, loop: boolean}} Order */

const MAX_FPS = 60;
const MAX_FPS_WHEN_FAST = 30;
const NEAR_AHEAD = 32;
const NEAR_BEHIND = 16;
// Decoding further ahead would take the processor from the browser, which is often on the same machine.
const AHEAD_WHILE_PLAYING = 64;
const FAR_AHEAD = 900;
const FAR_BEHIND = 300;

/**
 * Fast playback keeps true speed by showing every second, fourth... step.
 * @param {Pick<import("../types.js").State, "range" | "extent" | "loop" | "rate" | "speed">} state
 * @returns {Order}
 */
export function playbackOrder({ range, extent, loop, rate, speed }) {
  const [first, last] = range ?? extent;
  const stride = Math.max(1, Math.round((rate * speed) / (speed > 1 ? MAX_FPS_WHEN_FAST : MAX_FPS)));
  return { first, last, stride, loop };
}

/**
 * @param {Order} order
 * @param {number} step
 * @returns {number | undefined} Undefined at the end.
 */
export function stepAfter({ first, last, stride, loop }, step) {
  if (step >= last) return loop ? first : undefined;
  return Math.min((Math.floor(step / stride) + 1) * stride, last);
}

/**
 * @param {Order} order
 * @param {number} start
 */
export function stepsWhilePlaying(order, start) {
  const steps = new Set([start]);
  let step = stepAfter(order, start);
  while (step !== undefined && !steps.has(step) && steps.size < AHEAD_WHILE_PLAYING) {
    steps.add(step);
    step = stepAfter(order, step);
  }
  return [...steps];
}

/**
 * @param {number} step
 * @param {import("../types.js").Span} extent
 */
export function stepsWhilePaused(step, [first, last]) {
  /** @type {(from: number, to: number, direction: number) => number[]} */
  const run = (from, to, direction) => Array.from({ length: to - from }, (_, i) => step + direction * (from + i));
  return [
    ...run(0, NEAR_AHEAD, 1),
    ...run(1, NEAR_BEHIND, -1),
    ...run(NEAR_AHEAD, FAR_AHEAD, 1),
    ...run(NEAR_BEHIND, FAR_BEHIND, -1),
  ].filter((other) => other >= first && other <= last);
}
