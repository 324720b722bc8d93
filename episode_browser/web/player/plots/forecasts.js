/** The policies' predictions of a curve, in the units in which the plot draws that curve. */

import { chunkOf, rowAt } from "../predictions.js";
import { thin } from "./thin.js";

/** @import { Chunks, Shown } from "../predictions.js" */
/** @import { Timed } from "../types.js" */
/** @import { Curve } from "./specs.js" */
/** @typedef {{steps: number[], values: number[]}} Run It has only the steps that are on the axis. NaN is a gap. */

const EARLIER_CHUNKS = 3;
const SAMPLED_VALUES = 5000; // The axis makes room for about so many, so that a long episode is drawn as fast.

/** It is for one policy and one curve, and for the range that was chosen when it was made. */
export class Forecast {
  #span;
  /** @type {Run | undefined} With a horizon of one, all the predictions make one curve. */
  whole;

  /**
   * @param {Timed} context
   * @param {Curve} curve
   * @param {Shown} policy
   * @param {number} width The plot's, in pixels.
   */
  constructor({ manifest, signals }, curve, policy, width) {
    this.policy = policy;
    this.curve = curve;
    this.#span = signals.span();
    const { chunks } = policy;
    if (chunks.horizon > 1) return;
    const stored = new Float64Array(manifest.length).fill(NaN);
    chunks.steps.forEach((step, row) => ([stored[step]] = this.#stored(row)));
    const values = curve.shapePrediction?.(stored, 0) ?? stored;
    const steps = thin(values, this.#span, Math.round(width));
    this.whole = { steps, values: steps.map((step) => values[step]) };
  }

  /** @param {number} row */
  #stored(row) {
    return chunkOf(this.policy.chunks, row, this.curve.series?.column ?? 0);
  }

  /**
   * @param {number} row It may be -1, for none.
   * @returns {Run}
   */
  chunk(row) {
    if (row < 0) return { steps: [], values: [] };
    const [asked, [first, last], stored] = [this.policy.chunks.steps[row], this.#span, this.#stored(row)];
    const values = this.curve.shapePrediction?.(stored, asked) ?? stored;
    const steps = [];
    for (let step = Math.max(asked, first); step <= last && step < asked + values.length; step++) steps.push(step);
    return { steps, values: steps.map((step) => values[step - asked]) };
  }

  /** Returns the values that it may come to draw, or if there are very many, those of the worst chunks and of evenly spaced ones. */
  sample() {
    if (this.whole) return this.whole.values.filter(Number.isFinite);
    const { chunks } = this.policy;
    const [first, last] = this.#span.map((step) => rowAt(chunks, step));
    const stride = Math.ceil(((last + 1 - first) * chunks.horizon) / SAMPLED_VALUES);
    const rows = chunks.worst.map((step) => rowAt(chunks, step));
    for (let row = first; row <= last; row += stride) rows.push(row);
    return rows.flatMap((row) => this.chunk(row).values).filter(Number.isFinite);
  }
}

/**
 * Returns the rows of a few chunks before this one. Those of successive steps would lie on top of each other, so it takes the
 * first in each part of a horizon. These also stay in place as the playhead moves.
 * @type {(chunks: Pick<Chunks, "steps" | "horizon">, row: number) => number[]}
 */
export function earlierRows(chunks, row) {
  const [rows, gap] = [/** @type {number[]} */ ([]), Math.ceil(chunks.horizon / (EARLIER_CHUNKS + 1))];
  for (let later = row; later > 0 && rows.length < EARLIER_CHUNKS;) {
    later = rowAt(chunks, gap * Math.floor(chunks.steps[later - 1] / gap) - 1) + 1;
    rows.push(later);
  }
  return rows;
}
