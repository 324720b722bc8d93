/** Plays: moves the playhead as time passes, and waits or drops frames when they come too slowly. */

import { playbackOrder, stepAfter } from "./frames/order.js";

/** @import { State } from "./types.js" */

const CATCH_UP_S = 0.1; // further behind the clock than this, frames are dropped
const MAX_OWED_S = 0.3; // further behind than this, the clock waits

export class Clock {
  #animation = 0;
  #store;
  #playhead;
  #frames;

  /**
   * @param {import("../shared/store.js").Store<State>} store
   * @param {import("./playhead.js").Playhead} playhead
   * @param {import("./types.js").Frames} frames
   * @param {AbortSignal} closed
   */
  constructor(store, playhead, frames, closed) {
    this.#store = store;
    this.#playhead = playhead;
    this.#frames = frames;
    closed.addEventListener("abort", () => this.pause());
  }

  toggle() {
    const { playing, target } = this.#store.state;
    if (playing) return this.pause();
    const { first, last } = playbackOrder(this.#store.state);
    if (last <= first) return;
    if (target < first || target >= last) this.#playhead.seek(first);
    this.#store.set({ playing: true });
    let [owed, then] = [0, NaN];
    /** @param {number} now */
    const tick = (now) => {
      this.#animation = requestAnimationFrame(tick);
      owed = this.#advance(owed + ((now - then) / 1000 || 0));
      then = now;
    };
    this.#animation = requestAnimationFrame(tick);
  }

  pause() {
    cancelAnimationFrame(this.#animation);
    this.#store.set({ playing: false, waiting: false });
  }

  /** @param {number} steps */
  stepBy(steps) {
    this.goTo(this.#store.state.target + steps);
  }

  /** @param {number} step */
  goTo(step) {
    this.pause();
    this.#playhead.seek(step);
  }

  /**
   * @param {number} owed Seconds of playback that are due.
   * @returns {number} The seconds that are still due afterwards.
   */
  #advance(owed) {
    const { rate, speed, step: shown } = this.#store.state;
    if (!this.#playhead.isAtRest) return 0;
    const order = playbackOrder(this.#store.state);
    let [step, waiting] = [shown, !this.#frames.isReady(shown)];
    while (!waiting && (step === shown || owed > CATCH_UP_S)) {
      const next = stepAfter(order, step);
      if (next === undefined) break;
      const seconds = Math.max(next - step, 1) / (rate * speed);
      if (owed < seconds) break;
      if (!this.#frames.isReady(next)) {
        waiting = owed > seconds + CATCH_UP_S;
        owed = Math.min(owed, seconds + MAX_OWED_S);
        break;
      }
      [step, owed] = [next, owed - seconds];
    }
    if (step !== shown) this.#playhead.seek(step);
    this.#store.set({ waiting });
    if (stepAfter(order, step) === undefined) this.pause();
    return this.#frames.isReady(step) ? Math.min(owed, order.stride / (rate * speed) + MAX_OWED_S) : 0;
  }
}
