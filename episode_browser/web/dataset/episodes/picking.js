/** The row that the keys act on, and the selection. Both stay with their recordings while the list changes. */

import { counted } from "../../shared/format.js";
import { post } from "../../shared/request.js";
import { keyOf } from "./question.js";

/** @import { Context } from "../types.js" */
/** @import { Listing, Picked, Row } from "./types.js" */

export const MOST_SELECTED = 1000;

/** @type {(row: Row, listing: Listing) => Picked} */
const picked = ({ id, span, review }, { shown }) => ({ id, span, digest: shown.distinct?.[id], change: review.change });

export class Picking {
  /** This is the index of the row that the keys act on. */
  cursor = 0;
  /** It is set if an edit has removed the recording under the cursor. No row is then current until one is chosen. */
  #isLost = false;
  /** A selection with Shift begins at this index. */
  #anchor = 0;
  /** @type {object | undefined} It is set while the rows of a long selection are on their way. */
  #awaited;
  /** @type {Listing | undefined} */
  #listing;
  #context;
  #fetchRows;

  /**
   * @param {Context} context
   * @param {(start: number, size: number) => Promise<Listing | undefined>} fetchRows
   */
  constructor(context, fetchRows) {
    this.#context = context;
    this.#fetchRows = fetchRows;
    context.store.watch(["filter"], ({ from }) => {
      context.store.set({ selected: [] });
      this.startAt(from);
    });
  }

  /**
   * Forgets the list, whose successor is in another order. The selection stays.
   * @param {number} index
   */
  startAt(index) {
    this.cursor = this.#anchor = index;
    [this.#listing, this.#awaited, this.#isLost] = [undefined, undefined, false];
  }

  /** Returns the row that the keys act on, unless it has not arrived. */
  get current() {
    return this.#isLost ? undefined : this.#listing?.rows[this.cursor - this.#listing.start];
  }

  /** Returns the selected rows, or else the current one. It is empty while that is not certain. */
  get acted() {
    const { selected } = this.#context.store.state;
    if (this.#awaited || !this.#listing) return [];
    return selected.length ? selected : this.currentAlone;
  }

  /** Returns the current row, whatever is selected. */
  get currentAlone() {
    return this.current && this.#listing ? [picked(this.current, this.#listing)] : [];
  }

  /**
   * Returns what a change must send to reach just these recordings.
   * @type {(rows: Picked[]) => import("../../shared/reviewing.js").Listed | undefined}
   */
  targetOf(rows) {
    const listing = this.#listing;
    if (!listing || this.#awaited) return undefined;
    const digests = rows.map(({ id, digest }) => [id, digest ?? listing.shown.distinct?.[id]]);
    const shown = { ...listing.shown, distinct: Object.fromEntries(digests.filter(([, digest]) => digest)) };
    const changes = new Map(listing.rows.map(({ id, review }) => [id, review.change]));
    const since = Math.max(0, ...rows.map(({ id, change }) => changes.get(id) ?? change));
    return { episodes: [...new Set(rows.map(({ id }) => id))], shown, since };
  }

  /** @type {(index: number, extendsSelection?: boolean) => Promise<void>} */
  async moveTo(index, extendsSelection = false) {
    this.#isLost = false;
    this.cursor = Math.min(Math.max(index, 0), (this.#listing?.total ?? 1) - 1);
    if (extendsSelection)
      await this.select(Math.min(this.#anchor, this.cursor), Math.max(this.#anchor, this.cursor) + 1);
    else this.#anchor = this.cursor;
  }

  /** @type {(first: number, stop: number) => Promise<void>} */
  async select(first, stop) {
    const [{ store, notices }, before] = [this.#context, this.#listing];
    if (stop - first > MOST_SELECTED) {
      const text = `At most ${MOST_SELECTED.toLocaleString("en")} can be selected. With nothing selected, the buttons apply to all that are listed.`;
      return notices.post({ text }, "selection");
    }
    let listing = before;
    this.#awaited = undefined;
    if (before && (first < before.start || stop > before.start + before.rows.length)) {
      const request = {};
      this.#awaited = request;
      listing = await this.#fetchRows(first, stop - first);
      if (this.#awaited !== request) return;
      this.#awaited = undefined;
    }
    const found = listing;
    if (!found || found.selection !== before?.selection)
      return notices.post({ text: "The list has changed, so select them again." }, "selection");
    store.set({ selected: found.rows.slice(first - found.start, stop - found.start).map((row) => picked(row, found)) });
  }

  clear() {
    this.#awaited = undefined;
    this.#context.store.set({ selected: [] });
  }

  toggle() {
    const [{ store }, row] = [this.#context, this.current];
    if (!row || !this.#listing) return;
    const others = store.state.selected.filter((each) => keyOf(each) !== keyOf(row));
    store.set({
      selected: others.length < store.state.selected.length ? others : [...others, picked(row, this.#listing)],
    });
  }

  /**
   * Takes in the next listing of the same filter. Returns false if `isNewest` says that another has overtaken it.
   * @type {(listing: Listing | undefined, isNewest?: () => boolean) => Promise<boolean>}
   */
  async follow(listing, isNewest = () => true) {
    const { store, notices } = this.#context;
    const isEdited = Boolean(listing && this.#listing && this.#listing.edition !== listing.edition);
    const numbers = listing && isEdited ? await this.#renumbering(listing) : undefined;
    if (!isNewest()) return false;
    /** @type {<Each extends {id: number}>(row: Each) => Each[]} */
    const moved = (row) => {
      const id = numbers ? numbers.get(row.id) : row.id;
      return id === undefined ? [] : [{ ...row, id }];
    };
    const keys = listing?.rows.map(keyOf) ?? [];
    const isWhole = keys.length === (listing?.total ?? 0);
    const selected = store.state.selected.flatMap(moved).filter((row) => !isWhole || keys.includes(keyOf(row)));
    const lost = isEdited ? store.state.selected.length - selected.length : 0;
    const at = keys.indexOf((this.current ? moved(this.current) : []).map(keyOf)[0]);
    if (listing && at >= 0 && listing.start + at !== this.cursor) this.cursor = this.#anchor = listing.start + at;
    this.#isLost ||= Boolean(this.#listing) && (!listing || (isEdited && (at < 0 || lost > 0)));
    this.cursor = Math.max(Math.min(this.cursor, (listing?.total ?? 0) - 1), 0);
    this.#listing = listing;
    store.set({ selected });
    const text = `The dataset has been edited. The selection has lost ${counted(lost, "episode")} that this page no longer lists.`;
    if (lost) notices.post({ text }, "selection");
    return true;
  }

  /**
   * After an edit of the dataset a number may be another recording's. The old listing stays on screen while the
   * server is asked, so more may be chosen in it meanwhile.
   * @param {Listing} after
   */
  async #renumbering(after) {
    const { given, store } = this.#context;
    /** @type {Map<number, number | undefined>} */
    const found = new Map();
    const unasked = () => [...store.state.selected, ...this.currentAlone].filter(({ id }) => !found.has(id));
    this.#awaited = undefined;
    for (let rows = unasked(); rows.length; rows = unasked()) {
      const target = this.targetOf(rows);
      /** @type {{episodes: (number | null)[], revision: string} | undefined} */
      const answer = target && (await post(`${given.urls.dataset}/locate`, target).catch(() => undefined));
      const numbers = answer?.revision === after.shown.revision ? answer.episodes : [];
      for (const { id } of rows) found.set(id, numbers[target?.episodes.indexOf(id) ?? -1] ?? undefined);
    }
    return found;
  }
}
