/** The switches that change what the curves show. */

import { choice, el, setText } from "../../shared/dom.js";
import { popoverMenu } from "../../shared/menu.js";

/** @import { Timed } from "../types.js" */

/** @type {(context: Timed, key: "normalise" | "lag" | "band", caption: string) => {element: HTMLElement, box: HTMLInputElement, detail: HTMLElement}} */
export function curveSwitch({ store }, key, caption) {
  const [box, detail] = [el("input", { type: "checkbox", "aria-label": caption }), el("span", "eb-muted")];
  box.addEventListener("change", () => store.set({ [key]: box.checked }));
  store.watch([key], (state) => (box.checked = state[key]));
  return { element: el("label", {}, box, el("span", {}, caption), detail), box, detail };
}

/**
 * @param {Timed} context
 * @param {...HTMLElement} more
 */
export function curvesMenu(context, ...more) {
  const { store } = context;
  const { element, opener, menu } = popoverMenu("Curves", "eb-button");
  const kinds = { values: "Values", derivative: "Derivative", integral: "Integral" };
  const kind = choice("Kind of curve", kinds, (curves) => store.set({ curves }));
  const normalise = curveSwitch(context, "normalise", "Normalise");
  setText(normalise.detail, "by each curve's mean and deviation");
  menu.append(el("div", "eb-presets", kind.element), normalise.element, ...more);
  store.watch(["curves", "normalise", "lag"], (state) => {
    kind.show(state.curves);
    const changes = state.curves === "values" ? [] : [state.curves];
    if (state.normalise) changes.push("normalised");
    if (state.lag) changes.push("shifted");
    setText(opener, changes.length ? `Curves: ${changes.join(", ")}` : "Curves");
    opener.classList.toggle("eb-selected", changes.length > 0);
  });
  return element;
}
