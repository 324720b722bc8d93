/** Statistics of one dimension, in float64. */

/** @typedef {{min: number | null, max: number | null, mean: number | null, std: number | null, skipped: number}} Summary */

/**
 * The population standard deviation, as NumPy and LeRobot compute it. Values that are not finite are left out.
 * @param {Float64Array} values
 * @param {import("./types.js").Span} span
 * @returns {Summary}
 */
export function summarise(values, [first, last]) {
  const finite = values.subarray(first, last + 1).filter(Number.isFinite);
  const skipped = last + 1 - first - finite.length;
  if (!finite.length) return { min: null, max: null, mean: null, std: null, skipped };
  let [min, max, sum, squares] = [Infinity, -Infinity, 0, 0];
  // Sums are taken from the first value, so that a constant has a deviation of exactly zero.
  for (const value of finite) {
    min = Math.min(min, value);
    max = Math.max(max, value);
    sum += value - finite[0];
  }
  const mean = finite[0] + sum / finite.length;
  for (const value of finite) squares += (value - mean) ** 2;
  return { min, max, mean, std: Math.sqrt(squares / finite.length), skipped };
}

/**
 * The sum up to and including each step. It is NaN from the first NaN on, since it is then unknown.
 * @param {Float64Array} values
 */
export function runningSum(values) {
  let sum = 0;
  return values.map((value) => {
    sum += value;
    return sum;
  });
}
