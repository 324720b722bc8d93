/** The keys of the list of episodes, which work without a click first. */

import { counted } from "../../shared/format.js";
import { isForAField, isForThePage } from "../../shared/keyboard.js";
import { reportChange, undo } from "../changes.js";
import { hrefOf } from "./question.js";
import { POSITION_STEP } from "./tile.js";

export const HELP = [
  ["← → ↑ ↓", "Move among the episodes; with Shift, select"],
  ["Space", "Select this one too"],
  ["Ctrl+A Esc", "Select all, or nothing"],
  ["K D", "Keep or drop the selected episodes, or this one"],
  ["C", "Clear their verdicts"],
  ["U", "Undo your last change"],
  [", .", "Show an earlier or a later frame in every tile"],
  ["Enter", "Open the episode"],
  ["/", "Go to the filter"],
];
const REPEATED = /^(arrow|[,.])/;

/**
 * @param {import("../types.js").Context} context
 * @param {import("./scroller.js").Scroller} scroller
 * @param {import("./picking.js").Picking} picking
 * @param {() => void} focusFilter
 */
export function listenForKeys(context, scroller, picking, focusFilter) {
  const { store, link, closed, notices, reviewing } = context;
  /** @type {(index: number, withShift?: boolean) => void} */
  function moveTo(index, withShift) {
    picking.moveTo(index, withShift);
    scroller.reveal(picking.cursor);
  }
  /** @param {string | null} verdict It goes to the selection, or else to the current row, after which the cursor moves on. */
  function decide(verdict) {
    const [rows, hasSelection] = [picking.acted, store.state.selected.length > 0];
    // What has been scrolled away cannot be meant by someone who is looking at other episodes.
    const isInSight = hasSelection || (picking.current && scroller.itemOf(picking.current));
    const target = rows.length && isInSight ? picking.targetOf(rows) : undefined;
    if (!target)
      return notices.post(
        { text: "Nothing was changed. Choose the episode again, with a click on its box or the arrow keys." },
        "review",
      );
    const whom =
      target.episodes.length > 1 ? counted(target.episodes.length, "episode") : `episode ${target.episodes[0]}`;
    reportChange(context, reviewing.edit(target, { verdict }, `${verdict ?? "clear the verdict of"} ${whom}`));
    picking.clear();
    if (!hasSelection) moveTo(picking.cursor + 1);
  }
  /** @param {number} by */
  const slide = (by) => store.set({ at: Math.min(Math.max(store.state.at + by, 0), 100) });
  /** @type {Record<string, (withShift: boolean) => void>} */
  const actions = {
    arrowleft: (withShift) => moveTo(picking.cursor - 1, withShift),
    arrowright: (withShift) => moveTo(picking.cursor + 1, withShift),
    arrowup: (withShift) => moveTo(scroller.layout.beside(picking.cursor, -1), withShift),
    arrowdown: (withShift) => moveTo(scroller.layout.beside(picking.cursor, 1), withShift),
    home: (withShift) => moveTo(0, withShift),
    end: (withShift) => moveTo(Infinity, withShift),
    " ": () => picking.toggle(),
    escape: () => picking.clear(),
    k: () => decide("keep"),
    d: () => decide("drop"),
    c: () => decide(null),
    u: () => undo(context),
    ",": () => slide(-POSITION_STEP),
    ".": () => slide(POSITION_STEP),
    "/": focusFilter,
    enter: () => picking.current && link.follow(hrefOf(context, picking.current)),
  };
  // Space and Enter press a control that was reached by Tab, but not one that was clicked a while ago.
  let tabbed = false;
  document.addEventListener("pointerdown", () => (tabbed = false), { capture: true, signal: closed });
  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const key = event.key?.toLowerCase();
    tabbed ||= key === "tab";
    if (store.state.tab !== "episodes" || isForAField(event) || !(scroller.isShown || ["/", "u"].includes(key))) return;
    if (key === "a" && (event.ctrlKey || event.metaKey)) picking.select(0, scroller.layout.total);
    else if (!isForThePage(event) || !Object.hasOwn(actions, key)) return;
    else if (tabbed && !/^[a-z]$/.test(key) && document.activeElement?.matches("button, a, input")) return;
    else if (!event.repeat || REPEATED.test(key)) actions[key](event.shiftKey);
    event.preventDefault();
  }
  document.addEventListener("keydown", onKey, { signal: closed });
}
