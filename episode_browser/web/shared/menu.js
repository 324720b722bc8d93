/** A button that opens a menu beside itself. */

import { button, el } from "./dom.js";

/**
 * @param {string} label The menu's.
 * @param {Parameters<typeof el>[1]} look The button's attributes.
 * @param {...import("./dom.js").Child} caption
 */
export function popoverMenu(label, look, ...caption) {
  const menu = el("div", { class: "eb-menu", popover: "auto", role: "group", "aria-label": label });
  function place() {
    const { right, top, bottom } = opener.getBoundingClientRect();
    const opensUp = top > innerHeight - bottom;
    menu.style.inset = `${opensUp ? "auto" : `${bottom + 4}px`} ${innerWidth - right}px ${opensUp ? `${innerHeight - top + 4}px` : "auto"} auto`;
    menu.style.maxHeight = `${(opensUp ? top : innerHeight - bottom) - 16}px`;
  }
  const opener = button(look, place, ...caption);
  opener.popoverTargetElement = menu;
  return { element: el("div", {}, opener, menu), opener, menu };
}
