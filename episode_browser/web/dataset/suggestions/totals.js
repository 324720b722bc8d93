/** Adds up what accepting some suggestions would remove. */

import { counted } from "../../shared/format.js";

/** @import { Row } from "./types.js" */

/**
 * Counts each step once, though several suggestions may remove it.
 * @param {Row[]} rows
 */
export function stepsRemovedBy(rows) {
  const spans = rows.flatMap(({ id, removed }) => removed.map(([first, last]) => ({ id, first, last })));
  spans.sort((one, other) => one.id - other.id || one.first - other.first);
  let [steps, episode, reached] = [0, -1, -1];
  for (const { id, first, last } of spans) {
    if (id !== episode) [episode, reached] = [id, -1];
    steps += Math.max(last - Math.max(first - 1, reached), 0);
    reached = Math.max(reached, last);
  }
  return steps;
}

/** @type {(steps: number, fps: number | null) => string} It is in steps if the dataset stores no rate. */
export function timeText(steps, fps) {
  if (!fps) return counted(steps, "step");
  const seconds = Math.round(steps / fps);
  if (seconds < 10) return `${(steps / fps).toFixed(1)} s`;
  if (seconds < 120) return `${seconds} s`;
  const [amount, large, small] = seconds < 3600 ? [seconds, "min", "s"] : [Math.round(seconds / 60), "h", "min"];
  return `${Math.floor(amount / 60).toLocaleString("en")} ${large}${amount % 60 ? ` ${amount % 60} ${small}` : ""}`;
}

/**
 * @param {Row[]} ticked
 * @param {Row[]} accepted What these remove is gone already.
 * @param {{fps: number | null, steps: number | null}} about
 */
export function outcomeText(ticked, accepted, { fps, steps: all }) {
  const dropped = new Set(ticked.filter(({ kept }) => !kept.length).map(({ id }) => id));
  const shortened = new Set(ticked.map(({ id }) => id).filter((id) => !dropped.has(id)));
  const changes = [
    dropped.size && `drops ${counted(dropped.size, "episode")}`,
    shortened.size && `shortens ${counted(shortened.size, "episode")}`,
  ].filter(Boolean);
  const steps = stepsRemovedBy([...accepted, ...ticked]) - stepsRemovedBy(accepted);
  const percent = all ? (100 * steps) / all : undefined;
  const share = percent === undefined ? "" : `, or ${percent < 1 ? "under 1" : Math.round(percent)}% of the dataset`;
  const least = ticked.some(({ length }) => !length) ? "at least " : "";
  return `This ${changes.join(" and ")}.${steps ? ` It removes ${least}${timeText(steps, fps)}${share}.` : ""}`;
}
