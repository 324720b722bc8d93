/** One camera's frames, decoded here from its stored video. After any failure, the server's pictures take over. */

import { afterPaint } from "../../shared/dom.js";
import { configOf, Decoding } from "./decoding.js";
import { takeFirstFrame } from "./first-frames.js";
import { Stretches } from "./stretches.js";
import { Track } from "./track.js";

/** @import { Frame, Plan } from "./track.js" */

const FETCHED = 64; // of the plan's steps
const MAX_KEPT = 47; // decoded frames: the plan's nearest, which while paused include fifteen behind
const KEPT_BEHIND = 15;

/** @param {import("../types.js").CameraSpec} camera */
export const canDecode = ({ video }) => Boolean(video) && typeof VideoDecoder === "function";

export class VideoTrack {
  /** @type {Map<number, Frame | undefined>} Undefined while it becomes a bitmap. */
  #frames = new Map();
  /** @type {Plan} */
  #plan = { fetch: [], decode: [], budget: 0 };
  /** @type {Set<number>} */
  #kept = new Set();
  /** @type {Track | undefined} */
  #pictures;
  #height = 0;
  /** True while a prepared first frame is being decoded or painted, which fetching and decoding others would delay. */
  #isHeldBack = false;
  #frameBytes;
  #stretches;
  #decoding;
  #onChange;
  #fallBack;

  /**
   * @param {import("../types.js").CameraSpec} camera
   * @param {string} url
   * @param {import("../../shared/notices.js").Notices} notices
   * @param {() => void} onChange Called when a frame has become ready.
   */
  constructor(camera, url, notices, onChange) {
    this.#onChange = onChange;
    this.#frameBytes = 4 * camera.width * camera.height;
    this.#fallBack = () => {
      if (this.#pictures) return;
      const plan = this.#plan;
      this.follow({ fetch: [], decode: [], budget: 0 });
      this.#pictures = new Track(url, notices, onChange);
      this.#pictures.resize(this.#height);
      this.follow(plan);
    };
    this.#stretches = new Stretches(url, notices, (hasCome) => (hasCome ? this.follow(this.#plan) : this.#fallBack()));
    const { stretch, bitmap, coming } = takeFirstFrame(url);
    if (stretch) this.#stretches.add(stretch);
    if (coming) this.#adoptFirst(coming, bitmap);
    const events = { onProgress: () => this.#work(), onError: this.#fallBack };
    this.#decoding = new Decoding(configOf(camera), { ...events, onFrame: (step, frame) => this.#keep(step, frame) });
  }

  /** @type {(coming: Promise<ImageBitmap | undefined>, ready?: ImageBitmap) => Promise<void>} */
  async #adoptFirst(coming, ready) {
    this.#frames.set(0, ready && { bitmap: ready });
    this.#isHeldBack = true;
    if (!ready) {
      const bitmap = await coming;
      if (bitmap) this.#hold(0, bitmap);
      else if (!this.#frames.get(0)) this.#frames.delete(0);
    }
    afterPaint(() => {
      this.#isHeldBack = false;
      this.follow(this.#plan);
    });
  }

  /** @param {number} step */
  holds(step) {
    return this.#pictures ? this.#pictures.holds(step) : Boolean(this.#stretches.around(step));
  }

  /** @param {number} step */
  frame(step) {
    return this.#pictures ? this.#pictures.frame(step) : this.#frames.get(step);
  }

  /** @param {number} height */
  resize(height) {
    this.#height = height;
    this.#pictures?.resize(height);
  }

  /** @param {Plan} plan An empty one frees the decoder and the frames. */
  follow(plan) {
    this.#plan = plan;
    if (this.#pictures) return this.#pictures.follow(plan);
    const [aim, near] = [plan.fetch[0], plan.fetch.slice(0, MAX_KEPT)];
    const behind = Math.min(Math.floor(plan.budget / 2 / this.#frameBytes), KEPT_BEHIND);
    // What comes out early must be kept, since a decoder cannot give it again.
    this.#kept = new Set([...plan.decode, ...near.filter((step, at) => step >= aim - behind || at < 2 * KEPT_BEHIND)]);
    for (const [step, frame] of this.#frames) {
      if (this.#kept.has(step)) continue;
      frame?.bitmap?.close();
      this.#frames.delete(step);
    }
    this.#stretches.follow(plan.fetch.slice(0, this.#isHeldBack ? 1 : FETCHED), plan.budget / 4);
    if (plan.decode.length) this.#work();
    else this.#decoding.close();
  }

  #work() {
    if (this.#pictures) return;
    const missing = this.#plan.decode.flatMap((step) => {
      const stretch = this.#stretches.around(step);
      return stretch && !this.#frames.has(step) ? [{ step, stretch }] : [];
    });
    const isUrgent = missing[0]?.step === this.#plan.decode[0];
    if (this.#isHeldBack && !isUrgent) return;
    const next =
      (!isUrgent && missing.find(({ step, stretch }) => this.#decoding.leadsTo(step, stretch))) || missing[0];
    try {
      if (next) this.#decoding.advanceTo(next.step, next.stretch, this.#stretches.around(next.stretch.last + 1));
      else this.#decoding.rest();
    } catch {
      this.#fallBack();
    }
  }

  /** @type {(step: number, frame: VideoFrame) => Promise<void>} */
  async #keep(step, frame) {
    if (!this.#kept.has(step) || this.#frames.has(step)) {
      frame.close();
      return this.#work();
    }
    this.#frames.set(step, undefined);
    const converting = createImageBitmap(frame).catch(this.#fallBack);
    this.#work();
    const bitmap = await converting;
    frame.close();
    if (bitmap) this.#hold(step, bitmap);
  }

  /** @type {(step: number, bitmap: ImageBitmap) => void} */
  #hold(step, bitmap) {
    if (!this.#frames.has(step) || this.#frames.get(step)) return bitmap.close();
    this.#frames.set(step, { bitmap });
    this.#onChange();
  }
}
