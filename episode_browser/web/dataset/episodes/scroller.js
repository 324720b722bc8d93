/** The list of episodes, as tiles or as a table. However long it is, only what is near the screen exists. */

import { button, el, fill, onResize } from "../../shared/dom.js";
import { changeDetector } from "../../shared/store.js";
import { CAPTIONED, columnsFor, GAP, tileSize } from "./fit.js";
import { HEADING_HEIGHT, Layout } from "./layout.js";
import { listedBy } from "./order.js";
import { colourOf, keyOf, narrow } from "./question.js";
import { ROW_HEIGHT, tableHeadings, TableRow, tableWidths } from "./row.js";
import { Tile } from "./tile.js";

/** @import { Context } from "../types.js" */
/** @import { Item, Listing, Row } from "./types.js" */

/**
 * @typedef {object} Listeners
 * @property {(first: number, stop: number) => void} onShow These rows are on screen.
 * @property {(index: number, withShift: boolean) => void} onPick
 * @property {(index: number, key: string) => void} onButton A button of that row stands for this key.
 * @property {(index: number, row: Row) => {isSelected: boolean, isCurrent: boolean}} stateOf
 */

const PICTURE_HEIGHTS = [90, 180, 360]; // The server draws these.
const TALLEST = 15_000_000; // Browsers cannot scroll a taller element, so a longer list scrolls faster.
const MARGIN = 4; // The outline of a tile needs this room.
const LINK_DELAY_MS = 400;

export class Scroller {
  #headings = el("div", { class: "eb-row eb-headings", role: "row" });
  #canvas = el("div", { class: "eb-canvas", role: "presentation" });
  element = el(
    "div",
    { class: "eb-scroller", "aria-label": "Episodes", "aria-multiselectable": "true", tabindex: 0 },
    this.#headings,
    this.#canvas,
  );
  layout = new Layout([], 0, 1, ROW_HEIGHT);
  /** @type {Map<string, {item: Item, index: number, hasChanged: (...values: unknown[]) => boolean}>} */
  #items = new Map();
  /** @type {Map<number, HTMLElement>} */
  #groupHeadings = new Map();
  /** @type {Listing | undefined} */
  #listing;
  #isGallery = false;
  #aspect = 4 / 3;
  #hasShape = false;
  #tileWidth = 0;
  /** This row stays at the top when the layout changes. */
  #first = 0;
  /** The list was last put or seen at this `scrollTop`. Any other value comes from the user. */
  #restingAt = 0;
  #timer = 0;
  #haveHeadingsChanged = changeDetector();
  #haveGroupsChanged = changeDetector();
  #hasLayoutChanged = changeDetector();
  #context;
  #listeners;

  /**
   * @param {Context} context
   * @param {Listeners} listeners
   */
  constructor(context, listeners) {
    this.#context = context;
    this.#listeners = listeners;
    const { store, closed } = context;
    store.watch(["camera"], () => (this.#hasShape = false));
    store.watch(["from", "filter"], ({ from }) => {
      clearTimeout(this.#timer);
      if (from === this.#first) return;
      this.#first = from;
      this.#hasLayoutChanged = changeDetector();
    });
    store.watch(["from", "at", "camera", "size", "dark", "names", "question", "selected"], () => this.draw());
    this.element.addEventListener("scroll", () => this.#onScroll());
    onResize(this.element, closed, () => this.draw());
  }

  get isShown() {
    return Boolean(this.#listing) && this.element.isConnected && this.element.clientWidth > 0;
  }

  /** @param {Row} row */
  itemOf(row) {
    return this.#items.get(keyOf(row))?.item;
  }

  /** @type {(listing: Listing | undefined, isGallery: boolean) => void} */
  show(listing, isGallery) {
    if (listing?.edition !== this.#listing?.edition || isGallery !== this.#isGallery) {
      this.#items.forEach(({ item }) => item.element.remove());
      this.#items.clear();
    }
    [this.#listing, this.#isGallery] = [listing, isGallery];
    this.element.role = isGallery ? "listbox" : "grid";
    this.element.classList.toggle("eb-gallery", isGallery);
    this.#headings.hidden = isGallery;
    this.draw();
  }

  /** Goes to the top, even if the link has not yet been told of the last scrolling. */
  rewind() {
    clearTimeout(this.#timer);
    [this.#first, this.#hasLayoutChanged] = [0, changeDetector()];
    this.#context.store.set({ from: 0 });
  }

  /** @param {number} index */
  reveal(index) {
    const { top } = this.layout.placeOf(index);
    const lowest = top + this.layout.lineHeight + 2 * MARGIN - this.#height;
    const highest = top - (this.#listing?.groups.length ? HEADING_HEIGHT : 0);
    this.element.scrollTop = Math.min(Math.max(this.#offset, lowest), highest) / this.#speed;
    this.#onScroll();
  }

  get #height() {
    return this.element.clientHeight - this.#headings.offsetHeight;
  }

  get #speed() {
    return this.layout.height > TALLEST ? (this.layout.height - this.#height) / (TALLEST - this.#height) : 1;
  }

  /** Returns how far down the whole list the top of the screen is. */
  get #offset() {
    return this.element.scrollTop * this.#speed;
  }

  #onScroll() {
    if (!this.isShown) return;
    if (this.element.scrollTop !== this.#restingAt) {
      this.#restingAt = this.element.scrollTop;
      this.#first = this.layout.indexAt(this.#offset + this.layout.lineHeight / 2);
      clearTimeout(this.#timer);
      this.#timer = window.setTimeout(() => this.#context.store.set({ from: this.#first }), LINK_DELAY_MS);
    }
    this.draw();
  }

  /** @param {Listing} listing */
  #arrange(listing) {
    const { total, groups } = listing;
    const height = this.#height - 2 * MARGIN - groups.length * HEADING_HEIGHT;
    const room = { count: total, aspect: this.#aspect, width: this.element.clientWidth - 2 * MARGIN, height };
    // Many groups cannot fit one screen, so the smallest tiles would gain nothing.
    const { size } = this.#context.store.state;
    const hasManyGroups = height < this.#height / 2;
    const columns = this.#isGallery ? columnsFor(size === "fit" && hasManyGroups ? "medium" : size, room) : 1;
    const { width, lineHeight } = this.#isGallery ? tileSize(columns, room) : { width: 0, lineHeight: ROW_HEIGHT };
    const { template, least } = tableWidths(listing);
    this.#tileWidth = width;
    this.layout = new Layout(
      groups.map(({ count }) => count),
      total,
      columns,
      lineHeight,
    );
    this.#canvas.style.height = `${Math.min(this.layout.height + 2 * MARGIN, TALLEST)}px`;
    this.element.style.cssText = `--aspect: ${this.#aspect}; --tile: ${width}px; --columns: ${template}; --least: ${this.#isGallery ? 0 : least}px`;
    this.element.classList.toggle("eb-small-tiles", width < CAPTIONED);
    if (this.#hasLayoutChanged(columns, lineHeight, listing.question)) {
      const first = Math.min(this.#first, total - 1);
      this.element.scrollTop = first > 0 ? this.layout.placeOf(first).top / this.#speed : 0;
      this.#restingAt = this.element.scrollTop;
    }
  }

  draw() {
    const listing = this.#listing;
    if (!listing || !this.isShown) {
      this.#hasLayoutChanged = changeDetector(); // A list that is hidden loses its place.
      return;
    }
    const { store } = this.#context;
    const asked = listedBy(store.state);
    const hasLikeness = listing.leastLikeness !== null;
    if (
      this.#haveHeadingsChanged(
        listing.columns,
        listing.areMoments,
        hasLikeness,
        store.state.question.sort,
        store.state.names,
      )
    )
      fill(this.#headings, tableHeadings(this.#context, listing));
    this.#arrange(listing);
    const [layout, offset] = [this.layout, this.#offset];
    const first = layout.indexAt(offset - layout.lineHeight);
    const stop = Math.min(layout.indexAt(offset + this.#height + 2 * layout.lineHeight), listing.total);
    const shift = this.element.scrollTop - offset + (this.#isGallery ? MARGIN : 0);
    const before = this.#items;
    this.#items = new Map();
    for (
      let index = Math.max(first, listing.start);
      index < Math.min(stop, listing.start + listing.rows.length);
      index++
    ) {
      const row = listing.rows[index - listing.start];
      const entry = before.get(keyOf(row)) ?? { item: this.#item(row), index, hasChanged: changeDetector() };
      this.#items.set(keyOf(row), Object.assign(entry, { index }));
      if (entry.hasChanged(row, listing.columns, listing.named, asked)) entry.item.describe(row, listing);
      this.#place(entry.item, row, index, shift);
    }
    for (const [key, { item }] of before) if (!this.#items.has(key)) item.element.remove();
    this.#order();
    this.#drawGroups(listing, shift);
    this.#listeners.onShow(first, stop);
  }

  /** @type {(item: Item, row: Row, index: number, shift: number) => void} */
  #place(item, row, index, shift) {
    const [{ element }, { top, column }, legend] = [item, this.layout.placeOf(index), this.#listing?.legend];
    const { isSelected, isCurrent } = this.#listeners.stateOf(index, row);
    element.style.top = `${top + shift}px`;
    element.style.left = `${this.#isGallery ? MARGIN + column * (this.#tileWidth + GAP) : 0}px`;
    const colour = legend && row.colour !== null ? colourOf(legend, row.colour, this.#context.store.state.dark) : "";
    element.style.setProperty("--colour", colour);
    element.ariaSelected = String(isSelected);
    element.classList.toggle("eb-current", isCurrent);
    element.dataset.verdict = row.review.verdict ?? "";
    const needed = (devicePixelRatio * this.#tileWidth) / this.#aspect;
    item.showPicture?.(PICTURE_HEIGHTS.find((each) => each >= needed) ?? Math.max(...PICTURE_HEIGHTS));
  }

  /** Puts the elements in the rows' order, for screen readers. It moves none that is in order, which would lose a click. */
  #order() {
    let next = this.#canvas.firstChild;
    for (const { item } of this.#items.values()) {
      if (item.element === next) next = next.nextSibling;
      else this.#canvas.insertBefore(item.element, next);
    }
  }

  /** @type {(listing: Listing, shift: number) => void} */
  #drawGroups({ groups, question }, shift) {
    if (this.#haveGroupsChanged(groups, question.group)) {
      this.#groupHeadings.forEach((element) => element.remove());
      this.#groupHeadings.clear();
    }
    groups.forEach(({ label, condition, count }, at) => {
      if (!this.#groupHeadings.has(at)) {
        const name = condition
          ? button({ title: "List only these" }, () => narrow(this.#context.store, condition), label)
          : el("b", {}, label);
        const heading = el(
          "h3",
          "eb-group",
          el("span", "eb-muted", question.group),
          name,
          el("span", "eb-muted", count.toLocaleString("en")),
        );
        this.#groupHeadings.set(at, this.#canvas.appendChild(heading));
      }
      this.#groupHeadings.get(at)?.style.setProperty("top", `${this.layout.headingTop(at) + shift}px`);
    });
  }

  /** @type {(row: Row) => Item} */
  #item(row) {
    /** @param {MouseEvent} event */
    const onPick = (event) => {
      event.preventDefault();
      event.stopPropagation();
      const entry = this.#items.get(keyOf(row));
      if (entry) this.#listeners.onPick(entry.index, event.shiftKey);
      this.element.focus({ preventScroll: true });
    };
    /** @param {string} key */
    const press = (key) => {
      const entry = this.#items.get(keyOf(row));
      this.element.focus({ preventScroll: true });
      if (entry) this.#listeners.onButton(entry.index, key);
    };
    const actions = { onPick, onWhy: () => press("w"), onLike: () => press("m") };
    /** @param {number} aspect */
    const onShape = (aspect) => {
      if (this.#hasShape) return;
      [this.#hasShape, this.#aspect] = [true, Math.min(Math.max(aspect, 0.6), 2.4)];
      this.draw();
    };
    return this.#isGallery ? new Tile(this.#context, row, actions, onShape) : new TableRow(this.#context, row, actions);
  }
}
