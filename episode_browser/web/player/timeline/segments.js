/** The lane of labelled segments: the review's, and those that the dataset has itself. */

import { button, el, fill, iconButton } from "../../shared/dom.js";
import { changeDetector } from "../../shared/store.js";
import { selectRange } from "../range.js";
import { AXIS_KEYS, placeOnAxis } from "./axis.js";
import { suggestedSegments } from "./suggestions.js";

/** @import { Segment } from "../../shared/review-types.js" */

/**
 * @param {import("../types.js").Context} context
 * @param {import("../review/actions.js").ReviewActions} review
 */
export function segmentsLane(context, review) {
  const { manifest, store } = context;
  const element = el("div", { class: "eb-segments", role: "list", "aria-label": "Segments" });
  /** @param {Omit<Segment, "id"> & {id?: string}} segment */
  function draw({ id, first, last, label }) {
    const own = id && !store.state.status?.cannotReview ? { id, first, last, label } : undefined;
    const about = `${label}, steps ${first}–${last}${id ? "" : ", from the dataset"}`;
    const choose = () => (own ? review.editSegment(own) : selectRange(context, first, last));
    const title = `${about}. Click to ${own ? "rename" : "select"} it.`;
    const name = button({ title, "aria-label": about }, choose, label);
    const remove = own && iconButton("close", `Remove the segment ${label}`, () => review.removeSegment(own));
    const item = el("div", { class: `eb-segment ${id ? "" : "eb-from-source"}`, role: "listitem" }, name, remove);
    return placeOnAxis(context, item, first, last);
  }
  const hasChanged = changeDetector();
  store.watch([...AXIS_KEYS, "status"], ({ range, axis, loaded, status }) => {
    const segments = [...manifest.segments, ...(status?.review.segments ?? [])];
    const { cannotReview, suggestions, review: stored } = status ?? {};
    if (!hasChanged(range, axis, loaded, segments, cannotReview, suggestions, stored?.trim)) return;
    const suggested = suggestedSegments(context, review, segments);
    const rows = inRows(segments.toSorted((one, other) => one.first - other.first));
    const lanes = rows.map((row) => el("div", "eb-lane", ...row.map(draw)));
    lanes[0].append(...suggested);
    fill(element, lanes);
  });
  return element;
}

/**
 * Segments that overlap go in different rows. Sharing just an end does not count.
 * @template {{first: number, last: number}} Stretch
 * @param {Stretch[]} ordered
 */
function inRows(ordered) {
  /** @type {Stretch[][]} */
  const rows = [[]];
  for (const each of ordered) {
    const row = rows.find((other) => (other.at(-1)?.last ?? -1) <= each.first);
    if (row) row.push(each);
    else rows.push([each]);
  }
  return rows;
}
