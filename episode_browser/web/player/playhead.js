/**
 * Owns the step on view. `target` is what was asked for; `step` is what the whole page shows, and it moves only when every
 * camera can move with it or says that it is loading.
 */

import { playbackOrder, stepsWhilePaused, stepsWhilePlaying } from "./frames/order.js";
import { CAMERA_KEYS } from "./state.js";

/** @import { State } from "./types.js" */

const DECODED_AHEAD = 14; // enough to play on while a decoder is held up
const SEEK_GRACE_MS = 60; // lets a buffered frame decode without a blank in between
const DRAG_GRACE_MS = 400;
const FIRST_FRAME_GRACE_MS = 500;

export class Playhead {
  /** @type {(() => void)[]} */
  #painters = [];
  /** The step being fetched. During a drag it trails `target`, so that some picture always arrives. */
  #aim;
  #dragging = false;
  #deadline = 0;
  #store;
  #frames;

  /**
   * @param {import("../shared/store.js").Store<State>} store
   * @param {import("./types.js").Frames} frames
   * @param {AbortSignal} closed
   */
  constructor(store, frames, closed) {
    this.#store = store;
    this.#frames = frames;
    this.#aim = store.state.step;
    frames.onArrival = () => this.#present();
    store.watch([...CAMERA_KEYS, "playing", "range", "loop", "speed", "rate"], () => this.#plan());
    closed.addEventListener("abort", () => clearTimeout(this.#deadline));
  }

  /** Whether it is neither being dragged nor on its way to another step. */
  get isAtRest() {
    return !this.#dragging && this.#aim === this.#store.state.step;
  }

  /** @param {() => void} paint Called when the step changes or a frame becomes ready. */
  onFrames(paint) {
    this.#painters.push(paint);
  }

  /** Resolves once the cameras show their frames, or have been slow to. Heavy work that waits for it delays none. */
  whenShown(patienceMs = FIRST_FRAME_GRACE_MS) {
    return new Promise((resolve) => {
      let isShown = false;
      const check = () => {
        if (isShown || !this.#frames.isReady(this.#store.state.step)) return;
        isShown = true;
        requestAnimationFrame(resolve);
      };
      this.onFrames(check);
      check();
      setTimeout(resolve, patienceMs);
    });
  }

  /** @param {number} step */
  seek(step) {
    const [first, last] = this.#store.state.extent;
    const target = Math.min(Math.max(Math.round(step), first), last);
    this.#store.set({ target });
    if (!this.#dragging || this.#aim === this.#store.state.step) this.#aimAt(target);
  }

  /** @param {boolean} dragging */
  setDragging(dragging) {
    this.#dragging = dragging;
    if (!dragging) this.#aimAt(this.#store.state.target);
  }

  /** @param {number} step */
  #aimAt(step) {
    this.#aim = step;
    this.#plan();
    this.#present();
    if (this.#aim === this.#store.state.step || this.#deadline) return;
    if (!this.#dragging && !this.#frames.holds(step)) return this.#commit();
    this.#deadline = window.setTimeout(() => this.#commit(), this.#dragging ? DRAG_GRACE_MS : SEEK_GRACE_MS);
  }

  #present() {
    if (this.#aim === this.#store.state.step || this.#frames.isReady(this.#aim)) this.#commit();
  }

  #commit() {
    clearTimeout(this.#deadline);
    this.#deadline = 0;
    this.#store.set({ step: this.#aim });
    for (const paint of this.#painters) paint();
    if (this.#aim !== this.#store.state.target) this.#aimAt(this.#store.state.target);
  }

  #plan() {
    const [aim, { state }] = [this.#aim, this.#store];
    if (state.playing) {
      const coming = stepsWhilePlaying(playbackOrder(state), aim);
      this.#frames.prepare(coming, coming.slice(0, DECODED_AHEAD));
    } else {
      this.#frames.prepare(stepsWhilePaused(aim, state.extent), [aim, aim + 1, aim - 1, aim + 2]);
    }
  }
}
