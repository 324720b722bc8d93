/** Streamlit's entry to the list of episodes beside the player. It follows the link's filter. */

import { anySignal } from "../../shared/aborting.js";
import { readable } from "../../shared/address.js";
import { changeDetector } from "../../shared/store.js";
import { OPEN_EPISODE } from "./address-bar.js";
import { navigate } from "./connection.js";
import { EPISODE_SHOWN } from "./player.js";
import { button, el, fill, isDark, setText } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { editMarks, verdictMark, worstMark } from "../../shared/review-marks.js";
import { watchReviews } from "../../shared/reviewing.js";
import { Thumbnail, thumbnailUrl } from "../../shared/thumbnail.js";
import { foldWhenNarrow } from "./folding.js";

/** @import { Listing, Row } from "../../dataset/episodes/types.js" */

/**
 * @typedef {object} Given
 * @property {{dataset: string, lastReview: string}} urls
 * @property {number} id The episode in the player.
 * @property {Record<string, string>} address
 * @property {Record<string, string>} filter
 * @property {boolean} hasCameras
 * @property {boolean} isRemote
 */

const LISTED = 100;
const SETTLE_MS = 120; // the player's own requests go first
const WHILE_SCANNING_MS = 4000;

/** @type {WeakMap<HTMLElement, EpisodeList>} */
const lists = new WeakMap();
/** @type {Set<string>} Remote datasets whose thumbnails the viewer has asked for. */
const fetchesPictures = new Set();

/** @param {{data: Given, parentElement: HTMLElement}} component */
export function mount({ data, parentElement }) {
  let list = lists.get(parentElement);
  if (!list || list.closed.aborted || list.given.urls.dataset !== data.urls.dataset) {
    list?.close();
    list = new EpisodeList(data, parentElement);
    lists.set(parentElement, list);
  }
  list.follow(data);
  return () => lists.get(parentElement)?.close();
}

class EpisodeList {
  #closing = new AbortController();
  closed = this.#closing.signal;
  #count = el("span", "eb-muted");
  #list = el("div", "eb-side-list");
  /** @type {Map<number, {element: HTMLElement, thumbnail: Thumbnail, text: HTMLElement, hasChanged: (...values: unknown[]) => boolean}>} */
  #items = new Map();
  #edition = "";
  #timer = 0;
  #asking = new AbortController();
  #hasScrolled = false;
  #root;
  #offer;

  /**
   * @param {Given} given
   * @param {HTMLElement} parent
   */
  constructor(given, parent) {
    this.given = given;
    const fetchPictures = () => fetchesPictures.add(given.urls.dataset) && this.#refreshIn(0);
    const title = "Show thumbnails. Each one downloads a part of its episode.";
    this.#offer = button({ class: "eb-chip", title, hidden: true }, fetchPictures, "Thumbnails");
    const header = el("header", {}, this.#count, this.#offer);
    this.#root = parent.appendChild(el("nav", { class: "eb eb-side", "aria-label": "Episodes" }, header, this.#list));
    watchReviews(given.urls.lastReview, this.closed, () => this.#refreshIn(SETTLE_MS));
    addEventListener("resize", () => this.#fit(), { signal: this.closed });
    /** @param {Event} event */
    const mark = (event) => this.follow({ ...this.given, id: /** @type {CustomEvent<number>} */ (event).detail });
    addEventListener(EPISODE_SHOWN, mark, { signal: this.closed });
    foldWhenNarrow(this.closed);
  }

  /** @param {Given} given */
  follow(given) {
    this.#hasScrolled &&= given.id === this.given.id;
    this.given = given;
    this.#root.classList.toggle("eb-dark", isDark(this.#root));
    this.#markCurrent();
    this.#refreshIn(SETTLE_MS);
  }

  close() {
    this.#closing.abort();
    this.#root.remove();
  }

  /** @param {number} pause */
  #refreshIn(pause) {
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.#refresh(), pause);
  }

  async #refresh() {
    const { urls, filter, id } = this.given;
    this.#asking.abort();
    this.#asking = new AbortController();
    const signal = anySignal(this.closed, this.#asking.signal);
    const query = new URLSearchParams({ ...filter, around: String(id), size: String(LISTED), columns: "[]" });
    /** @type {Listing | undefined} The player says what is wrong, and runs the page again when it is mended. */
    const listing = await fetch(`${urls.dataset}/episodes?${query}`, { signal })
      .then((response) => (response.ok ? response.json() : undefined))
      .catch(() => undefined);
    if (!listing || signal.aborted) return;
    this.#show(listing);
    if (listing.isScanning) this.#refreshIn(WHILE_SCANNING_MS);
  }

  /** @param {Listing} listing */
  #show({ rows, matching, edition, question, sceneCamera }) {
    const { urls, hasCameras, isRemote } = this.given;
    const hasPictures = hasCameras && (!isRemote || fetchesPictures.has(urls.dataset));
    if (this.#edition !== edition) this.#items.clear();
    this.#edition = edition;
    const all = question.where ? `${matching.toLocaleString("en")} matching` : counted(matching, "episode");
    setText(this.#count, matching > rows.length ? `Nearest ${rows.length} of ${matching.toLocaleString("en")}` : all);
    this.#offer.hidden = !hasCameras || hasPictures;
    this.#items = new Map(rows.map((row) => [row.id, this.#items.get(row.id) ?? this.#item(row.id)]));
    for (const row of rows) this.#update(row, hasPictures, sceneCamera);
    const elements = [...this.#items.values()].map(({ element }) => element);
    const isSame =
      elements.length === this.#list.children.length && elements.every((each, at) => each === this.#list.children[at]);
    if (!isSame) fill(this.#list, elements);
    this.#hasScrolled &&= isSame;
    this.#fit();
    this.#markCurrent();
  }

  /** @param {number} id */
  #item(id) {
    const [thumbnail, text] = [new Thumbnail(), el("div")];
    const element = el("a", { "data-id": id }, thumbnail.element, text);
    element.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
      event.preventDefault();
      element.blur();
      const isUnanswered = dispatchEvent(new CustomEvent(OPEN_EPISODE, { detail: id, cancelable: true }));
      if (isUnanswered) navigate(element.href);
    });
    return { element, thumbnail, text, hasChanged: changeDetector() };
  }

  /** @type {(row: Row, hasPictures: boolean, camera: string | null) => void} */
  #update(row, hasPictures, camera) {
    const { urls, address, filter } = this.given;
    const item = this.#items.get(row.id);
    if (!item?.hasChanged(row, filter, hasPictures, camera)) return;
    const query = new URLSearchParams({ ...address, episode: String(row.id), ...filter });
    item.element.setAttribute("href", `?${readable(query)}`);
    item.element.title = row.task ?? "";
    item.element.dataset.verdict = row.review.verdict ?? "";
    item.thumbnail.element.hidden = !hasPictures;
    const wanted = { edition: this.#edition, camera, at: 100, height: 90 };
    if (hasPictures) item.thumbnail.show(thumbnailUrl(urls.dataset, row.id, wanted));
    const length = row.length !== null && el("span", "eb-muted", counted(row.length, "step"));
    const heading = el("div", {}, el("b", {}, String(row.id)), worstMark(row), ...editMarks(row));
    fill(item.text, [heading, verdictMark(row) || length]);
  }

  #markCurrent() {
    for (const [id, { element }] of this.#items) element.ariaCurrent = id === this.given.id ? "true" : null;
    const current = this.#items.get(this.given.id)?.element;
    if (!current || this.#hasScrolled) return;
    this.#hasScrolled = true;
    const { scrollTop, clientHeight } = this.#list;
    const isInView =
      current.offsetTop > scrollTop && current.offsetTop + 2 * current.offsetHeight < scrollTop + clientHeight;
    if (!isInView) this.#list.scrollTop = current.offsetTop - clientHeight / 3;
  }

  /** The list takes the rest of the sidebar's height. */
  #fit() {
    this.#list.style.maxHeight = `${Math.max(innerHeight - this.#list.getBoundingClientRect().top - 12, 200)}px`;
  }
}
