/** What the insights suggest, on the time axis: idle ends to trim, and segments between the gripper's moves. */

import { el, fill, icon, onceButton } from "../../shared/dom.js";
import { withMargin } from "../../shared/margin.js";
import { changeDetector } from "../../shared/store.js";
import { AXIS_KEYS, placeOnAxis } from "./axis.js";

/** @import { Context, EpisodeStatus, Span } from "../types.js" */

/**
 * The idle stretches that accepting the suggestion would still shorten.
 * @type {(status: EpisodeStatus | null, length: number) => Span[]}
 */
function idleEnds(status, length) {
  const trim = status?.suggestions.trim;
  if (!status || !trim) return [];
  const [from, to] = status.review.trim ?? [0, length - 1];
  const [first, last] = withMargin(trim, length);
  /** @type {(Span | false)[]} */
  const ends = [first > from && first < to && [from, trim[0]], last < to && last > from && [trim[1], to]];
  return ends.filter((end) => end !== false);
}

/**
 * @param {Context} context
 * @param {import("../review/actions.js").ReviewActions} review
 */
export function idleShades(context, review) {
  const element = el("div");
  const hasChanged = changeDetector();
  context.store.watch([...AXIS_KEYS, "status"], ({ range, axis, loaded, status }) => {
    const ends = idleEnds(status, context.manifest.length);
    if (!hasChanged(range, axis, loaded, ends, status?.cannotReview)) return;
    const shades = ends.map(([first, last]) => {
      const about = `Idle, steps ${first}–${last}`;
      const title = `${about}. Click to trim the idle ends (A).`;
      const attributes = { class: "eb-chip", title, "aria-label": `${about}: trim` };
      const accept = !status?.cannotReview && onceButton(attributes, () => review.acceptTrim(), icon("trim"), "Idle");
      return placeOnAxis(context, el("div", "eb-idle", accept), first, last);
    });
    fill(element, shades);
  });
  return element;
}

/**
 * Returns buttons for the suggested segments that overlap no existing one.
 * @param {Context} context
 * @param {import("../review/actions.js").ReviewActions} review
 * @param {{first: number, last: number}[]} taken
 */
export function suggestedSegments(context, review, taken) {
  const { status } = context.store.state;
  const [from, to] = status?.review.trim ?? [0, context.manifest.length - 1];
  return (status?.cannotReview ? [] : (status?.suggestions.segments ?? []))
    .map((each) => ({ ...each, first: Math.max(each.first, from), last: Math.min(each.last, to) }))
    .filter(({ first, last }) => first < last && !taken.some((other) => other.first < last && first < other.last))
    .map(({ first, last, label }) => {
      const about = `Suggested: ${label}, steps ${first}–${last}`;
      const title = `${about}, from the gripper's moves. Click to add it.`;
      const add = () => review.addSegment([first, last], label);
      const element = onceButton({ class: "eb-suggested", title, "aria-label": about }, add, label);
      return placeOnAxis(context, element, first, last);
    });
}
