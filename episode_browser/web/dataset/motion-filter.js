/** Bounds on the insights, which the link holds as `motion=grasps:2..,smoothness:..-3.5`. */

import { button, el, fill, icon } from "../shared/dom.js";
import { numberField } from "./controls.js";

const TYPING_MS = 400;

/**
 * @param {string | undefined} text
 * @returns {Map<string, string[]>}
 */
function readBounds(text) {
  const parts = (text ?? "").split(",").filter(Boolean);
  return new Map(parts.map((part) => [part.split(":")[0], (part.split(":")[1] ?? "").split("..")]));
}

/** @param {Map<string, string[]>} bounds */
const writeBounds = (bounds) =>
  [...bounds].flatMap(([name, ends]) => (ends.some(Boolean) ? [`${name}:${ends.join("..")}`] : [])).join(",");

/**
 * Returns the number as a link writes it, or undefined if the text is not a number.
 * @param {string} typed
 */
function typedBound(typed) {
  const text = typed.trim().replace(",", ".").replace("−", "-");
  if (!/^(-?(\d{1,15}\.?\d{0,15}|\.\d{1,15}))?$/.test(text)) return undefined;
  return text.replace(/^(-?)\./, "$10.").replace(/\.$/, "");
}

/**
 * @param {Pick<import("./types.js").Context, "given" | "store">} context
 * @param {(text: string) => void} set
 */
export function motionFilter({ given, store }, set) {
  const options = Object.entries(given.measures).map(([name, title]) => new Option(title, name));
  const [measure, others] = [el("select", { "aria-label": "Insight" }, ...options), el("span", "eb-tools")];
  const fields = [numberField("At least", "min", "decimal"), numberField("At most", "max", "decimal")];
  const element = el("span", "eb-tools", measure, ...fields, others);
  /** @type {(name: string, ends: string[]) => void} */
  const bound = (name, ends) => set(writeBounds(readBounds(store.state.filter.motion).set(name, ends)));
  let timer = 0;
  for (const field of fields) {
    field.addEventListener("input", () => {
      const [name, ends] = [measure.value, fields.map(({ value }) => typedBound(value))];
      field.ariaInvalid = String(typedBound(field.value) === undefined);
      clearTimeout(timer);
      if (ends.every((end) => end !== undefined)) timer = window.setTimeout(() => bound(name, ends), TYPING_MS);
    });
  }
  function show() {
    const bounds = readBounds(store.state.filter.motion);
    element.hidden = store.state.view !== "motion" && !bounds.size;
    for (const [side, field] of fields.entries()) {
      if (document.activeElement !== field)
        Object.assign(field, { value: bounds.get(measure.value)?.[side] ?? "", ariaInvalid: null });
    }
    bounds.delete(measure.value);
    const chips = [...bounds].map(([name, [least, most]]) => {
      const words = [given.measures[name] ?? name, least && `from ${least}`, most && `to ${most}`].filter(Boolean);
      const clear = () => bound(name, []);
      return button({ class: "eb-chip eb-selected", title: "Clear it" }, clear, words.join(" "), icon("close"));
    });
    fill(others, chips);
  }
  measure.value =
    [...readBounds(store.state.filter.motion).keys()].find((name) => name in given.measures) ?? measure.value;
  measure.addEventListener("change", show);
  store.watch(["filter", "view"], show);
  return element;
}
