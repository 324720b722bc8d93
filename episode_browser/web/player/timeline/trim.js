/** The trim on the time axis: the steps that it leaves out are shaded, and its ends can be dragged. */

import { el } from "../../shared/dom.js";
import { AXIS_KEYS, placeOnAxis } from "./axis.js";
import { cutShades } from "./cuts.js";
import { endDragger, handle } from "./handles.js";

/** @import { Context } from "../types.js" */

/**
 * Returns the shades before and after the trim and over the cuts, for a parent that spans the axis.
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
  return [before, after, cutShades(context)];
}

/**
 * @param {Context} context
 * @param {import("../review/actions.js").ReviewActions} review
 * @param {HTMLElement} lanes
 */
export function trimHandles(context, review, lanes) {
  const { manifest, store } = context;
  const last = manifest.length - 1;
  const dragEnd = endDragger(context, lanes, () => store.set({ trim: store.state.status?.review.trim ?? null }));

  /** @param {number} end */
  function drag(end) {
    const save = review.trimmer(end ? "end" : "start");
    dragEnd(store.state.trim ?? [0, last], end, { fewestSteps: 2, show: (trim) => store.set({ trim }), save });
  }

  return [0, 1].map((end) => {
    const element = handle("trim", end, () => drag(end));
    store.watch([...AXIS_KEYS, "trim", "status"], ({ trim, status }) => {
      placeOnAxis(context, element, (trim ?? [0, last])[end]).hidden ||=
        !status || Boolean(status.cannotReview) || last < 2;
    });
    return element;
  });
}
