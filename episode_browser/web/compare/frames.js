/** The frames of all compared episodes, asked for by the ticks of their common clock. */

/** @import { Member } from "./member.js" */

export class AlignedFrames {
  onArrival = () => {};
  #parts;

  /**
   * @param {Member[]} members
   * @param {import("./alignment.js").Placing[]} placings
   */
  constructor(members, placings) {
    this.#parts = members.map((member, at) => {
      member.frames.onArrival = () => this.onArrival();
      return {
        frames: member.frames,
        stepAt: (/** @type {number} */ tick) => member.within(placings[at].stepAt(tick)),
      };
    });
  }

  /** @param {number} tick */
  isReady(tick) {
    return this.#parts.every(({ frames, stepAt }) => frames.isReady(stepAt(tick)));
  }

  /** @param {number} tick */
  holds(tick) {
    return this.#parts.every(({ frames, stepAt }) => frames.holds(stepAt(tick)));
  }

  /**
   * @param {number[]} fetch
   * @param {number[]} decode
   */
  prepare(fetch, decode) {
    for (const { frames, stepAt } of this.#parts)
      frames.prepare([...new Set(fetch.map(stepAt))], [...new Set(decode.map(stepAt))]);
  }
}
