/** A button that opens a menu beside itself. Safari 16 has no popovers of its own. */

import { button, el } from "./dom.js";

/**
 * The menu gets a "toggle" event when it opens and when it closes.
 * @param {string} label Names the menu.
 * @param {Parameters<typeof el>[1]} attributes Those of the button.
 * @param {...import("./dom.js").Child} caption
 */
export function popoverMenu(label, attributes, ...caption) {
  const menu = el("div", { class: "eb-menu", hidden: true, role: "group", "aria-label": label });
  let whileOpen = new AbortController();
  /** @param {boolean} isOpen */
  function show(isOpen) {
    whileOpen.abort();
    [menu.hidden, opener.ariaExpanded] = [!isOpen, String(isOpen)];
    menu.dispatchEvent(new Event("toggle"));
    if (!isOpen) return;
    const { right, top, bottom } = opener.getBoundingClientRect();
    const opensUp = top > innerHeight - bottom;
    menu.style.inset = opensUp ? "auto 0 calc(100% + 4px) auto" : "calc(100% + 4px) 0 auto auto";
    menu.style.maxHeight = `${(opensUp ? top : innerHeight - bottom) - 16}px`;
    const leftEdge = element.closest(".eb")?.getBoundingClientRect().left ?? 0;
    menu.style.right = `${Math.min(right - menu.offsetWidth - leftEdge, 0)}px`;
    whileOpen = new AbortController();
    const options = { capture: true, signal: whileOpen.signal };
    document.addEventListener("pointerdown", (event) => event.composedPath().includes(element) || show(false), options);
    document.addEventListener("keydown", ({ key }) => key === "Escape" && show(false), options);
  }
  const opener = button(attributes, () => show(menu.hidden), ...caption);
  const element = el("div", "eb-menu-place", opener, menu);
  return { element, opener, menu, close: () => show(false) };
}
