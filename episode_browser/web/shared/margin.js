/** The number of idle steps that an accepted trim leaves at either end. The player and the Dataset page share it. */

import { el } from "./dom.js";
import { SessionValue } from "./session.js";

const margin = new SessionValue("idle margin", 3);

export const idleMargin = () => margin.value;

/**
 * @param {[number, number]} trim As suggested.
 * @param {number} length
 * @returns {[number, number]}
 */
export const withMargin = ([first, last], length) => [
  Math.max(first - idleMargin(), 0),
  Math.min(last + idleMargin(), length - 1),
];

/** While the field holds no whole number, the last margin stays in force. */
export function marginField() {
  const attributes = { type: "text", inputmode: "numeric", class: "eb-number", "aria-label": "Margin, in steps" };
  const field = el("input", { ...attributes, value: idleMargin() });
  field.addEventListener("input", () => {
    if (/^\s*\d{0,6}\s*$/.test(field.value)) margin.value = Number(field.value);
  });
  field.addEventListener("change", () => (field.value = String(idleMargin())));
  return field;
}
