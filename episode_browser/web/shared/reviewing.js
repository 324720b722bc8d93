/** Sends changes of reviews, in order, and remembers this tab's own so that it can undo them. */

import { post } from "./request.js";

/** @typedef {{change: number, label: string}} Undoable */

const UNDOABLE = 200;
/** @type {Promise<unknown>} */
let queue = Promise.resolve();

export class Reviewing {
  #url;
  #key;

  /**
   * @param {string} url Of the episode's or the dataset's routes.
   * @param {Record<string, string>} address
   */
  constructor(url, { source, subset, split }) {
    this.#url = url;
    this.#key = `episode-browser undo ${JSON.stringify([source, subset, split])}`;
  }

  /** @returns {Undoable[]} */
  get #history() {
    return JSON.parse(sessionStorage.getItem(this.#key) ?? "[]");
  }

  set #history(changes) {
    sessionStorage.setItem(this.#key, JSON.stringify(changes.slice(-UNDOABLE)));
  }

  /** What `undo` would take back. */
  get last() {
    return this.#history.at(-1)?.label;
  }

  /**
   * Rejects with a message for the user if nothing was saved.
   * @param {string} route
   * @param {object | Blob} body
   * @param {string} label
   */
  change(route, body, label) {
    return inTurn(async () => {
      const answer = await post(`${this.#url}/${route}`, body);
      this.#history = [...this.#history, { change: answer.change, label }];
      return answer;
    });
  }

  /** @returns {Promise<string | undefined>} What was taken back. */
  undo() {
    return inTurn(async () => {
      const last = this.#history.at(-1);
      if (last) await post(`${this.#url}/undo`, { change: last.change });
      this.#history = this.#history.slice(0, -1);
      return last?.label;
    });
  }
}

/**
 * @template Result
 * @param {() => Promise<Result>} work
 */
function inTurn(work) {
  const result = queue.then(work);
  queue = result.catch(() => {});
  return result;
}
