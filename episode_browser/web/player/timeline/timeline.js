/** The lanes on the time axis, each with its controls at the left. */

import { el } from "../../shared/dom.js";
import { marksCaption } from "../reasons.js";
import { AXIS_KEYS, placeOnAxis, stepAtFraction } from "./axis.js";
import { cutHandles } from "./cuts.js";
import { errorsRow } from "./errors.js";
import { filmStrip } from "./film-strip.js";
import { marksLane } from "./marks.js";
import { rewardMarks } from "./rewards.js";
import { segmentsLane } from "./segments.js";
import { idleShades } from "./suggestions.js";
import { editControls, playControls, rangeControls, rateMenu, scrubber, whileDragging } from "./controls.js";
import { trimHandles, trimShades } from "./trim.js";

/** @import { Context } from "../types.js" */

/**
 * @param {Context} context
 * @param {import("../review/actions.js").ReviewActions} review
 */
export function timeline(context, review) {
  const { manifest, store } = context;
  const cursor = el("div", "eb-lanes-cursor");
  store.watch([...AXIS_KEYS, "step"], ({ step }) => placeOnAxis(context, cursor, step));
  const marks = marksLane(context);
  const lanes = el("div", "eb-lanes", filmStrip(context), segmentsLane(context, review), marks.element);
  lanes.append(idleShades(context, review), rewardMarks(context), ...trimShades(context));
  lanes.append(cursor, cutHandles(context, review, lanes), ...trimHandles(context, review, lanes));
  seekOnDrag(context, lanes);
  const gutter = el("div", "eb-gutter", rangeControls(context), editControls(context, review), marksCaption(context));
  const extras =
    (!manifest.fps || manifest.scanFor) &&
    el("div", "eb-timeline-extras", !manifest.fps && rateMenu(context), marks.progress);
  const errors = manifest.policies.length ? errorsRow(context) : undefined;
  if (errors) seekOnDrag(context, errors.lane);
  return el(
    "div",
    "eb-time",
    playControls(context),
    scrubber(context),
    gutter,
    lanes,
    ...(errors?.cells ?? []),
    extras,
  );
}

/**
 * @param {Context} context
 * @param {HTMLElement} lanes
 */
function seekOnDrag(context, lanes) {
  /** @param {PointerEvent} event */
  const seek = ({ clientX }) => {
    const { left, width } = lanes.getBoundingClientRect();
    context.playhead.seek(stepAtFraction(context, (clientX - left) / width));
  };
  lanes.addEventListener("pointerdown", (down) => {
    if (down.button || (down.target instanceof Element && down.target.closest("button, .eb-handle"))) return;
    whileDragging(context, seek);
    seek(down);
  });
}
