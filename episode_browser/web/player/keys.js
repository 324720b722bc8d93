/** Keyboard shortcuts, which work without a click first, and their help. */

import { dialog, el, table } from "../shared/dom.js";
import { endRangeHere, startRangeHere } from "./range.js";
import { SPEEDS } from "./view-link.js";

const HELP = [
  ["Space", "Play or pause"],
  ["← →", "One step back or on; ten with Shift"],
  ["Home End", "First or last step"],
  ["[ ]", "Previous or next episode"],
  ["K D", "Keep or drop this episode"],
  ["N", "Write a note at this step"],
  ["U", "Undo the last review"],
  ["- +", "Slower or faster"],
  ["I O", "Start or end the range here; or drag across a plot"],
  ["X", "Clear the range"],
  ["L", "Loop the range, or the episode"],
  ["Esc", "Shrink an enlarged camera"],
  ["?", "This help"],
];
const TAKES_KEYS = "input:not([type=range], [type=checkbox]), textarea, select, [contenteditable], [role=menu], dialog";

/**
 * @param {import("./types.js").Context} context
 * @param {import("./types.js").Host} host
 * @param {HTMLElement} root
 * @param {Record<string, () => void>} reviewKeys
 * @returns {() => void} Shows the help.
 */
export function listenForKeys(context, host, root, reviewKeys) {
  const { manifest, store, clock, closed } = context;
  const help = root.appendChild(helpDialog());
  const showHelp = () => help.showModal();
  /** @param {number} by */
  const changeSpeed = (by) => store.set({ speed: SPEEDS[SPEEDS.indexOf(store.state.speed) + by] ?? store.state.speed });
  /** @type {Record<string, (event: KeyboardEvent) => void>} */
  const actions = {
    " ": (event) => event.repeat || clock.toggle(),
    arrowleft: (event) => clock.stepBy(event.shiftKey ? -10 : -1),
    arrowright: (event) => clock.stepBy(event.shiftKey ? 10 : 1),
    home: () => clock.stepBy(-manifest.length),
    end: () => clock.stepBy(manifest.length),
    "[": () => host.goToNeighbour(-1),
    "]": () => host.goToNeighbour(1),
    "-": () => changeSpeed(-1),
    "+": () => changeSpeed(1),
    "=": () => changeSpeed(1),
    i: () => startRangeHere(context),
    o: () => endRangeHere(context),
    x: () => store.set({ range: null }),
    l: () => store.set({ loop: !store.state.loop }),
    escape: () => store.set({ enlarged: null }),
    "?": showHelp,
  };
  for (const [key, act] of Object.entries(reviewKeys)) actions[key] = (event) => event.repeat || act();

  // Space presses a button that was reached by Tab, but plays after one was clicked.
  let tabbed = false;
  document.addEventListener("pointerdown", () => (tabbed = false), { capture: true, signal: closed });
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    const [target, key] = [event.composedPath()[0], event.key?.toLowerCase()];
    tabbed ||= key === "tab";
    if (!Object.hasOwn(actions, key) || isBrowserShortcut(event) || !(target instanceof Element)) return;
    if (target.closest(TAKES_KEYS) || (key === " " && tabbed && target.closest("button, [type=checkbox]"))) return;
    if (key !== "escape") event.preventDefault();
    actions[key](event);
  };
  document.addEventListener("keydown", onKey, { signal: closed });
  return showHelp;
}

/**
 * Many keyboards need AltGr or Option to type a bracket.
 * @param {KeyboardEvent} event
 */
function isBrowserShortcut({ key, altKey, ctrlKey, metaKey }) {
  return metaKey || (altKey ? !"[]".includes(key) : ctrlKey);
}

function helpDialog() {
  const rows = HELP.map(([keys, effect]) => [
    el("span", {}, ...keys.split(" ").map((key) => el("kbd", {}, key))),
    effect,
  ]);
  const help = dialog("Keyboard shortcuts", table([], rows));
  help.addEventListener("keydown", (event) => event.key === "?" && help.close());
  return help;
}
