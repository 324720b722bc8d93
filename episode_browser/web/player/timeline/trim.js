/** The trim on the time axis: the steps that it leaves out are shaded, and its ends can be dragged. */

import { el } from "../../shared/dom.js";
import { AXIS_KEYS, placeOnAxis, stepAtFraction } from "./axis.js";
import { whileDragging } from "./controls.js";

/** @import { Context, Span } from "../types.js" */

/**
 * Returns the shades before and after the trim, for a parent that spans the axis.
 * @param {Context} context
 */
export function trimShades(context) {
  const [before, after] = [el("div", "eb-shade"), el("div", "eb-shade")];
  const last = context.manifest.length - 1;
  context.store.watch([...AXIS_KEYS, "trim"], ({ trim }) => {
    const [from, to] = trim ?? [0, last];
    placeOnAxis(context, before, 0, from).hidden ||= from === 0;
    placeOnAxis(context, after, to, last).hidden ||= to === last;
  });
  return [before, after];
}

/**
 * @param {Context} context
 * @param {import("../review/actions.js").ReviewActions} review
 * @param {HTMLElement} lanes
 */
export function trimHandles(context, review, lanes) {
  const { manifest, store, playhead, clock } = context;
  const last = manifest.length - 1;
  let isDragging = false;
  const showStored = () => isDragging || store.set({ trim: store.state.status?.review.trim ?? null });
  store.watch(["status"], showStored);

  /** @param {number} end */
  function drag(end) {
    /** @type {Span} */
    const before = store.state.trim ?? [0, last];
    const save = review.trimmer(end ? "end" : "start");
    /** @param {PointerEvent} event */
    const move = ({ clientX }) => {
      const { left, width } = lanes.getBoundingClientRect();
      const step = stepAtFraction(context, (clientX - left) / width);
      /** @type {Span} */
      const trim = end ? [before[0], Math.max(step, before[0] + 1)] : [Math.min(step, before[1] - 1), before[1]];
      store.set({ trim });
      playhead.seek(trim[end]);
    };
    isDragging = true;
    clock.pause();
    whileDragging(context, move, async ({ type }) => {
      const trim = store.state.trim ?? before;
      const isSaved = type === "pointerup" && trim[end] !== before[end] && (await save(trim));
      isDragging = false;
      if (!isSaved) showStored();
    });
  }

  return ["start", "end"].map((name, end) => {
    const handle = el("div", { class: `eb-handle eb-handle-${name}`, role: "separator", "aria-label": `Trim ${name}` });
    handle.title = `Drag to trim the ${name}`;
    handle.addEventListener("pointerdown", ({ button }) => button || drag(end));
    store.watch([...AXIS_KEYS, "trim", "status"], ({ trim, status }) => {
      placeOnAxis(context, handle, (trim ?? [0, last])[end]).hidden ||=
        !status || Boolean(status.cannotReview) || last < 2;
    });
    return handle;
  });
}
