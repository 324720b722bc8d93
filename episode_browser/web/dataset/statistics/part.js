/** The frame that every insight has: its name, its result, and how it was computed. */

import { el, fill } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";

/** @type {(steps: number, fps: number | null) => string} */
export const inSteps = (steps, fps) =>
  counted(steps, "step") + (fps && steps ? ` (${Number((steps / fps).toPrecision(2))} s)` : "");

/**
 * @param {string} title
 * @param {...import("../../shared/dom.js").Child} children
 */
export function part(title, ...children) {
  const [result, words] = [el("span", "eb-result"), el("p", "eb-muted eb-method")];
  const element = el("section", { "aria-label": title, hidden: true }, el("h3", {}, title, result), ...children, words);
  return {
    element,
    /**
     * @param {import("./types.js").Part} found
     * @param {string} text
     */
    show({ method, absent }, text, isShown = !absent) {
      fill(result, [!absent && text]);
      fill(words, [method]);
      element.hidden = !isShown;
    },
  };
}
