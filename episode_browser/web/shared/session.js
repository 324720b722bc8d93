/** Values that outlive a reload of this tab. */

/** A browser may deny it to a frame in another site's page. */
function storage() {
  try {
    return sessionStorage;
  } catch {
    return undefined;
  }
}

/** @template Value */
export class Kept {
  #key;
  /** @type {Value} */
  #value;

  /**
   * @param {string} name
   * @param {Value} initial
   */
  constructor(name, initial) {
    this.#key = `episode-browser ${name}`;
    this.#value = JSON.parse(storage()?.getItem(this.#key) ?? "null") ?? initial;
  }

  get value() {
    return this.#value;
  }

  set value(value) {
    this.#value = value;
    storage()?.setItem(this.#key, JSON.stringify(value));
  }
}

/** `crypto.randomUUID` is missing on plain http. */
export const randomId = () =>
  Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("");

/** Names this tab to the server. It is not kept over a reload, since a duplicated tab would inherit it. */
export const TAB = randomId();
