/** The gallery's keys, which work without a click first. */

import { isForAField, isForThePage } from "../../shared/keyboard.js";
import { undo } from "../changes.js";
import { POSITION_STEP } from "./tile.js";

export const HELP = [
  ["← → ↑ ↓", "Move among the tiles; with Shift, select"],
  ["Space", "Select this tile too"],
  ["Ctrl+A Esc", "Select the whole page, or nothing"],
  ["K D", "Keep or drop the selected tiles, or this one"],
  ["C", "Clear their verdicts"],
  ["U", "Undo your last change"],
  [", .", "Show an earlier or a later frame in every tile"],
  ["Enter", "Open the episode"],
];
const REPEATED = /^(arrow|[,.])/;

/**
 * @param {import("../types.js").Context} context
 * @param {import("./gallery.js").Gallery} gallery
 */
export function listenForKeys(context, gallery) {
  const { store, link, closed } = context;
  /** @type {(by: number, withShift: boolean) => void} */
  const move = (by, withShift) => gallery.moveTo(gallery.cursor + by, withShift);
  /** @param {number} by */
  const slide = (by) => store.set({ at: Math.min(Math.max(store.state.at + by, 0), 100) });
  /** @type {Record<string, (withShift: boolean) => void>} */
  const actions = {
    arrowleft: (withShift) => move(-1, withShift),
    arrowright: (withShift) => move(1, withShift),
    arrowup: (withShift) => move(-gallery.columns, withShift),
    arrowdown: (withShift) => move(gallery.columns, withShift),
    home: (withShift) => move(-Infinity, withShift),
    end: (withShift) => move(Infinity, withShift),
    " ": () => gallery.toggleSelected(),
    escape: () => store.set({ selected: [] }),
    k: () => gallery.decide("keep"),
    d: () => gallery.decide("drop"),
    c: () => gallery.decide(null),
    u: () => undo(context),
    ",": () => slide(-POSITION_STEP),
    ".": () => slide(POSITION_STEP),
    enter: () => gallery.current && link.follow(gallery.current.href),
  };
  // Space and Enter press a control that was reached by Tab, but not one that was clicked a while ago.
  let tabbed = false;
  document.addEventListener("pointerdown", () => (tabbed = false), { capture: true, signal: closed });
  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const key = event.key?.toLowerCase();
    tabbed ||= key === "tab";
    if (!gallery.isShown || isForAField(event)) return;
    if (key === "a" && (event.ctrlKey || event.metaKey)) store.set({ selected: gallery.tiles.map(({ id }) => id) });
    else if (!isForThePage(event) || !Object.hasOwn(actions, key)) return;
    else if (tabbed && !/^[a-z]$/.test(key) && document.activeElement?.matches("button, a, input")) return;
    else if (!event.repeat || REPEATED.test(key)) actions[key](event.shiftKey);
    event.preventDefault();
  }
  document.addEventListener("keydown", onKey, { signal: closed });
}
