/** A menu of the signals to plot and tabulate. */

import { button, el, setText } from "../../shared/dom.js";
import { popoverMenu } from "../../shared/menu.js";
import { defaultView } from "../view-link.js";

/** @param {import("../types.js").Timed} context */
export function signalPicker({ manifest, store }) {
  const boxes = manifest.signals.map(({ name, plottable }) =>
    el("input", { type: "checkbox", value: name, disabled: !plottable }),
  );
  const rows = manifest.signals.map(({ name, width, plottable }, index) => {
    const size = el("span", "eb-muted", plottable ? String(width) : `${width}: too wide, see the CSV`);
    return el("label", {}, boxes[index], el("span", {}, name), size);
  });
  /** @type {(caption: string, signals: string[]) => HTMLElement} */
  const preset = (caption, signals) => button("eb-button", () => store.set({ signals }), caption);
  const everything = manifest.signals.filter((signal) => signal.plottable).map((signal) => signal.name);
  const presets = [preset("Usual", defaultView(manifest).signals), preset("All", everything), preset("None", [])];
  const { element, opener, menu } = popoverMenu("Signals", "eb-button");
  menu.append(el("div", "eb-presets", ...presets), ...rows);
  menu.addEventListener("change", () =>
    store.set({ signals: boxes.filter((box) => box.checked).map((box) => box.value) }),
  );
  store.watch(["signals"], ({ signals }) => {
    for (const box of boxes) box.checked = signals.includes(box.value);
    setText(opener, `Signals ${signals.length}/${boxes.length}`);
  });
  return element;
}
