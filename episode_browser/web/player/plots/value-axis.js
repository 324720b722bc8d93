/** The range and the labels of a plot's vertical axis. */

/** @typedef {{range: number[], ticks: {value: number, text: string}[]}} ValueAxis `range` is from the bottom to the top. */

const PADDING = 0.06; // of the values' span
const PIXELS_PER_TICK = 20;
const MAX_TICKS = 6;

/**
 * Returns the smallest of 1, 2, 5, 10, 20… that is at least `least`.
 * @param {number} least
 */
export function roundGap(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5, 10].map((factor) => factor * power).find((size) => size >= least) ?? NaN;
}

/** @type {(from: number, to: number, gap: number) => number[]} */
export function multiplesBetween(from, to, gap) {
  const first = Math.ceil(from / gap);
  const count = Number.isFinite(first) ? Math.floor(to / gap) - first + 1 : 0;
  return Array.from({ length: count }, (_, index) => Number(((first + index) * gap).toPrecision(15)));
}

/**
 * @param {(number | null)[]} values
 * @param {number} height In pixels.
 * @returns {ValueAxis}
 */
export function axisAround(values, height) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) if (value !== null) [low, high] = [Math.min(low, value), Math.max(high, value)];
  if (low > high) return { range: [0, 1], ticks: [] };
  const size = Math.max(-low, high);
  // Each end is scaled before they are subtracted, since the largest numbers would overflow.
  const padding = Math.max(PADDING * high - PADDING * low, size * 1e-14, low === high ? 1 : 0);
  const range = [Math.max(low - padding, -Number.MAX_VALUE), Math.min(high + padding, Number.MAX_VALUE)];
  const count = Math.min(Math.max(height / PIXELS_PER_TICK, 3), MAX_TICKS);
  let gap = roundGap(range[1] / count - range[0] / count);
  if (multiplesBetween(range[0], range[1], gap).length < 2) gap = roundGap(gap / 2.6);
  const ticks = multiplesBetween(range[0], range[1], gap).map((value) => ({ value, text: tickText(value, gap, size) }));
  return { range, ticks };
}

/**
 * Writes the value in full where the values share their first digits, as a clock's do.
 * @type {(value: number, gap: number, size: number) => string}
 */
function tickText(value, gap, size) {
  const isFarFromOne = gap < 1e-4 || gap >= 1e5;
  return (value && isFarFromOne && size < 100 * gap ? value.toExponential() : String(value)).replace(/^-/, "−");
}

/**
 * Returns an axis with a row for each name, from the top down.
 * @type {(names: string[]) => ValueAxis}
 */
export const axisOfRows = (names) => ({
  range: [names.length - 0.5, -0.5],
  ticks: names.map((text, value) => ({ value, text })),
});

/** @type {ValueAxis} */
export const FLAG_AXIS = {
  range: [-0.15, 1.15],
  ticks: ["false", "true"].map((text, value) => ({ value, text })),
};
