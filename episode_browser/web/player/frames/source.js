/** Where the cameras' frames come from. This source asks the server for them, with one track for each camera. */

import { frameQuery } from "../view-link.js";
import { prepareFirstFrames } from "./first-frames.js";
import { Track } from "./track.js";
import { canDecode, VideoTrack } from "./video-track.js";

/** @import { Manifest, State } from "../types.js" */

const BUFFER_BYTES = 96 * 2 ** 20;
const NOTHING = { fetch: [], decode: [], budget: 0 };

/** @type {(manifest: Manifest, index: number, query: string) => string} */
const urlOf = ({ urls }, index, query) => `${urls.episode}/frames/${index}${query}`;

/** @type {(camera: import("../types.js").CameraSpec, query: string) => boolean} */
const isDecodedHere = (camera, query) => query === "?" && canDecode(camera);

/**
 * @param {Manifest} manifest Of an episode that may be opened next.
 * @param {import("../types.js").View} view
 */
export function readFramesAhead(manifest, view) {
  const wanted = manifest.cameras.flatMap((camera, index) => {
    const query = frameQuery(camera, view);
    const isWanted = view.cameras.includes(camera.name) && isDecodedHere(camera, query);
    return isWanted ? [{ camera, url: urlOf(manifest, index, query) }] : [];
  });
  prepareFirstFrames(wanted);
}

export class FrameSource {
  /** @type {Map<string, Track | VideoTrack>} */
  tracks = new Map();
  /** Called when a frame has become ready. */
  onArrival = () => {};
  #store;
  #bytes;

  /**
   * @param {Manifest} manifest
   * @param {import("../../shared/store.js").Store<State>} store
   * @param {import("../../shared/notices.js").Notices} notices
   * @param {AbortSignal} closed
   * @param {number} [sharers] The sources on this page, which divide one buffer.
   */
  constructor(manifest, store, notices, closed, sharers = 1) {
    this.#bytes = BUFFER_BYTES / sharers;
    this.#store = store;
    /** @type {Map<string, string>} */
    const queries = new Map();
    store.watch(["variants", "flip", "swap"], (view) => {
      manifest.cameras.forEach((camera, index) => {
        const query = frameQuery(camera, view);
        if (camera.error || queries.get(camera.name) === query) return;
        queries.set(camera.name, query);
        this.tracks.get(camera.name)?.follow(NOTHING);
        const [url, onChange] = [urlOf(manifest, index, query), () => this.onArrival()];
        const track = isDecodedHere(camera, query)
          ? new VideoTrack(camera, url, notices, onChange)
          : new Track(url, notices, onChange);
        this.tracks.set(camera.name, track);
      });
    });
    closed.addEventListener("abort", () => {
      const tracks = [...this.tracks.values()];
      this.tracks.clear();
      this.onArrival = () => {};
      // Closing a decoder takes milliseconds, in which the next episode could be painted.
      setTimeout(() => tracks.forEach((track) => track.follow(NOTHING)));
    });
  }

  /** The names of the cameras on screen. */
  shownCameras() {
    const { cameras, enlarged } = this.#store.state;
    const shown = cameras.filter((name) => this.tracks.has(name));
    return enlarged && shown.includes(enlarged) ? [enlarged] : shown;
  }

  /**
   * Says which steps will be needed, the most urgent first.
   * @param {number[]} fetch
   * @param {number[]} decode
   */
  prepare(fetch, decode) {
    const shown = this.shownCameras();
    const budget = this.#bytes / this.tracks.size;
    for (const [name, track] of this.tracks) {
      track.follow(shown.includes(name) ? { fetch, decode, budget } : { fetch: [], decode: [], budget });
    }
  }

  /**
   * Whether every camera on screen can be painted at this step.
   * @param {number} step
   */
  isReady(step) {
    return this.#shownTracks().every((track) => track.frame(step));
  }

  /**
   * Whether the step's frames have all arrived, though some may still have to be decoded.
   * @param {number} step
   */
  holds(step) {
    return this.#shownTracks().every((track) => track.holds(step));
  }

  #shownTracks() {
    return this.shownCameras().flatMap((name) => this.tracks.get(name) ?? []);
  }
}
