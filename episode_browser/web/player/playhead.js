/**
 * Owns the step. `target` is what was asked for; `step` is what the whole page shows, and it moves only when every
 * camera can move with it or says that it is loading.
 */

import { routeOf, stepAfter, stepsWhilePaused, stepsWhilePlaying } from "./frames/route.js";
import { Track } from "./frames/track.js";
import { frameQuery } from "./view-link.js";

/** @import { Manifest, State } from "./types.js" */

const BUFFER_BYTES = 96 * 2 ** 20;
const NOTHING = { fetch: [], decode: [], budget: 0 };
const DECODED_AHEAD = 6;
const SEEK_GRACE_MS = 60; // lets a buffered frame decode without a blank in between
const DRAG_GRACE_MS = 400;
const FIRST_FRAME_GRACE_MS = 500;
const CATCH_UP_S = 0.1; // further behind the clock than this, frames are dropped
const MOST_OWED_S = 0.3; // further behind than this, the clock waits

export class Playhead {
  /** @type {Map<string, Track>} */
  tracks = new Map();
  /** @type {(() => void)[]} */
  #painters = [];
  /** The step being fetched. During a drag it trails `target`, so that some picture always arrives. */
  #aim;
  #dragging = false;
  #deadline = 0;
  #animation = 0;
  #length;
  #store;

  /**
   * @param {Manifest} manifest
   * @param {import("./store.js").Store<State>} store
   * @param {import("./notices.js").Notices} notices
   * @param {AbortSignal} closed
   */
  constructor(manifest, store, notices, closed) {
    this.#length = manifest.length;
    this.#store = store;
    this.#aim = store.state.step;
    /** @type {Map<string, string>} */
    const queries = new Map();
    store.watch(["variants", "flip", "swap"], (view) => {
      manifest.cameras.forEach((camera, index) => {
        const query = frameQuery(camera, view);
        if (camera.error || queries.get(camera.name) === query) return;
        queries.set(camera.name, query);
        this.tracks.get(camera.name)?.follow(NOTHING);
        const url = `${manifest.urls.episode}/frames/${index}${query}`;
        this.tracks.set(camera.name, new Track(url, notices, () => this.#present()));
      });
    });
    store.watch(["cameras", "enlarged", "variants", "flip", "swap", "playing", "range", "loop", "speed", "rate"], () =>
      this.#plan(),
    );
    closed.addEventListener("abort", () => {
      this.pause();
      clearTimeout(this.#deadline);
      for (const track of this.tracks.values()) track.follow(NOTHING);
      this.tracks.clear();
    });
  }

  /** @param {() => void} paint Called when the step changes or a frame becomes ready. */
  onFrames(paint) {
    this.#painters.push(paint);
  }

  /** Resolves once the cameras show their frames, or have been slow to. Heavy work that waits for it delays none. */
  whenShown() {
    return new Promise((resolve) => {
      let isShown = false;
      const look = () => {
        if (!isShown && (isShown = this.#isReady(this.#store.state.step))) requestAnimationFrame(resolve);
      };
      this.onFrames(look);
      look();
      setTimeout(resolve, FIRST_FRAME_GRACE_MS);
    });
  }

  /** The names of the cameras on screen. */
  shownCameras() {
    const { cameras, enlarged } = this.#store.state;
    const shown = cameras.filter((name) => this.tracks.has(name));
    return enlarged && shown.includes(enlarged) ? [enlarged] : shown;
  }

  /** @param {number} step */
  seek(step) {
    const target = Math.min(Math.max(Math.round(step), 0), Math.max(this.#length - 1, 0));
    this.#store.set({ target });
    if (!this.#dragging || this.#aim === this.#store.state.step) this.#aimAt(target);
  }

  /** @param {number} steps */
  stepBy(steps) {
    this.pause();
    this.seek(this.#store.state.target + steps);
  }

  /** @param {boolean} dragging */
  setDragging(dragging) {
    this.#dragging = dragging;
    if (!dragging) this.#aimAt(this.#store.state.target);
  }

  toggle() {
    if (this.#store.state.playing) return this.pause();
    const { first, last } = this.#route();
    if (last <= first) return;
    if (this.#store.state.target < first || this.#store.state.target >= last) this.seek(first);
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

  /**
   * @param {number} owed Seconds of playback that are due.
   * @returns {number} Those still due afterwards.
   */
  #advance(owed) {
    const { rate, speed, step: shown } = this.#store.state;
    if (this.#dragging || this.#aim !== shown) return 0;
    const route = this.#route();
    let [step, waiting] = [shown, !this.#isReady(shown)];
    while (!waiting && (step === shown || owed > CATCH_UP_S)) {
      const next = stepAfter(route, step);
      if (next === undefined) break;
      const seconds = Math.max(next - step, 1) / (rate * speed);
      if (owed < seconds) break;
      if (!this.#isReady(next)) {
        waiting = owed > seconds + CATCH_UP_S;
        owed = Math.min(owed, seconds + MOST_OWED_S);
        break;
      }
      [step, owed] = [next, owed - seconds];
    }
    if (step !== shown) this.seek(step);
    this.#store.set({ waiting });
    if (stepAfter(route, step) === undefined) this.pause();
    return this.#isReady(step) ? Math.min(owed, route.stride / (rate * speed) + MOST_OWED_S) : 0;
  }

  /** @param {number} step */
  #aimAt(step) {
    this.#aim = step;
    this.#plan();
    this.#present();
    if (this.#aim === this.#store.state.step || this.#deadline) return;
    const isBuffered = this.#shownTracks().every((track) => track.holds(step));
    if (!this.#dragging && !isBuffered) return this.#commit();
    this.#deadline = window.setTimeout(() => this.#commit(), this.#dragging ? DRAG_GRACE_MS : SEEK_GRACE_MS);
  }

  #present() {
    if (this.#aim === this.#store.state.step || this.#isReady(this.#aim)) this.#commit();
  }

  #commit() {
    clearTimeout(this.#deadline);
    this.#deadline = 0;
    this.#store.set({ step: this.#aim });
    for (const paint of this.#painters) paint();
    if (this.#aim !== this.#store.state.target) this.#aimAt(this.#store.state.target);
  }

  #plan() {
    const [aim, shown] = [this.#aim, this.shownCameras()];
    const { playing } = this.#store.state;
    const fetch = playing ? stepsWhilePlaying(this.#route(), aim) : stepsWhilePaused(aim, this.#length);
    const decode = playing ? fetch.slice(0, DECODED_AHEAD) : [aim, aim + 1, aim - 1, aim + 2];
    const budget = BUFFER_BYTES / this.tracks.size;
    for (const [name, track] of this.tracks) {
      track.follow(shown.includes(name) ? { fetch, decode, budget } : { fetch: [], decode: [], budget });
    }
  }

  #route() {
    return routeOf(this.#store.state, this.#length);
  }

  #shownTracks() {
    return this.shownCameras().flatMap((name) => this.tracks.get(name) ?? []);
  }

  /** @param {number} step */
  #isReady(step) {
    return this.#shownTracks().every((track) => track.frame(step));
  }
}
