/** What a fix would do to one episode: the frames and steps that go and stay, and where its grasps lie. */

import { cutBar, removedSpans, spanText } from "./cut-bar.js";
import { el } from "./dom.js";
import { counted } from "./format.js";
import { severityIcon } from "./severity.js";
import { Thumbnail } from "./thumbnail.js";

/** @import { FixRow } from "./review-types.js" */

const GRASPS_NAMED = 4;

/** @type {(row: FixRow) => number} */
export const stepsRemoved = (row) => removedSpans(row).reduce((sum, [first, last]) => sum + last - first + 1, 0);

/**
 * @param {FixRow} row
 * @param {HTMLElement | false} box It chooses the episode.
 * @param {((step: number) => string) | false} pictureAt It gives the address of a frame.
 */
export function fixRow(row, box, pictureAt) {
  const { id, length, message, grasps, cautions } = row;
  const about = el(
    "div",
    {},
    el("label", {}, box, el("b", {}, `Episode ${id}`)),
    ...cautions.map((text) => el("p", "eb-caution", severityIcon("warning"), " ", el("b", {}, text))),
    el("p", {}, effectText(row), " ", !row.task && graspsText(grasps)),
    !row.task && length > 0 && cutBar(row, grasps),
    el("p", "eb-muted", message),
  );
  const frames = pictureAt && length > 0 ? stepsShown(row).map((step) => frame(row, step, pictureAt(step))) : [];
  return el("li", "eb-fix-row", about, frames.length > 0 && el("div", "eb-fix-frames", ...frames));
}

/** @param {FixRow} row */
function effectText(row) {
  const { before, after, task } = row;
  if (task) return `Its task becomes “${task}”.`;
  const [removed, all] = [stepsRemoved(row), counted(before[1] - before[0] + 1, "step")];
  if (!after) return removed ? `Removes all ${all}.` : "Removes the episode.";
  if (!removed) return `Keeps all ${all}.`;
  const spans = removedSpans(row).map(spanText).join(" and ");
  return `Removes ${removed.toLocaleString("en")} of ${all} (${removed > 1 ? "steps" : "step"} ${spans}), keeps ${spanText(after)}.`;
}

/** @param {number[][]} grasps */
function graspsText(grasps) {
  const named = grasps.slice(0, GRASPS_NAMED).map(spanText).join(", ") + (grasps.length > GRASPS_NAMED ? ", …" : "");
  return grasps.length > 0 && el("span", "eb-held-key", `${grasps.length > 1 ? "Grasps" : "Grasp"} at ${named}.`);
}

/**
 * Returns the two ends, and between them both sides of the cut, or else the finding's step.
 * @param {FixRow} row
 */
function stepsShown({ before: [first, last], after, step }) {
  const beside = [];
  if (after && after[0] > first) beside.push(after[0] - 1, after[0]);
  if (after && after[1] < last) beside.push(after[1], after[1] + 1);
  const isBetween = step !== null && step > first && step < last;
  if (!beside.length) beside.push(isBetween ? step : Math.floor((first + last) / 2));
  return [...new Set([first, ...beside, last])];
}

/** @type {(row: FixRow, step: number, url: string) => HTMLElement} */
function frame({ id, after, task }, step, url) {
  const still = new Thumbnail();
  still.show(url);
  const stays = after !== null && after[0] <= step && step <= after[1];
  const caption = task ? `step ${step}` : `${step} ${stays ? "stays" : "goes"}`;
  const attributes = { class: stays ? "" : "eb-goes", "aria-label": `Episode ${id}, ${caption}` };
  return el("figure", attributes, still.element, el("figcaption", {}, caption));
}
