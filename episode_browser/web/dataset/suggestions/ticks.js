/** Which suggestions are ticked. The browser remembers the user's choices, for every list of the same dataset. */

import { isHarmless } from "../../shared/change-row.js";

/** @import { Row } from "./types.js" */

/**
 * A choice follows its recording. It goes by the episode's number only if it was made before that had been read.
 * A drop that was turned down stays so, though a later list may give another kind of reason for it.
 * @param {Row} row
 */
const keysOf = ({ kind, kept, recording, id }) =>
  [recording, `#${id}`].filter(Boolean).map((name) => `${kept.length ? kind : "drop"} ${name}`);

export class Ticks {
  #key;
  #onChange;
  /** @type {Map<string, boolean>} Its keys name rows, or whole kinds. */
  #choices = new Map();

  /**
   * @param {string} dataset
   * @param {AbortSignal} closed
   * @param {() => void} onChange It is also called for a choice that was made in another tab.
   */
  constructor(dataset, closed, onChange) {
    this.#key = `episode-browser ticks ${dataset}`;
    this.#onChange = onChange;
    this.#load();
    /** @param {StorageEvent} event */
    const follow = ({ key }) => {
      if (key !== this.#key) return;
      this.#load();
      onChange();
    };
    addEventListener("storage", follow, { signal: closed });
  }

  /** @param {Row} row */
  has(row) {
    const chosen = [...keysOf(row), row.kind].find((key) => this.#choices.has(key));
    return chosen === undefined ? isHarmless(row) : Boolean(this.#choices.get(chosen));
  }

  /** @type {(row: Row, isTicked: boolean) => void} */
  set(row, isTicked) {
    this.#choices.set(keysOf(row)[0], isTicked);
    this.#save();
  }

  /**
   * The choice also holds for the rows that a later list adds to these kinds. It never ticks one with a caution.
   * @type {(rows: Row[], isTicked: boolean) => void}
   */
  setKinds(rows, isTicked) {
    for (const row of rows) {
      if (!isTicked || isHarmless(row)) for (const key of keysOf(row)) this.#choices.delete(key);
      if (isTicked) this.#choices.delete(row.kind);
      else this.#choices.set(row.kind, false);
    }
    this.#save();
  }

  #load() {
    try {
      this.#choices = new Map(JSON.parse(localStorage.getItem(this.#key) ?? "[]"));
    } catch {
      // Without storage, the choices last as long as the page.
    }
  }

  #save() {
    try {
      localStorage.setItem(this.#key, JSON.stringify([...this.#choices]));
    } catch {
      // A full storage must not keep a box from being ticked.
    }
    this.#onChange();
  }
}
