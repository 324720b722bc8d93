/** Keys that are pressed faster than episodes load. They wait, in order, for the episode that they were meant for. */

import { counted } from "../shared/format.js";
import { isEditing, typeIntoEditor } from "./review/editor.js";

/** @typedef {{key: string, shiftKey: boolean}} Press */

const NEED_NO_EPISODE = ["[", "]", "k", "d", "y", "f", "u"];

/** @type {Press[]} */
let waiting = [];
/** The dataset and episode that the first of them is for. */
let awaited = "";

export class Typeahead {
  #context;
  #host;
  #actions;

  /**
   * @param {import("./types.js").Context} context
   * @param {import("./types.js").Host} host
   * @param {Record<string, (withShift: boolean) => void>} actions By key, in lower case.
   */
  constructor(context, host, actions) {
    this.#context = context;
    this.#host = host;
    this.#actions = actions;
  }

  get isWaiting() {
    return waiting.length > 0;
  }

  /** @param {Press} press */
  press({ key, shiftKey }) {
    this.catchUp();
    waiting.push({ key, shiftKey });
    this.#run();
  }

  /** Call it once another episode is on screen, or the link has changed. */
  catchUp() {
    if (waiting.length && awaited !== this.#destination) {
      const text = `${counted(waiting.length, "key")} had no effect, because the intended episode did not open.`;
      this.#context.notices.post({ text }, "typeahead");
      waiting = [];
    }
    this.#run();
  }

  get #destination() {
    const { address, id } = this.#context.manifest;
    return JSON.stringify([address.source, address.subset, address.split, this.#host.comingEpisode ?? id]);
  }

  #run() {
    while (waiting.length) {
      const [{ key, shiftKey }] = waiting;
      const name = key.toLowerCase();
      const action = Object.hasOwn(this.#actions, name) ? this.#actions[name] : undefined;
      const isComing = this.#host.comingEpisode !== undefined;
      if (action && !isEditing() && !this.#host.isOurs && !(isComing && NEED_NO_EPISODE.includes(name))) break;
      waiting.shift();
      if (isEditing()) typeIntoEditor(key);
      else action?.(shiftKey);
    }
    awaited = this.#destination;
  }
}
