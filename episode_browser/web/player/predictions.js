/** What each policy predicted in this episode. ../../player/predictions.py gives the format. */

import { fetchWithRetries } from "../shared/request.js";

/**
 * @typedef {object} ChunksSpec
 * @property {string} signal The action that is predicted.
 * @property {number[]} columns Its column for each predicted dimension.
 * @property {number} horizon
 * @property {number[]} steps Those at which the policy was asked. Each has a row in the values and the errors.
 * @property {(number | null)[]} errors
 * @property {(number | null)[]} repeating The errors of repeating the last action.
 * @property {number[]} worst Steps, the worst first.
 * @property {boolean} isChoice
 * @property {string | null} warning
 *
 * @typedef {ChunksSpec & {values: Float32Array}} Chunks The values are rows × horizon × dimensions.
 * @typedef {{name: string, problem: string | null, chunks: Chunks | null}} Policy
 * @typedef {{name: string, colour: number, chunks: Chunks}} Shown A policy that has chunks, and is not hidden.
 */

/** These are places in the palette. The first two there are the state's and the action's. */
const POLICY_COLOURS = [2, 3, 6, 4, 5, 7];

/** @type {(manifest: Pick<import("./types.js").Manifest, "policies" | "policyRanks">, name: string) => number} */
export function colourOfPolicy({ policies, policyRanks }, name) {
  const place = policies.indexOf(name);
  return POLICY_COLOURS[(policyRanks?.[place] ?? place) % POLICY_COLOURS.length];
}

/**
 * Returns the row of the latest chunk that was asked for at or before the step, or -1 if there is none.
 * @type {(chunks: Pick<Chunks, "steps">, step: number) => number}
 */
export function rowAt({ steps }, step) {
  let [low, high] = [-1, steps.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (steps[middle] <= step) low = middle;
    else high = middle;
  }
  return low;
}

/**
 * Returns the same row as `rowAt`, but -1 if that chunk has run out before the step.
 * @type {(chunks: Chunks, step: number) => number}
 */
export function rowInForce(chunks, step) {
  const row = rowAt(chunks, step);
  return step < chunks.steps[row] + chunks.horizon ? row : -1;
}

/**
 * Returns one chunk's values for a column of the action, starting at the step at which it was asked for.
 * @type {(chunks: Chunks, row: number, column: number) => Float64Array}
 */
export function chunkOf({ values, columns, horizon }, row, column) {
  const start = row * horizon * columns.length + columns.indexOf(column);
  return new Float64Array(horizon).map((_, ahead) => values[start + ahead * columns.length]);
}

/** @type {(buffer: ArrayBuffer) => Policy[]} */
function unpacked(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  /** @type {Policy[]} */
  const policies = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
  let offset = 4 + length;
  for (const { chunks } of policies) {
    if (!chunks) continue;
    chunks.values = new Float32Array(buffer, offset, chunks.steps.length * chunks.horizon * chunks.columns.length);
    offset += chunks.values.byteLength;
  }
  return policies;
}

export class Predictions {
  /** @type {Policy[]} It is empty until they have arrived. */
  policies = [];
  #manifest;
  #store;

  /** @param {Pick<import("./types.js").Context, "manifest" | "store" | "notices" | "playhead" | "closed">} context */
  constructor({ manifest, store, notices, playhead, closed }) {
    this.#manifest = manifest;
    this.#store = store;
    const load = async () => {
      await playhead.whenShown();
      const url = `${manifest.urls.episode}/predictions`;
      const buffer = await fetchWithRetries(url, closed, (response) => response.arrayBuffer(), notices);
      if (!buffer) return;
      this.policies = unpacked(buffer);
      store.set({ hasPredictions: true });
    };
    this.arrived = manifest.policies.length && manifest.length ? load() : Promise.resolve();
  }

  /** @returns {Shown[]} */
  shown() {
    return this.policies.flatMap(({ name, chunks }) =>
      chunks && this.#store.state.policies.includes(name)
        ? [{ name, chunks, colour: colourOfPolicy(this.#manifest, name) }]
        : [],
    );
  }
}
