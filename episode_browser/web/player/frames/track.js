/** One camera's frames in the browser: many as files, and the next few decoded. */

import { fetchWithRetries } from "../../shared/request.js";
import { readRecords } from "./records.js";

/**
 * @typedef {import("./records.js").FrameRecord} FrameRecord
 * @typedef {{bitmap?: ImageBitmap, failure?: string, isStale?: boolean}} Frame Ready to paint; if stale, only until
 * a better one is.
 * @typedef {object} Plan
 * @property {number[]} fetch Steps to hold, most urgent first.
 * @property {number[]} decode Steps to have ready for painting.
 * @property {number} budget In bytes.
 */

const BATCH = 32;
const SMALL_BATCH = 24;
const SOON_ENOUGH = 4; // frames to wait through before asking for the urgent one afresh
const PATIENCE_MS = 1000;
const RETRY_MS = 4000;

export class Track {
  /** @type {Map<number, FrameRecord>} */
  #records = new Map();
  /** @type {Map<number, Frame | undefined>} */
  #frames = new Map();
  /** @type {{control: AbortController, pending: number[], answered: boolean, started: number} | undefined} */
  #request;
  /** @type {Plan} */
  #plan = { fetch: [], decode: [], budget: 0 };
  #bytes = 0;
  /** In device pixels. Nothing is fetched until it is known. */
  #height = 0;
  #restingUntil = 0;
  #url;
  #notices;
  #onChange;

  /**
   * @param {string} url Lacks only the steps, so it ends in `?` or `&`.
   * @param {import("../../shared/notices.js").Notices} notices
   * @param {() => void} onChange Called when a frame has become ready.
   */
  constructor(url, notices, onChange) {
    this.#url = url;
    this.#notices = notices;
    this.#onChange = onChange;
  }

  /** @param {number} step */
  holds(step) {
    return this.#records.has(step);
  }

  /** @param {number} step */
  frame(step) {
    return this.#frames.get(step);
  }

  /**
   * Frames that are held already serve a smaller picture, but not a larger one.
   * @param {number} height
   */
  resize(height) {
    if (height === this.#height) return;
    if (height > this.#height) {
      this.#request?.control.abort();
      this.#request = undefined;
      for (const step of [...this.#records.keys()]) this.#forget(step);
    }
    this.#height = height;
    this.#work();
  }

  /** @param {number} step */
  #forget(step) {
    this.#bytes -= this.#records.get(step)?.picture?.size ?? 0;
    this.#records.delete(step);
    const frame = this.#frames.get(step);
    if (frame) frame.isStale = true;
    else this.#frames.delete(step);
  }

  /** @param {Plan} plan An empty one frees everything. */
  follow(plan) {
    this.#plan = plan;
    for (const [step, frame] of this.#frames) {
      if (plan.decode.includes(step)) continue;
      frame?.bitmap?.close();
      this.#frames.delete(step);
    }
    this.#work();
  }

  #work() {
    for (const step of this.#plan.decode)
      if (!this.#frames.has(step) || this.#frames.get(step)?.isStale) this.#decode(step);
    const wanted = this.#affordable();
    this.#evict(wanted);
    const request = this.#request;
    if (request && this.#isInTheWay(request, wanted[0])) {
      request.control.abort();
      this.#request = undefined;
    }
    if (!this.#request && this.#height && performance.now() >= this.#restingUntil) this.#fetch(this.#nextBatch(wanted));
  }

  /** The plan's steps as far as the budget reaches, and always those to be painted next. */
  #affordable() {
    const { fetch, decode, budget } = this.#plan;
    const typical = this.#bytes / (this.#records.size || 1) || 1;
    let room = 0.9 * budget;
    const beyond = fetch.findIndex((step) => {
      room -= this.#records.get(step)?.picture?.size ?? typical;
      return room < 0;
    });
    return beyond < 0 ? fetch : fetch.slice(0, Math.max(beyond, decode.length));
  }

  /** @param {number[]} wanted */
  #evict(wanted) {
    if (this.#bytes <= this.#plan.budget) return;
    const kept = new Set(wanted);
    const distance = (/** @type {number} */ step) => Math.abs(step - (wanted[0] ?? 0));
    const spare = [...this.#records.keys()].filter((step) => !kept.has(step));
    for (const step of spare.sort((a, b) => distance(b) - distance(a))) {
      if (this.#bytes <= 0.95 * this.#plan.budget) break;
      this.#forget(step);
    }
  }

  /**
   * A request that has not answered yet is left alone for a while, or a quick drag would never show anything.
   * @param {{pending: number[], answered: boolean, started: number}} request
   * @param {number | undefined} urgent
   */
  #isInTheWay({ pending, answered, started }, urgent) {
    if (urgent === undefined) return true;
    if (this.holds(urgent) || pending.slice(0, SOON_ENOUGH).includes(urgent)) return false;
    return answered || performance.now() - started > PATIENCE_MS;
  }

  /**
   * The most urgent run of missing steps, ascending, because video decodes forwards.
   * @param {number[]} wanted
   */
  #nextBatch(wanted) {
    const missing = wanted.filter((step) => !this.holds(step)).slice(0, BATCH);
    // As the playhead moves, one step at a time comes into reach; they wait for each other while there is time.
    if (missing.length < SMALL_BATCH && wanted.indexOf(missing[0]) > BATCH) return [];
    const direction = Math.sign(missing[1] - missing[0]);
    const turn = missing.findIndex((step, index) => index > 0 && Math.sign(step - missing[index - 1]) !== direction);
    if (direction < 0 && missing[0] === wanted[0]) return [missing[0]];
    return (turn < 0 ? missing : missing.slice(0, turn)).sort((a, b) => a - b);
  }

  /** @param {number[]} steps */
  async #fetch(steps) {
    if (!steps.length) return;
    const request = { control: new AbortController(), pending: steps, answered: false, started: performance.now() };
    this.#request = request;
    /** @param {FrameRecord} record */
    const receive = (record) => {
      if (request.control.signal.aborted) return;
      request.answered = true;
      request.pending = request.pending.filter((step) => step !== record.step);
      if (!this.holds(record.step)) this.#bytes += record.picture?.size ?? 0;
      this.#records.set(record.step, record);
      if (record.isTemporary) this.#retryLater(record.step);
      this.#work();
    };
    /** @param {Response} response */
    const read = (response) => readRecords(/** @type {ReadableStream<Uint8Array>} */ (response.body), receive);
    const url = `${this.#url}height=${this.#height}&steps=${steps}`;
    await fetchWithRetries(url, request.control.signal, read, this.#notices);
    if (this.#request !== request) return;
    this.#request = undefined;
    this.#work();
  }

  /** @param {number} step A step that the dataset's server failed to deliver. */
  #retryLater(step) {
    this.#restingUntil = performance.now() + RETRY_MS;
    setTimeout(() => {
      this.#restingUntil = 0;
      this.#forget(step);
      this.#work();
    }, RETRY_MS);
  }

  /** @param {number} step */
  async #decode(step) {
    const record = this.#records.get(step);
    if (!record) return;
    const before = this.#frames.get(step);
    if (before) before.isStale = false;
    this.#frames.set(step, before);
    /** @type {Frame} */
    const frame = await (record.picture
      ? createImageBitmap(record.picture, { colorSpaceConversion: "none" }).then(
          (bitmap) => ({ bitmap }),
          () => ({ failure: `The image of step ${step} is damaged and cannot be decoded.` }),
        )
      : { failure: record.failure });
    if (!this.#frames.has(step) || this.#frames.get(step) !== before || this.#records.get(step) !== record) {
      frame.bitmap?.close();
      return;
    }
    before?.bitmap?.close();
    this.#frames.set(step, frame);
    this.#onChange();
  }
}
