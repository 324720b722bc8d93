/** Values that outlive a reload of this tab. */

/**
 * Where the storage is full, or denied to a frame in another site's page, the value lasts only until a reload.
 * @template Value
 */
export class SessionValue {
  #key;
  /** @type {Value} */
  #value;

  /**
   * @param {string} name
   * @param {Value} initial
   */
  constructor(name, initial) {
    this.#key = `episode-browser ${name}`;
    try {
      this.#value = JSON.parse(sessionStorage.getItem(this.#key) ?? "null") ?? initial;
    } catch {
      this.#value = initial;
    }
  }

  get value() {
    return this.#value;
  }

  set value(value) {
    this.#value = value;
    try {
      sessionStorage.setItem(this.#key, JSON.stringify(value));
    } catch {
      // A change must be sent even if it cannot be stored.
    }
  }
}

/** `crypto.randomUUID` is missing on plain http. */
export const randomId = () =>
  Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("");

/** Names this tab to the server. It is not kept over a reload, since a duplicated tab would inherit it. */
export const TAB = randomId();
