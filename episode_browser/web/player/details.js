/** Some fields of each step, fetched a window of steps at a time. */

import { anySignal } from "../shared/aborting.js";
import { fetchJson } from "../shared/request.js";

/** @typedef {{steps: {step: number, fields: import("./blocks.js").Block[][]}[], pictures: string[]}} Batch */

const WINDOW = 16;
const WINDOWS_AHEAD = 2;
const WINDOWS_KEPT = 4; // each way from the playhead

export class Details {
  /** @type {Map<number, {request: AbortController, batch?: Batch}>} */
  #windows = new Map();
  #fetch;
  #length;
  #onArrival;

  /**
   * @param {string} url Lacks only the steps.
   * @param {number} length
   * @param {import("../shared/notices.js").Notices} notices
   * @param {AbortSignal} closed
   * @param {() => void} onArrival
   */
  constructor(url, length, notices, closed, onArrival) {
    this.#length = length;
    this.#onArrival = onArrival;
    /** @type {(steps: number[], signal: AbortSignal) => Promise<Batch | undefined>} */
    this.#fetch = (steps, signal) => fetchJson(`${url}&steps=${steps}`, anySignal(closed, signal), notices);
  }

  /** @param {number} step Its fields are undefined until they have arrived. */
  at(step) {
    const here = Math.floor(step / WINDOW);
    for (const [index, { request }] of this.#windows) {
      if (Math.abs(index - here) <= WINDOWS_KEPT) continue;
      request.abort();
      this.#windows.delete(index);
    }
    for (let index = here; index <= here + WINDOWS_AHEAD && index * WINDOW < this.#length; index++) {
      if (!this.#windows.has(index)) this.#load(index);
      if (!this.#windows.get(index)?.batch) break; // one request at a time leaves the connections to the cameras
    }
    const batch = this.#windows.get(here)?.batch;
    const found = batch?.steps.find((details) => details.step === step);
    return batch && found && { fields: found.fields, pictures: batch.pictures };
  }

  /** @param {number} index */
  async #load(index) {
    /** @type {{request: AbortController, batch?: Batch}} */
    const window = { request: new AbortController() };
    this.#windows.set(index, window);
    const count = Math.min(WINDOW, this.#length - index * WINDOW);
    const steps = Array.from({ length: count }, (_, offset) => index * WINDOW + offset);
    window.batch = await this.#fetch(steps, window.request.signal);
    if (window.batch) this.#onArrival();
  }
}
