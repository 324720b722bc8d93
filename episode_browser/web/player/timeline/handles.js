/** The handles by which the ends of a trim or a cut are dragged along the time axis. */

import { el } from "../../shared/dom.js";
import { stepAtFraction } from "./axis.js";
import { whileDragging } from "./controls.js";

/** @import { Context, Span } from "../types.js" */
/** @typedef {{fewestSteps: number, show: (span: Span) => void, save: (span: Span) => Promise<boolean>}} Drag */

/** @type {(kind: "trim" | "cut", end: number, onGrab: () => void) => HTMLElement} `end` is 0 or 1. */
export function handle(kind, end, onGrab) {
  const name = end ? "end" : "start";
  const label = `${kind === "trim" ? "Trim" : "Cut"} ${name}`;
  const element = el("div", { class: `eb-handle eb-handle-${name}`, role: "separator", "aria-label": label });
  element.title = `Drag to move the ${name} of the ${kind}`;
  element.addEventListener("pointerdown", ({ button }) => button || onGrab());
  return element;
}

/**
 * Returns the function that begins a drag.
 * @param {Context} context
 * @param {HTMLElement} lanes
 * @param {() => void} showStored It is called with each status, except during a drag, and after one that is not saved.
 * @returns {(before: Span, end: number, drag: Drag) => void}
 */
export function endDragger(context, lanes, showStored) {
  let isDragging = false;
  context.store.watch(["status"], () => isDragging || showStored());
  return (before, end, { fewestSteps, show, save }) => {
    let span = before;
    /** @param {PointerEvent} event */
    const move = ({ clientX }) => {
      const { left, width } = lanes.getBoundingClientRect();
      const [step, apart] = [stepAtFraction(context, (clientX - left) / width), fewestSteps - 1];
      span = end ? [before[0], Math.max(step, before[0] + apart)] : [Math.min(step, before[1] - apart), before[1]];
      show(span);
      context.playhead.seek(span[end]);
    };
    isDragging = true;
    context.clock.pause();
    whileDragging(context, move, async ({ type }) => {
      const isSaved = type === "pointerup" && span[end] !== before[end] && (await save(span));
      isDragging = false;
      if (!isSaved) showStored();
    });
  };
}
