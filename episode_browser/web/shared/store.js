/**
 * State that parts of the page watch. Watchers run at once, so one change is always drawn as a whole.
 * @template {object} Values
 */
export class Store {
  /** @type {{keys: (keyof Values)[], react: (state: Values) => void}[]} */
  #watchers = [];

  /** @param {Values} state */
  constructor(state) {
    this.state = state;
  }

  /** @param {Partial<Values>} changes */
  set(changes) {
    const keys = /** @type {(keyof Values)[]} */ (Object.keys(changes));
    const changed = keys.filter((key) => JSON.stringify(changes[key]) !== JSON.stringify(this.state[key]));
    if (!changed.length) return;
    this.state = { ...this.state, ...changes };
    for (const watcher of this.#watchers) {
      if (watcher.keys.some((key) => changed.includes(key))) watcher.react(this.state);
    }
  }

  /**
   * Calls `react` now, and whenever one of `keys` changes.
   * @param {(keyof Values)[]} keys
   * @param {(state: Values) => void} react
   */
  watch(keys, react) {
    this.#watchers.push({ keys, react });
    react(this.state);
  }
}

/** Returns a function that says whether its arguments differ, as JSON, from those of its last call. */
export function changeDetector() {
  let last = "";
  return (/** @type {unknown[]} */ ...values) => {
    const before = last;
    last = JSON.stringify(values);
    return last !== before;
  };
}
