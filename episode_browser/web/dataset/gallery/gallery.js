/** The episodes as pictures, each at the same percentage of its length, to be reviewed with the keys. */

import { button, el, fill, onResize } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { lastChangeIn } from "../../shared/reviewing.js";
import { reportChange } from "../changes.js";
import { CAPTIONED, columnsFor, GAP } from "./fit.js";
import { listenForKeys } from "./keys.js";
import { Tile } from "./tile.js";

/** @import { Context, Listing } from "../types.js" */

const PICTURE_HEIGHTS = [90, 180, 360]; // those that the server draws

export class Gallery {
  #grid = el("div", {
    class: "eb-gallery",
    role: "listbox",
    "aria-label": "Episodes",
    "aria-multiselectable": "true",
    tabindex: 0,
  });
  element = el("div");
  /** @type {Tile[]} */
  tiles = [];
  columns = 1;
  /** This is the index of the tile that the keys act on. */
  cursor = 0;
  /** It is set if an edit has removed the recording under the cursor. No tile is then current until one is chosen. */
  #isLost = false;
  /** A selection with Shift begins at this index. */
  #anchor = 0;
  #aspect = 4 / 3;
  #hasShape = false;
  #mayFetch = false;
  /** @type {Listing | undefined} */
  #listing;
  #context;

  /** @param {Context} context */
  constructor(context) {
    this.#context = context;
    const { store, closed } = context;
    store.watch(["camera"], () => (this.#hasShape = false));
    store.watch(["at", "camera", "size"], () => this.#arrange());
    store.watch(["selected"], () => this.#mark());
    store.watch(["filter", "page", "view"], () => {
      store.set({ selected: [] });
      this.cursor = this.#anchor = 0;
      this.#isLost = false;
      this.tiles = [];
    });
    onResize(this.#grid, closed, () => this.#arrange());
    addEventListener("resize", () => this.#arrange(), { signal: closed });
    listenForKeys(context, this);
  }

  get isShown() {
    return this.#grid.isConnected && this.#grid.clientWidth > 0 && this.tiles.length > 0;
  }

  /** Returns the tile that the keys act on. */
  get current() {
    return this.#isLost ? undefined : this.tiles.at(this.cursor);
  }

  /**
   * Puts the cursor on this episode of an edited dataset's listing, or on none. Call it before `show`.
   * @type {(listing: Listing, episode: number | undefined) => void}
   */
  follow({ rows }, episode) {
    if (!this.tiles.length) return;
    this.#isLost = episode === undefined;
    if (!this.#isLost) this.cursor = this.#anchor = rows.findIndex(({ id }) => id === episode);
  }

  /** @param {Listing} listing */
  show(listing) {
    const { rows, edition, pictureCost } = listing;
    if (pictureCost && !this.#mayFetch) return this.#offerThumbnails(listing);
    const isSameDataset = this.#listing?.edition === edition;
    const known = new Map(isSameDataset ? this.tiles.map((tile) => [tile.id, tile]) : []);
    const underCursor = this.tiles[this.cursor];
    this.#listing = listing;
    this.tiles = rows.map(({ id }) => known.get(id) ?? this.#tile(id, edition));
    rows.forEach((row, at) => this.tiles[at].describe(row));
    this.cursor = Math.min(
      this.tiles.includes(underCursor) ? this.tiles.indexOf(underCursor) : this.cursor,
      rows.length - 1,
    );
    const elements = this.tiles.map(({ element }) => element);
    const shown = this.#grid.children;
    if (shown.length !== elements.length || elements.some((each, at) => each !== shown[at])) fill(this.#grid, elements);
    if (this.element.firstChild !== this.#grid) fill(this.element, [this.#grid]);
    const { store } = this.#context;
    store.set({ selected: store.state.selected.filter((id) => rows.some((row) => row.id === id)) });
    this.#arrange();
    this.#mark();
  }

  /** @type {(index: number, extendsSelection?: boolean) => void} */
  moveTo(index, extendsSelection = false) {
    this.#isLost = false;
    this.cursor = Math.min(Math.max(index, 0), this.tiles.length - 1);
    if (extendsSelection) {
      const [from, to] = [this.#anchor, this.cursor].sort((one, other) => one - other);
      this.#context.store.set({ selected: this.tiles.slice(from, to + 1).map(({ id }) => id) });
    } else this.#anchor = this.cursor;
    this.#mark();
    this.tiles[this.cursor].element.scrollIntoView({ block: "nearest" });
  }

  toggleSelected() {
    if (!this.current) return;
    const [{ store }, { id }] = [this.#context, this.current];
    const { selected } = store.state;
    store.set({ selected: selected.includes(id) ? selected.filter((other) => other !== id) : [...selected, id] });
  }

  /**
   * Gives the verdict to the selected tiles, or else to the one under the cursor, which then moves on.
   * @param {string | null} verdict
   */
  decide(verdict) {
    const { store, reviewing, notices } = this.#context;
    if (!this.#listing) return;
    const { selected } = store.state;
    if (!selected.length && !this.current) {
      notices.post({ text: "Nothing was changed. The dataset has been edited, so choose the tile again." }, "review");
      return;
    }
    const episodes = selected.length ? selected : [this.tiles[this.cursor].id];
    const whom = episodes.length > 1 ? counted(episodes.length, "episode") : `episode ${episodes[0]}`;
    const label = `${verdict ?? "clear the verdict of"} ${whom}`;
    const { shown, rows } = this.#listing;
    reportChange(this.#context, reviewing.edit({ episodes, shown, since: lastChangeIn(rows) }, { verdict }, label));
    store.set({ selected: [] });
    if (!selected.length) this.moveTo(this.cursor + 1);
  }

  /** @param {Listing} listing */
  #offerThumbnails(listing) {
    const accept = () => {
      this.#mayFetch = true;
      this.show(listing);
    };
    const text = `The thumbnails of this page need a download of up to ${listing.pictureCost}. `;
    fill(this.element, [el("p", "eb-empty", text, button("eb-button", accept, "Fetch thumbnails"))]);
  }

  /** @type {(id: number, edition: string) => Tile} */
  #tile(id, edition) {
    /** @param {MouseEvent} event */
    const onPick = (event) => {
      event.preventDefault();
      event.stopPropagation();
      this.moveTo(this.tiles.indexOf(tile), event.shiftKey);
      if (!event.shiftKey) this.toggleSelected();
      this.#grid.focus({ preventScroll: true });
    };
    /** @param {number} aspect */
    const onShape = (aspect) => {
      if (this.#hasShape) return;
      [this.#hasShape, this.#aspect] = [true, Math.min(Math.max(aspect, 0.6), 2.4)];
      this.#arrange();
    };
    /** @type {Tile} */
    const tile = new Tile(this.#context, id, edition, { onPick, onShape });
    return tile;
  }

  #arrange() {
    if (!this.isShown) return;
    const [grid, aspect] = [this.#grid, this.#aspect];
    const top = grid.getBoundingClientRect().top + (grid.closest(".eb-pane")?.scrollTop ?? 0);
    const room = { count: this.tiles.length, aspect, width: grid.clientWidth, height: innerHeight - top - 18 };
    this.columns = columnsFor(this.#context.store.state.size, room);
    const width = (room.width + GAP) / this.columns - GAP;
    grid.style.gridTemplateColumns = `repeat(${this.columns}, minmax(0, 1fr))`;
    grid.style.setProperty("--aspect", String(aspect));
    grid.classList.toggle("eb-small-tiles", width < CAPTIONED);
    const height =
      PICTURE_HEIGHTS.find((each) => each >= (devicePixelRatio * width) / aspect) ?? PICTURE_HEIGHTS.at(-1);
    for (const tile of this.tiles) tile.showPicture(height);
  }

  #mark() {
    const { selected } = this.#context.store.state;
    this.tiles.forEach(({ id, element }) => {
      element.ariaSelected = String(selected.includes(id));
      element.classList.toggle("eb-current", id === this.current?.id);
    });
  }
}
