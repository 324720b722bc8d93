/** The parts of a row that offers a change to one episode: the frames and steps that go and stay, and its cautions. */

import { cutBar, spansText, stepsIn } from "./cut-bar.js";
import { el } from "./dom.js";
import { counted } from "./format.js";
import { severityIcon } from "./severity.js";
import { Thumbnail } from "./thumbnail.js";

/** @import { LinkTo } from "./evidence.js" */
/** @import { ChangeRow } from "./review-types.js" */

const MOST_FRAMES = 4;

/** @param {ChangeRow} row */
export const isHarmless = ({ cautions }) => !cautions.length;

/**
 * Sets the box that stands for all these rows. It never ticks one with a caution, so it is full without those.
 * @type {(box: HTMLInputElement, rows: ChangeRow[], ticked: Set<ChangeRow>) => void}
 */
export function showTickOfAll(box, rows, ticked) {
  const isAnyTicked = rows.some((row) => ticked.has(row));
  box.checked = isAnyTicked && rows.filter(isHarmless).every((row) => ticked.has(row));
  box.indeterminate = isAnyTicked && !box.checked;
}

/** @param {ChangeRow} row */
export const cautionLines = ({ cautions }) =>
  cautions.map((text) => el("p", "eb-caution", severityIcon("warning"), " ", el("b", {}, text)));

/** @param {ChangeRow} row */
export function effectLines(row) {
  const { grasps, length } = row;
  const held = grasps.length > 0 && `${grasps.length > 1 ? "Grasps" : "Grasp"} at ${spansText(grasps)}.`;
  return [
    el("p", {}, effectText(row), " ", held && el("span", "eb-held-key", held)),
    length > 0 && cutBar(row, grasps),
  ];
}

/** @param {ChangeRow} row */
export function effectText({ kept, removed }) {
  const [count, all] = [stepsIn(removed), counted(stepsIn([...kept, ...removed]), "step")];
  if (!kept.length) return count ? `Removes all ${all}.` : "Removes the episode.";
  if (!count) return `Keeps all ${all}.`;
  const which = `${count > 1 ? "steps" : "step"} ${spansText(removed)}`;
  return `Removes ${count.toLocaleString("en")} of ${all} (${which}), keeps ${spansText(kept)}.`;
}

/**
 * Returns the longest stretch that goes, together with any others from which no kept step divides it.
 * @param {ChangeRow} row
 */
export function longestRemoved({ kept, removed }) {
  const [[start]] = removed.toSorted((one, other) => stepsIn([other]) - stepsIn([one]));
  const before = kept.findLast(([, last]) => last < start)?.[1];
  const after = kept.find(([first]) => first > start)?.[0];
  const steps = removed.flat().filter((step) => step > (before ?? -1) && step < (after ?? Infinity));
  return { before, first: steps[0], last: steps[steps.length - 1], after };
}

/**
 * Returns both sides of the longest stretch that goes, or else the row's own step. The two ends fill the room left.
 * @param {ChangeRow} row
 */
function stepsShown(row) {
  const all = [...row.kept, ...row.removed].flat();
  const [start, end] = [Math.min(...all), Math.max(...all)];
  const isBetween = row.step !== null && row.step > start && row.step < end;
  const middle = isBetween ? row.step : Math.floor((start + end) / 2);
  const wanted = row.kept.length && row.removed.length ? Object.values(longestRemoved(row)) : [middle];
  const steps = new Set([...wanted, start, end].filter((step) => typeof step === "number"));
  return [...steps].slice(0, MOST_FRAMES).sort((one, other) => one - other);
}

/**
 * @param {ChangeRow} row
 * @param {(step: number) => string} pictureAt It gives the address of a frame.
 * @param {LinkTo} [linkTo]
 */
export function changeFrames(row, pictureAt, linkTo) {
  const { id, length, kept, removed } = row;
  /** @param {number} step */
  function frame(step) {
    const still = new Thumbnail();
    still.show(pictureAt(step));
    const stays = kept.some(([first, last]) => first <= step && step <= last);
    const caption = removed.length ? `${step} ${stays ? "stays" : "goes"}` : `step ${step}`;
    const attributes = { class: stays ? "" : "eb-goes", "aria-label": `Episode ${id}, ${caption}` };
    return el("figure", attributes, linkTo?.(id, step, still.element) ?? still.element, el("figcaption", {}, caption));
  }
  return length > 0 && el("div", "eb-fix-frames", ...stepsShown(row).map(frame));
}
