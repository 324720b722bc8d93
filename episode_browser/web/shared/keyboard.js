/** Which key presses are the page's own, and their help. */

import { dialog, el, table } from "./dom.js";

const TAKES_KEYS =
  "input:not([type=range], [type=checkbox]), textarea, select, [contenteditable], [role=menu], dialog[open]";

/**
 * Leaves out typing in a field and the browser's shortcuts. Many keyboards need AltGr or Option to type a bracket.
 * @param {KeyboardEvent} event
 */
export function isForThePage(event) {
  const { key, altKey, ctrlKey, metaKey } = event;
  return Boolean(key) && !isForAField(event) && !(metaKey || (altKey ? !"[]".includes(key) : ctrlKey));
}

/** @param {KeyboardEvent} event */
export function isForAField(event) {
  const [target] = event.composedPath();
  return !(target instanceof Element) || Boolean(target.closest(TAKES_KEYS));
}

/** @param {string[][]} shortcuts Each has its keys, separated by spaces, and their effect. */
export function keysDialog(shortcuts) {
  const rows = shortcuts.map(([keys, effect]) => [
    el("span", {}, ...keys.split(" ").map((key) => el("kbd", {}, key))),
    effect,
  ]);
  const help = dialog("Keyboard shortcuts", table([], rows));
  help.addEventListener("keydown", (event) => event.key === "?" && help.close());
  return help;
}
