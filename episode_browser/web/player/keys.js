/** Keyboard shortcuts, which work without a click first, and their help. */

import { isForThePage, keysDialog } from "../shared/keyboard.js";
import { findAlike } from "./more-like-this.js";
import { PLAYBACK_HELP, playbackActions } from "./playback-keys.js";
import { isEditing } from "./review/editor.js";
import { goToReward } from "./timeline/rewards.js";
import { goToWorst } from "./timeline/worst.js";
import { Typeahead } from "./typeahead.js";

const HELP = [
  ...PLAYBACK_HELP,
  ["R", "To the next reward; with Shift, the one before"],
  ["W", "To the predictions' next worst moment; with Shift, back"],
  ["[ ]", "Previous or next episode"],
  ["Esc", "Shrink an enlarged camera"],
  ["?", "This help"],
];
const APP_HELP = [
  ["M", "More like this episode, or the range; with Shift, like this frame"],
  ["K D", "Keep or drop this episode"],
  ["Y F", "Mark it as a success or a failure, and go to the next"],
  ["G", "Give it a tag"],
  ["T", "Trim to the range; with Shift, remove the trim"],
  ["C", "Cut out the range; with Shift, remove the cut at this step"],
  ["A", "Accept the suggested trim"],
  ["S", "Label the range as a segment"],
  ["N E", "Write a note at this step; edit the task"],
  ["U", "Undo your last change"],
];
const NOT_REPEATED = [" ", "k", "d", "y", "f", "g", "t", "c", "a", "s", "n", "e", "u", "v", "m"];

/**
 * @param {import("./types.js").Context} context
 * @param {import("./types.js").Host} host
 * @param {HTMLElement} root
 * @param {import("./review/actions.js").ReviewActions} review
 */
export function listenForKeys(context, host, root, review) {
  const { manifest, store, closed } = context;
  /** @type {HTMLDialogElement | undefined} */
  let help;
  function showHelp() {
    help ??= root.appendChild(keysDialog(manifest.isReadOnly ? HELP : [...HELP, ...APP_HELP]));
    help.showModal();
  }
  /** @type {Record<string, (withShift: boolean) => void>} */
  const actions = {
    ...playbackActions(context),
    "[": () => host.goToNeighbour(-1),
    "]": () => host.goToNeighbour(1),
    r: (withShift) => goToReward(context, withShift ? -1 : 1),
    w: (withShift) => goToWorst(context, withShift ? -1 : 1),
    k: () => review.decide("keep"),
    d: () => review.decide("drop"),
    t: (withShift) => (withShift ? review.trim(null) : review.trimToRange()),
    c: (withShift) => (withShift ? review.removeCutHere() : review.cutOutRange()),
    y: () => review.judgeAndGoOn("success"),
    f: () => review.judgeAndGoOn("failure"),
    g: () => review.addTag(),
    a: () => review.acceptTrim(),
    s: () => review.addSegment(),
    n: () => review.addNote(),
    e: () => review.editTask(),
    u: () => review.undo(),
    m: (withShift) => findAlike(context, host, withShift ? [store.state.step, store.state.step] : store.state.range),
    escape: () => store.set({ enlarged: null }),
    "?": showHelp,
  };
  const typeahead = new Typeahead(context, host, actions);

  // Space presses a button that was reached by Tab, but plays after one was clicked.
  let tabbed = false;
  document.addEventListener("pointerdown", () => (tabbed = false), { capture: true, signal: closed });
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    if (!isForThePage(event) || host.hasLeft) return;
    const [target, key] = [/** @type {Element} */ (event.composedPath()[0]), event.key.toLowerCase()];
    tabbed ||= key === "tab";
    const mayBeText = (isEditing() || typeahead.isWaiting) && key !== "tab" && !/^f\d/.test(key);
    const pressesButton = [" ", "enter"].includes(key) && tabbed && target.closest("button, [type=checkbox]");
    if (pressesButton || !(mayBeText || Object.hasOwn(actions, key))) return;
    if (key !== "escape") event.preventDefault();
    if (!event.repeat || !NOT_REPEATED.includes(key)) typeahead.press(event);
  };
  /** @type {GlobalEventHandlers} */
  const scope = host.keysWithin ?? document;
  scope.addEventListener("keydown", onKey, { signal: closed });
  return { showHelp, typeahead };
}
