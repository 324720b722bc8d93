/** Each step's texts and extras, fetched a window of steps at a time. */

import { persistently } from "./request.js";

/** @typedef {{step: number, texts: string[], extras: string[]}} StepDetails */

const WINDOW = 32;
const WINDOWS_AHEAD = 2;
const WINDOWS_KEPT = 3; // each way from the playhead

export class Details {
  /** @type {Map<number, {request: AbortController, steps?: StepDetails[]}>} */
  #windows = new Map();
  /** @type {(() => void)[]} */
  #listeners = [];
  #manifest;
  #notices;
  #closed;

  /**
   * @param {import("./types.js").Manifest} manifest
   * @param {import("./notices.js").Notices} notices
   * @param {AbortSignal} closed
   */
  constructor(manifest, notices, closed) {
    this.#manifest = manifest;
    this.#notices = notices;
    this.#closed = closed;
  }

  /** @param {() => void} listener */
  onArrival(listener) {
    this.#listeners.push(listener);
  }

  /**
   * Undefined until they have arrived.
   * @param {number} step
   */
  at(step) {
    const here = Math.floor(step / WINDOW);
    for (const [index, { request }] of this.#windows) {
      if (Math.abs(index - here) <= WINDOWS_KEPT) continue;
      request.abort();
      this.#windows.delete(index);
    }
    for (let index = here; index <= here + WINDOWS_AHEAD && index * WINDOW < this.#manifest.length; index++) {
      if (!this.#windows.has(index)) this.#load(index);
      if (!this.#windows.get(index)?.steps) break; // one request at a time leaves the connections to the cameras
    }
    return this.#windows.get(here)?.steps?.find((details) => details.step === step);
  }

  /** @param {number} index */
  async #load(index) {
    /** @type {{request: AbortController, steps?: StepDetails[]}} */
    const window = { request: new AbortController() };
    this.#windows.set(index, window);
    const count = Math.min(WINDOW, this.#manifest.length - index * WINDOW);
    const steps = Array.from({ length: count }, (_, offset) => index * WINDOW + offset);
    const signal = AbortSignal.any([this.#closed, window.request.signal]);
    const url = `${this.#manifest.urls.episode}/details?steps=${steps}`;
    window.steps = await persistently(url, signal, (response) => response.json(), this.#notices);
    if (window.steps) for (const listener of this.#listeners) listener();
  }
}
