/** Numbers and names as people read them. */

/**
 * About `digits` significant digits, in a width that barely changes from step to step.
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

/**
 * @param {import("./types.js").SignalSpec} signal
 * @param {number | null | undefined} value
 * @param {number} [digits]
 */
export function formatValue(signal, value, digits) {
  if (value === null || value === undefined || !Number.isInteger(value)) return formatNumber(value, digits);
  if (signal.type === "boolean") return String(value !== 0);
  return signal.categories?.[value] ?? (signal.type === "integer" ? String(value) : formatNumber(value, digits));
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * The candidate that shares most pairs of letters with `name`.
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
