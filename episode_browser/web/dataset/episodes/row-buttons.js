/** The small buttons on a tile or a line of the table. */

import { el, icon, onceButton } from "../../shared/dom.js";

/** @import { Child } from "../../shared/dom.js" */

/**
 * A click with Shift anywhere on `item` counts as one on the box, and does not open the episode.
 * @type {(item: HTMLElement, name: string | number, onPick: (event: MouseEvent) => void) => HTMLElement}
 */
export function selectBox(item, name, onPick) {
  const attributes = { type: "button", class: "eb-tile-box", "aria-label": `Select episode ${name}`, tabindex: -1 };
  const box = el("button", attributes, "✓");
  box.addEventListener("click", onPick);
  item.addEventListener("click", (event) => event.shiftKey && onPick(event), { capture: true });
  return box;
}

/** @type {(label: string, title: string, onClick: () => void, picture: Child) => HTMLElement} */
function rowButton(label, title, onClick, picture) {
  const element = onceButton({ class: "eb-row-button", "aria-label": label, title, tabindex: -1 }, onClick, picture);
  element.addEventListener("click", (event) => event.stopPropagation());
  return element;
}

/** @type {(name: string | number, onClick: () => void) => HTMLElement} */
export const likeButton = (name, onClick) =>
  rowButton(`More like episode ${name}`, "More like this (M)", onClick, icon("alike"));

/** @type {(name: string | number, onClick: () => void) => HTMLElement} */
export const whyButton = (name, onClick) =>
  rowButton(`Why episode ${name} needs a look`, "See why, beside a usual episode (W)", onClick, icon("compare"));
