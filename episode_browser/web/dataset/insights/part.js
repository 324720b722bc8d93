/** The frame that every insight has: its name, its result, and how it was computed or why it was not. */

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
  const [result, words, body] = [el("span", "eb-result"), el("p", "eb-muted eb-method"), el("div", {}, ...children)];
  const element = el("section", { "aria-label": title }, el("h3", {}, title, result), body, words);
  return {
    element,
    /**
     * @param {import("../statistics/types.js").Part} found
     * @param {string} text
     */
    show({ method, absent }, text, hasBody = !absent) {
      fill(result, [absent ? el("span", "eb-muted", "not available") : text]);
      fill(words, [[absent, hasBody && method].filter(Boolean).join(" ")]);
      body.hidden = !hasBody;
    },
  };
}
