/** One camera's stored video, fetched a stretch at a time. Each stretch decodes by itself. */

import { fetchWithRetries } from "../../shared/request.js";

/**
 * @typedef {{step: number, place: number, isKey: boolean, data: Uint8Array}} Packet See server/routes/player.py.
 * @typedef {{first: number, last: number, bytes: number, packets: Packet[]}} Stretch
 */

const HEADER_BYTES = 13;
const NEAR = 60; // steps; the stretch for a step this near may hold the urgent step too

/**
 * @param {ArrayBuffer} buffer
 * @returns {Stretch}
 */
export function readStretch(buffer) {
  const [view, packets] = [new DataView(buffer), /** @type {Packet[]} */ ([])];
  for (let at = 0; at < buffer.byteLength; at += HEADER_BYTES + packets[packets.length - 1].data.length) {
    const data = new Uint8Array(buffer, at + HEADER_BYTES, view.getUint32(at + 9, true));
    const [step, place] = [view.getInt32(at, true), view.getUint32(at + 4, true)];
    packets.push({ step, place, isKey: view.getUint8(at + 8) > 0, data });
  }
  const steps = packets.map(({ step }) => step).filter((step) => step >= 0);
  return { first: Math.min(...steps), last: Math.max(...steps), bytes: buffer.byteLength, packets };
}

export class Stretches {
  /** @type {Stretch[]} */
  #held = [];
  /** @type {{step: number, control: AbortController} | undefined} */
  #request;
  #url;
  #notices;
  #onAnswer;

  /**
   * @param {string} url Lacks only the step.
   * @param {import("../../shared/notices.js").Notices} notices
   * @param {(hasCome: boolean) => void} onAnswer
   */
  constructor(url, notices, onAnswer) {
    this.#url = url;
    this.#notices = notices;
    this.#onAnswer = onAnswer;
  }

  /** @param {Stretch} stretch */
  add(stretch) {
    this.#held.push(stretch);
  }

  /** @param {number} step */
  around(step) {
    return this.#held.find(({ first, last }) => first <= step && step <= last);
  }

  /**
   * @param {number[]} steps The most urgent first.
   * @param {number} budget In bytes. What these steps need is kept regardless.
   */
  follow(steps, budget) {
    const needed = new Set(steps.map((step) => this.around(step)));
    let bytes = this.#held.reduce((sum, each) => sum + each.bytes, 0);
    for (const oldest of this.#held.filter((each) => !needed.has(each))) {
      if (bytes <= budget) break;
      bytes -= this.#held.splice(this.#held.indexOf(oldest), 1)[0].bytes;
    }
    const [missing, request] = [steps.find((step) => !this.around(step)), this.#request];
    if (request && (!steps.length || (missing === steps[0] && Math.abs(request.step - missing) > NEAR))) {
      request.control.abort();
      this.#request = undefined;
    }
    if (!this.#request && missing !== undefined) this.#fetch(missing);
  }

  /** @param {number} step */
  async #fetch(step) {
    const control = new AbortController();
    this.#request = { step, control };
    /** @param {Response} response */
    const read = async (response) => readStretch(response.ok ? await response.arrayBuffer() : new ArrayBuffer(0));
    const stretch = await fetchWithRetries(`${this.#url}packets=${step}`, control.signal, read, this.#notices, true);
    if (!stretch) return;
    this.#request = undefined;
    this.add(stretch);
    this.#onAnswer(Boolean(this.around(step)));
  }
}
