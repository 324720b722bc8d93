/** The keys of the list of episodes, which work without a click first. */

import { counted } from "../../shared/format.js";
import { isForAField, isForThePage } from "../../shared/keyboard.js";
import { reportChange, undo } from "../changes.js";
import { listMatches, moreLike } from "./like.js";
import { hrefAt, hrefOf, usualPosition } from "./question.js";
import { POSITION_STEP } from "./tile.js";

export const HELP = [
  ["← → ↑ ↓", "Move among the episodes; with Shift, select"],
  ["Space", "Select this one too"],
  ["Ctrl+A Esc", "Select all, or nothing"],
  ["K D", "Keep or drop the selected episodes, or this one"],
  ["C", "Clear their verdicts"],
  ["U", "Undo your last change"],
  [", .", "Show an earlier or a later frame in every tile"],
  ["W", "See why it needs a look, beside a usual episode"],
  ["M", "List more like this"],
  ["N", "Show the new order, when one is offered"],
  ["Enter", "Open the episode"],
  ["/", "Go to the filter"],
];
const REPEATED = /^(arrow|[,.])/;
const IN_DIALOG = /^(arrow(left|right)|enter|[kdcuwm])$/;

/**
 * @typedef {object} Parts
 * @property {import("./scroller.js").Scroller} scroller
 * @property {import("./picking.js").Picking} picking
 * @property {import("./why.js").WhyDialog} why
 * @property {() => void} focusFilter
 * @property {() => void} reorder
 */

/**
 * @param {import("../types.js").Context} context
 * @param {Parts} parts
 * @returns {(key: string) => void} A function that does what a key does, for the buttons that stand for one.
 */
export function listenForKeys(context, { scroller, picking, why, focusFilter, reorder }) {
  const { store, link, closed, notices, reviewing } = context;
  /** @type {(index: number, withShift?: boolean) => void} */
  function moveTo(index, withShift) {
    picking.moveTo(index, withShift);
    scroller.reveal(picking.cursor);
    why.update();
  }
  /** @param {string | null} verdict It goes to the selection, or else to the current row, after which the cursor moves on. */
  function decide(verdict) {
    // The dialog shows one episode, and hides any selection.
    const hasSelection = !why.isOpen && store.state.selected.length > 0;
    const rows = why.isOpen ? picking.currentAlone : picking.acted;
    // What has been scrolled away cannot be meant by someone who is looking at other episodes.
    const isInSight = hasSelection || why.isOpen || (picking.current && scroller.itemOf(picking.current));
    const target = rows.length && isInSight ? picking.targetOf(rows) : undefined;
    if (!target)
      return notices.post(
        { text: "Nothing was changed. Choose the episode again, with a click on its box or the arrow keys." },
        "review",
      );
    const whom =
      target.episodes.length > 1 ? counted(target.episodes.length, "episode") : `episode ${target.episodes[0]}`;
    reportChange(context, reviewing.edit(target, { verdict }, `${verdict ?? "clear the verdict of"} ${whom}`));
    if (hasSelection) picking.clear();
    else moveTo(picking.cursor + 1);
  }
  /** @param {number} by */
  const slide = (by) =>
    store.set({ at: Math.min(Math.max((store.state.at ?? usualPosition(store.state)) + by, 0), 100) });
  function open() {
    const [shown, row] = [why.shown, picking.current];
    if (row) link.follow(shown ? hrefAt(context, row.id, shown.reason) : hrefOf(context, row));
  }
  function listAlike() {
    const [shown, row] = [why.shown, picking.current];
    if (shown) listMatches(store, { id: shown.row.id, span: shown.reason.span });
    else if (row) moreLike(store, row);
  }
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
    w: () => (why.isOpen ? why.close() : why.open()),
    m: listAlike,
    n: reorder,
    enter: open,
  };
  // Space and Enter press a control that was reached by Tab, but not one that was clicked a while ago.
  let tabbed = false;
  document.addEventListener("pointerdown", () => (tabbed = false), { capture: true, signal: closed });
  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const key = event.key?.toLowerCase();
    tabbed ||= key === "tab";
    const isInDialog = why.isOpen && IN_DIALOG.test(key) && !(event.ctrlKey || event.metaKey || event.altKey);
    const isElsewhere = !isInDialog && (why.isOpen || isForAField(event));
    if (store.state.tab !== "episodes" || isElsewhere || !(scroller.isShown || ["/", "u"].includes(key))) return;
    if (key === "a" && (event.ctrlKey || event.metaKey)) picking.select(0, scroller.layout.total);
    else if (!(isInDialog || isForThePage(event)) || !Object.hasOwn(actions, key)) return;
    else if (tabbed && !/^[a-z]$/.test(key) && document.activeElement?.matches("button, a, input")) return;
    else if (!event.repeat || REPEATED.test(key)) actions[key](event.shiftKey && !isInDialog);
    event.preventDefault();
  }
  document.addEventListener("keydown", onKey, { signal: closed });
  return (key) => actions[key](false);
}
