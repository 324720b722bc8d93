/** The cuts on the time axis. Each has ends that can be dragged, and a button that puts its steps back. */

import { el, fill, icon, onceButton } from "../../shared/dom.js";
import { changeDetector } from "../../shared/store.js";
import { AXIS_KEYS, placeOnAxis } from "./axis.js";
import { endDragger, handle } from "./handles.js";

/** @import { Context, Span } from "../types.js" */

/**
 * Returns a shade over each cut, for a parent that spans the axis.
 * @param {Context} context
 */
export function cutShades(context) {
  const element = el("div");
  context.store.watch([...AXIS_KEYS, "cuts"], ({ cuts }) => {
    const shades = cuts.map(([first, last]) => placeOnAxis(context, el("div", "eb-shade eb-cut-shade"), first, last));
    fill(element, shades);
  });
  return element;
}

/**
 * @param {Context} context
 * @param {import("../review/actions.js").ReviewActions} review
 * @param {HTMLElement} lanes
 */
export function cutHandles(context, review, lanes) {
  const { store } = context;
  const element = el("div", { role: "group", "aria-label": "Cuts" });
  const dragEnd = endDragger(context, lanes, () => store.set({ cuts: store.state.status?.review.cuts ?? [] }));

  /** @type {(cut: Span, end: number) => void} */
  function drag(before, end) {
    const others = store.state.cuts.filter(([first]) => first !== before[0]);
    dragEnd(before, end, {
      fewestSteps: 1,
      show: (cut) => store.set({ cuts: [...others, cut] }),
      save: (cut) => review.moveCut(before, cut),
    });
  }

  /** @param {Span} cut */
  function controls(cut) {
    const label = `Remove the cut of steps ${cut.join("–")}`;
    const attributes = { class: "eb-icon-button", "aria-label": label, title: `${label} (Shift+C)` };
    const remove = onceButton(attributes, () => review.putBack(cut), icon("close"));
    const ends = [0, 1].map((end) =>
      placeOnAxis(
        context,
        handle("cut", end, () => drag(cut, end)),
        cut[end],
      ),
    );
    return el("div", "eb-cut-controls", placeOnAxis(context, el("div", "eb-cut-top", remove), ...cut), ...ends);
  }

  // The status comes every few seconds, and must not replace a button that is being pressed.
  const hasChanged = changeDetector();
  store.watch([...AXIS_KEYS, "cuts", "status"], ({ range, axis, loaded, cuts, status }) => {
    const editable = status?.cannotReview ? [] : cuts;
    if (hasChanged(range, axis, loaded, editable)) fill(element, editable.map(controls));
  });
  return element;
}
