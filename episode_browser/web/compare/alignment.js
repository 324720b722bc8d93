/** Lays several episodes on one clock. Its steps are called ticks here, to tell them from each episode's own. */

/**
 * @typedef {object} Timing What is known of an episode's steps.
 * @property {number} length
 * @property {((step: number) => number) | null} time It gives seconds from the start, and is null if the episode has no clock.
 *
 * @typedef {object} Placing
 * @property {(tick: number) => number} stepAt It is below 0 before the episode begins, and its length or more once it has ended.
 * @property {(step: number) => number} place Where a step lies among the ticks.
 *
 * @typedef {{length: number, rate: number | null, zero: number, placings: Placing[]}} Alignment
 * `rate` is the ticks a second, if they follow time. `zero` is the tick at which the anchors meet.
 */

const ROUNDING = 0.05; // of a period, since stored times are not exact

/**
 * The given steps meet, and each tick is one step of each.
 * @type {(episodes: Timing[], anchors: number[]) => Alignment}
 */
export function byStep(episodes, anchors) {
  const zero = Math.max(...anchors);
  return {
    length: zero + Math.max(...episodes.map(({ length }, at) => length - anchors[at])),
    rate: null,
    zero,
    placings: anchors.map((anchor) => ({
      stepAt: (tick) => tick - zero + anchor,
      place: (step) => step + zero - anchor,
    })),
  };
}

/**
 * The given steps meet, and the clock ticks at the fastest episode's rate. Each shows its latest step at or before the tick.
 * @type {(episodes: Timing[], anchors: number[]) => Alignment}
 */
export function byTime(episodes, anchors) {
  const clocks = episodes.map(({ length, time }, at) => {
    /** @param {number} step */
    const since = (step) => (time ? time(step) - time(anchors[at]) : NaN);
    const periods = Array.from({ length: Math.min(length - 1, 999) }, (_, step) => since(step + 1) - since(step));
    const usual = periods.sort((a, b) => a - b)[periods.length >> 1];
    const mean = (since(length - 1) - since(0)) / (length - 1);
    // The mean is the more exact, unless the recording has gaps.
    return { length, since, period: Math.abs(mean - usual) < ROUNDING * usual ? mean : (usual ?? Infinity) };
  });
  const shortest = Math.min(...clocks.map(({ period }) => period));
  const rate = Number.isFinite(shortest) ? 1 / shortest : 1;
  const zero = Math.max(...clocks.map(({ since }) => Math.ceil(-since(0) * rate - ROUNDING)), 0);
  const placings = clocks.map(({ length, since, period }) => ({
    place: (/** @type {number} */ step) => Math.round(1000 * (zero + since(step) * rate)) / 1000,
    /** @param {number} tick */
    stepAt(tick) {
      const now = (tick - zero + ROUNDING) / rate;
      if (now >= since(length - 1) + (Number.isFinite(period) ? period : 1 / rate)) return length;
      return lastWhere(length, (step) => since(step) <= now);
    },
  }));
  const last = Math.max(...clocks.map(({ length, since }) => Math.ceil(since(length - 1) * rate - ROUNDING)));
  return { length: zero + last + 1, rate, zero, placings };
}

/**
 * The ticks are the first episode's steps, and the others are stretched to begin and end with it.
 * @param {Timing[]} episodes
 * @returns {Alignment}
 */
export function byShare(episodes) {
  const [{ length }] = episodes;
  const placings = episodes.map((own) => {
    const stretch = (own.length - 1) / (length - 1 || 1);
    return {
      stepAt: (/** @type {number} */ tick) => Math.round(tick * stretch),
      place: (/** @type {number} */ step) => Math.min(step / (stretch || 1), length - 1),
    };
  });
  return { length, rate: null, zero: 0, placings };
}

/**
 * The ticks are the first episode's steps.
 * @param {number[][]} matches For each episode, its step at each tick.
 * @returns {Alignment}
 */
export function byMatches(matches) {
  const { length } = matches[0];
  const placings = matches.map((steps) => ({
    stepAt: (/** @type {number} */ tick) => steps[tick],
    /** @param {number} step */
    place(step) {
      const before = lastWhere(length, (tick) => steps[tick] < step);
      const last = lastWhere(length, (tick) => steps[tick] <= step);
      if (last > before || last === length - 1) return Math.min((before + 1 + last) / 2, length - 1);
      return last + (step - steps[last]) / (steps[last + 1] - steps[last]);
    },
  }));
  return { length, rate: null, zero: 0, placings };
}

/**
 * Returns the last index for which `holds` is true, or -1. It must be true up to some index and false after it.
 * @type {(count: number, holds: (index: number) => boolean) => number}
 */
function lastWhere(count, holds) {
  let [low, high] = [-1, count];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (holds(middle)) low = middle;
    else high = middle;
  }
  return low;
}
