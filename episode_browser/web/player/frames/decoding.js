/** Feeds the browser's video decoder until it has given the frame of a step. */

/** @import { Stretch } from "./stretches.js" */

const FRAME_US = 33_333;
const NUDGE_MS = 30;
const MAX_SLACK = 20; // packets; no codec holds back more

/**
 * @param {import("../types.js").CameraSpec} camera
 * @returns {VideoDecoderConfig}
 */
export function configOf({ video, width, height }) {
  const { codec = "", description = [], matrix, fullRange } = video ?? {};
  return {
    codec,
    codedWidth: width,
    codedHeight: height,
    displayAspectWidth: width,
    displayAspectHeight: height,
    description: description.length ? new Uint8Array(description) : undefined,
    // The server only undoes the matrix. Calling the rest sRGB keeps the browser from doing more.
    colorSpace: { matrix, fullRange, primaries: "bt709", transfer: "iec61966-2-1" },
    optimizeForLatency: true,
    hardwareAcceleration: "prefer-software",
  };
}

export class Decoding {
  /** @type {VideoDecoder | undefined} */
  #decoder;
  /**
   * `next` is the packet to feed, and `base` the time stamp of the first place.
   * @type {{stretch: Stretch, next: number, base: number} | undefined}
   */
  #run;
  /** @type {Map<number, number>} By time stamp, the steps that have been fed and have not come out yet. */
  #pending = new Map();
  #clock = 0;
  /** How many further packets this decoder needs before it gives a frame. */
  #slack = 0;
  #isFlushing = false;
  #nudge = 0;
  #config;
  #events;

  /**
   * @param {VideoDecoderConfig} config
   * @param {{onFrame: (step: number, frame: VideoFrame) => void, onProgress: () => void, onError: () => void}} events
   */
  constructor(config, events) {
    this.#config = config;
    this.#events = events;
  }

  /**
   * Whether going on, rather than starting anew, leads to this step.
   * @type {(step: number, stretch: Stretch) => boolean}
   */
  leadsTo(step, stretch) {
    const run = this.#run;
    if (this.#isPending(step)) return true;
    if (run?.stretch !== stretch)
      return (
        run?.next === run?.stretch.packets.length &&
        stretch.first === (run?.stretch.last ?? NaN) + 1 &&
        !keyframeBefore(stretch, step)
      );
    return indexOf(stretch, step) >= run.next && keyframeBefore(stretch, step) <= run.next;
  }

  /**
   * Call it again after each event, until the frame has come.
   * @param {number} step
   * @param {Stretch} stretch
   * @param {Stretch | undefined} following The stretch that will be needed next, if it has arrived.
   */
  advanceTo(step, stretch, following) {
    clearTimeout(this.#nudge);
    if (this.#isFlushing) return;
    if (!this.#isPending(step)) {
      if (this.#run?.stretch !== stretch || !this.leadsTo(step, stretch))
        this.#begin(stretch, keyframeBefore(stretch, step));
      // Packets go in a few at a time, so that a seek wastes little.
      while (!this.#isPending(step) && (this.#decoder?.decodeQueueSize ?? 0) < 4) this.#feed();
    }
    if (this.#isPending(step)) this.#feedUntilOutput(step, stretch, following);
    if (this.#isFlushing) return;
    this.#nudge = window.setTimeout(() => {
      if (!this.#decoder?.decodeQueueSize && this.#isPending(step)) this.#slack++;
      this.#events.onProgress();
    }, NUDGE_MS);
  }

  rest() {
    clearTimeout(this.#nudge);
  }

  close() {
    this.rest();
    if (this.#decoder?.state !== "closed") this.#decoder?.close();
    [this.#decoder, this.#run, this.#isFlushing] = [undefined, undefined, false];
    this.#pending.clear();
  }

  /** @param {number} step */
  #isPending(step) {
    return [...this.#pending.values()].includes(step);
  }

  /**
   * A frame comes out only once all that are shown before it are in, and with some decoders a few more.
   * @type {(step: number, stretch: Stretch, following?: Stretch) => void}
   */
  #feedUntilOutput(step, stretch, following) {
    const { place } = stretch.packets[indexOf(stretch, step)];
    const needed = stretch.packets.findLastIndex((each) => each.place <= place) + 1 + this.#slack;
    const fed = () => (this.#run?.stretch === stretch ? 0 : stretch.packets.length) + (this.#run?.next ?? 0);
    while (this.#run && fed() < needed && this.#slack <= MAX_SLACK) {
      if (this.#run.next < this.#run.stretch.packets.length) this.#feed();
      else if (following && this.#run.stretch === stretch) this.#begin(following, 0);
      else break;
    }
    if (fed() < needed || this.#slack > MAX_SLACK) this.#flush();
  }

  /** @type {(stretch: Stretch, start: number) => void} */
  #begin(stretch, start) {
    this.#run = { stretch, next: start, base: this.#clock };
    // Time stamps only ever rise, since some decoders hand them out again in their order.
    this.#clock += stretch.packets.length * FRAME_US;
    if (this.#decoder) return;
    this.#decoder = new VideoDecoder({ output: (frame) => this.#receive(frame), error: this.#events.onError });
    this.#decoder.configure(this.#config);
    this.#decoder.ondequeue = this.#events.onProgress;
  }

  #feed() {
    if (!this.#run) return;
    const { step, place, isKey, data } = this.#run.stretch.packets[this.#run.next++];
    const timestamp = this.#run.base + place * FRAME_US;
    this.#pending.set(timestamp, step);
    this.#decoder?.decode(new EncodedVideoChunk({ type: isKey ? "key" : "delta", timestamp, data }));
  }

  /** @param {VideoFrame} frame */
  #receive(frame) {
    const step = this.#pending.get(frame.timestamp);
    // A frame that the decoder skipped is lost, and the later frames depend on it.
    const hasLost = [...this.#pending.keys()].some(
      (other) => other < frame.timestamp && other >= (this.#run?.base ?? 0),
    );
    this.#pending.delete(frame.timestamp);
    if (step !== undefined && !hasLost) return this.#events.onFrame(step, frame);
    frame.close();
    this.#events.onError();
  }

  /** Afterwards, the decoder needs a keyframe. */
  async #flush() {
    const decoder = this.#decoder;
    [this.#isFlushing, this.#slack] = [true, Math.min(this.#slack, MAX_SLACK)];
    const isDone = await decoder?.flush().then(
      () => true,
      () => false,
    );
    if (decoder !== this.#decoder) return;
    [this.#isFlushing, this.#run] = [false, undefined];
    if (isDone && !this.#pending.size) this.#events.onProgress();
    else this.#events.onError();
  }
}

/** @type {(stretch: Stretch, step: number) => number} */
const indexOf = ({ packets }, step) => packets.findIndex((each) => each.step === step);

/** @type {(stretch: Stretch, step: number) => number} */
const keyframeBefore = (stretch, step) =>
  stretch.packets.slice(0, indexOf(stretch, step) + 1).findLastIndex(({ isKey }) => isKey);
