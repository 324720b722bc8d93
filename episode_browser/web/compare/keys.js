/** The keys of a comparison. */

import { isForThePage } from "../shared/keyboard.js";

/**
 * @param {() => Record<string, (withShift: boolean) => void>} actionsNow By key, in lower case.
 * @param {AbortSignal} signal
 */
export function listenForPlaybackKeys(actionsNow, signal) {
  let tabbed = false;
  document.addEventListener("pointerdown", () => (tabbed = false), { capture: true, signal });
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    const [key, target, actions] = [event.key?.toLowerCase(), /** @type {Element} */ (event.target), actionsNow()];
    // A control that was reached by Tab keeps its own keys.
    const isControls = tabbed && target.matches?.(key === " " ? "button, [type=checkbox]" : "[aria-label=Mix]");
    tabbed ||= key === "tab";
    if (!isForThePage(event) || !Object.hasOwn(actions, key) || isControls) return;
    event.preventDefault();
    if (!event.repeat || key !== " ") actions[key](event.shiftKey);
  };
  document.addEventListener("keydown", onKey, { signal });
}
