/** Numbers and names as people read them. */

const MOST_NAMED = 8;
const MAX_DECIMALS = 100; // that `toFixed` takes

/**
 * Writes about `digits` significant digits, in a width that barely changes from step to step.
 * @param {number | null | undefined} value
 */
export function formatNumber(value, digits = 4) {
  if (value === null || value === undefined) return "–";
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "NaN" : value > 0 ? "∞" : "-∞";
  const size = Math.abs(value);
  if (size === 0) return "0";
  if (size < 0.001 || size >= 1e7) return value.toExponential(digits - 2);
  return value.toFixed(size < 1 ? digits : Math.max(0, digits - 1 - Math.floor(Math.log10(size))));
}

/** @type {(items: (number | string)[], total?: number) => string} `total` counts those that were not sent too. */
export const shortList = (items, total = items.length) =>
  items.slice(0, MOST_NAMED).join(", ") + (total > MOST_NAMED ? ", …" : "");

/** @param {number | null} value */
export const formatMeasure = (value) =>
  value !== null && Number.isInteger(value) ? value.toLocaleString("en") : formatNumber(value, 3);

/**
 * Returns a formatter for values between `low` and `high`. Where these share their first digits, as a clock's do,
 * it adds the digits that vary, as far as the stored type has any.
 * @param {{low?: number | null, high?: number | null, values?: Float64Array, precision?: number}} extent
 * `precision` is the bits of their significand.
 * @returns {(value: number | null | undefined) => string}
 */
export function numberFormat({ low, high, values, precision = 53 }, digits = 4) {
  const [size, span] = [Math.max(Math.abs(low ?? 0), Math.abs(high ?? 0)), (high ?? 0) - (low ?? 0)];
  const place = (/** @type {number} */ value) => Math.floor(Math.log10(value));
  const usual = place(size) + 1 - digits;
  const wanted =
    span > 0 && size > 2 * span ? Math.min(place(span / Math.max(values?.length ?? 0, 100)), usual) : usual;
  const stored = Math.ceil(Math.log10(2 ** (Math.floor(Math.log2(size)) + 1 - precision)));
  let last = Math.max(wanted, stored); // the decimal place of the last digit
  /** @param {number} value */
  const endsSooner = (value) => !(Math.abs(value - Number(value.toFixed(-last - 1))) > 10 ** stored / 2);
  while (last < Math.min(usual, 0) && last > -MAX_DECIMALS && values?.every(endsSooner)) last++;
  return (value) => {
    if (typeof value !== "number" || !Number.isFinite(value) || !value) return formatNumber(value);
    const significant = Math.max(place(Math.abs(value)) + 1 - last, 1);
    if (size >= Number.MAX_SAFE_INTEGER) return value.toExponential(Math.min(Math.max(significant, 3), 15) - 1);
    if (Math.abs(value) >= 1e7) return value.toFixed(Math.max(-last, 0));
    if (last === usual) return formatNumber(value, digits);
    return size < 0.001 ? value.toExponential(significant - 1) : value.toFixed(Math.max(-last, 0));
  };
}

/**
 * @param {{type: string, categories: string[] | null}} signal
 * @param {number | bigint | null | undefined} value
 * @param {(value: number | null | undefined) => string} [formatReal]
 */
export function formatValue(signal, value, formatReal = formatNumber) {
  if (typeof value === "bigint") return String(value);
  if (value === null || value === undefined || !Number.isSafeInteger(value)) return formatReal(value);
  if (signal.type === "boolean") return String(value !== 0);
  return signal.categories?.[value] ?? (signal.type === "integer" ? String(value) : formatReal(value));
}

/** @param {string} text */
export const withoutPadding = (text) => text.replace(/(\.\d*?)0+(?=e|$)/, "$1").replace(/\.(?=e|$)/, "");

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Returns the candidate that shares most pairs of letters with `name`.
 * @param {string} name
 * @param {string[]} candidates
 * @returns {string | undefined}
 */
export function nearestName(name, candidates) {
  const pairs = (/** @type {string} */ text) => new Set([...text].map((_, i) => text.toLowerCase().slice(i, i + 2)));
  const wanted = pairs(name);
  const likeness = (/** @type {string} */ candidate) => {
    const own = pairs(candidate);
    return [...own].filter((pair) => wanted.has(pair)).length / (own.size + wanted.size);
  };
  return candidates.toSorted((a, b) => likeness(b) - likeness(a))[0];
}

/**
 * Plotly reads some tags in its labels, and fills in `%{…}` in hover text.
 * @param {string} text
 */
export const asPlotlyText = (text) => text.replace(/[&<>%$]/g, (sign) => `&#${sign.charCodeAt(0)};`);
