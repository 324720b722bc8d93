/** The box that selects a tile or a line of the table. */

import { el } from "../../shared/dom.js";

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
