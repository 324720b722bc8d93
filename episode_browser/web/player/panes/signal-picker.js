/** A menu of the signals to plot and tabulate. */

import { button, el, setText } from "../../shared/dom.js";
import { defaultView } from "../view-link.js";

/** @param {import("../types.js").Context} context */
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
  const presets = el(
    "div",
    "eb-presets",
    preset("Usual", defaultView(manifest).signals),
    preset("All", everything),
    preset("None", []),
  );
  const menu = el(
    "div",
    { class: "eb-menu", popover: "auto", role: "group", "aria-label": "Signals" },
    presets,
    ...rows,
  );
  menu.addEventListener("change", () =>
    store.set({ signals: boxes.filter((box) => box.checked).map((box) => box.value) }),
  );

  const opener = button("eb-button", () => {
    const { right, top, bottom } = opener.getBoundingClientRect();
    const opensUp = top > innerHeight - bottom;
    menu.style.inset = `${opensUp ? "auto" : `${bottom + 4}px`} ${innerWidth - right}px ${opensUp ? `${innerHeight - top + 4}px` : "auto"} auto`;
    menu.style.maxHeight = `${(opensUp ? top : innerHeight - bottom) - 16}px`;
  });
  opener.popoverTargetElement = menu;
  store.watch(["signals"], ({ signals }) => {
    for (const box of boxes) box.checked = signals.includes(box.value);
    setText(opener, `Signals ${signals.length}/${boxes.length}`);
  });
  return el("div", {}, opener, menu);
}
