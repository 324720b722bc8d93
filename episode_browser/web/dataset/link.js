/** Keeps the Dataset page's view in the address bar, and leads from it to episodes. */

import { currentLink, DATASET_KEYS, FILTER_KEYS, readable, sameParameters } from "../shared/address.js";
import { el } from "../shared/dom.js";
import { EPISODE_FORGOTTEN } from "../shared/request.js";
import { changeDetector } from "../shared/store.js";
import { POSITION_STEP } from "./gallery/tile.js";

/** @import { Given, State } from "./types.js" */

const SETTLE_MS = 400;

const DEFAULTS = { view: "table", camera: "", size: "fit", at: 100, only: "all", x: "", y: "", path: "", turn: "" };
const LASTING = /** @type {(keyof typeof DEFAULTS)[]} */ (Object.keys(DEFAULTS));

/** @type {{source: string, tab: string, page: number, of: string, lasting: object} | undefined} This tab's last view. */
let latest;
/** The parameters of the link that was followed last. They outlast this page, in case it is built once more. */
let followed = "";

/**
 * Returns the link's view. Links that Python makes, as in the sidebar, have none, and then the last view is kept.
 * @param {Given} given
 */
export function firstView({ address }) {
  const view = readLink();
  const isOurs = history.state?.hasView || ["tab", "page", ...LASTING].some((name) => currentLink().has(name));
  if (isOurs || latest?.source !== address.source) return view;
  const isSameList = latest.of === JSON.stringify([address, view.filter]);
  const isOtherFilter = Object.keys(view.filter).length > 0 && !latest.of.endsWith(`${JSON.stringify(view.filter)}]`);
  return { ...view, ...latest.lasting, tab: isOtherFilter ? view.tab : latest.tab, page: isSameList ? latest.page : 1 };
}

function readLink() {
  const link = currentLink();
  const filter = Object.fromEntries([...link].filter(([name, value]) => value && FILTER_KEYS.includes(name)).sort());
  const page = Math.max(Math.floor(Number(link.get("page"))) || 1, 1);
  const [size, at] = [link.get("size") ?? "", Number(link.get("at") ?? DEFAULTS.at)];
  return {
    filter,
    tab: link.get("tab") ?? (Object.keys(filter).length ? "episodes" : "overview"),
    view: ["gallery", "motion"].find((name) => name === link.get("view")) ?? "table",
    x: link.get("x") ?? "",
    y: link.get("y") ?? "",
    path: link.get("path") ?? "",
    turn: link.get("turn") ?? "",
    page,
    camera: link.get("camera") ?? "",
    // A link that names a page but no size counts in pages of 48.
    size: ["fit", "medium", "large"].includes(size) ? size : page > 1 && link.has("view") ? "medium" : "fit",
    at: at >= 0 && at <= 100 ? POSITION_STEP * Math.round(at / POSITION_STEP) : DEFAULTS.at,
    only: link.get("only") === "kept" ? "kept" : "all",
  };
}

export class Link {
  #path = location.pathname;
  #given;
  #store;
  #navigate;
  /** This is the dataset as the address bar names it. If that changes, another dataset is on its way. */
  #dataset = linkedDataset();
  /** A run of this page that is still under way may put its path back for a moment. */
  #isLeaving = false;

  /**
   * @param {Given} given
   * @param {import("../shared/store.js").Store<State>} store
   * @param {AbortSignal} closed
   * @param {import("../shared/address.js").Router} router
   */
  constructor(given, store, closed, { runPage, navigate, onReconnect }) {
    this.#navigate = navigate;
    this.#given = given;
    this.#store = store;
    store.watch(["filter", "tab", "page", ...LASTING], () => this.write());
    // Python has to see the filter too, for the sidebar's links.
    let timer = 0;
    const hasChanged = changeDetector();
    hasChanged(store.state.filter);
    const runSoon = () => {
      clearTimeout(timer);
      timer = window.setTimeout(() => closed.aborted || !this.#isOurs || runPage(), SETTLE_MS);
    };
    store.watch(["filter"], ({ filter }) => hasChanged(filter) && runSoon());
    addEventListener(EPISODE_FORGOTTEN, runSoon, { signal: closed });
    onReconnect(closed, runPage);
    // The sidebar says how large the dataset is.
    store.watch(["overview"], ({ overview }) => overview && overview.about.count !== given.count && runSoon());
    const followLink = () => {
      this.#isLeaving = false;
      if (this.#isOurs) store.set(readLink());
    };
    addEventListener("popstate", followLink, { signal: closed });
  }

  get #isOurs() {
    if (["step", "episodes"].some((name) => currentLink().has(name)) && location.search === followed) return false;
    return !this.#isLeaving && location.pathname === this.#path && linkedDataset() === this.#dataset;
  }

  write() {
    if (!this.#isOurs) return;
    const { filter, tab, page } = this.#store.state;
    const lasting = Object.fromEntries(LASTING.map((name) => [name, this.#store.state[name]]));
    const of = JSON.stringify([this.#given.address, Object.fromEntries(Object.entries(filter).sort())]);
    latest = { source: this.#given.address.source, tab, page, of, lasting };
    const episode = currentLink().get("episode"); // so that the sidebar leads back to it
    history.replaceState({ hasView: true }, "", this.toThisPage() + (episode ? `&episode=${Number(episode)}` : ""));
    this.#dataset = linkedDataset();
  }

  toThisPage() {
    const { filter, tab, view, page } = this.#store.state;
    const query = new URLSearchParams({ ...this.#given.address, ...filter });
    if (tab !== (Object.keys(filter).length ? "episodes" : "overview")) query.set("tab", tab);
    for (const name of LASTING) {
      const isNeeded = name === "size" && view === "gallery" && page > 1;
      if (isNeeded || this.#store.state[name] !== DEFAULTS[name]) query.set(name, String(this.#store.state[name]));
    }
    if (page > 1) query.set("page", String(page));
    return `${location.origin}${this.#path}?${readable(query)}`;
  }

  /**
   * @param {number} id
   * @param {Record<string, string | number | null>} [more]
   */
  toEpisode(id, more = {}) {
    const query = new URLSearchParams({ ...this.#given.address, episode: String(id) });
    for (const [name, value] of Object.entries(more)) if (value !== null) query.set(name, String(value));
    return `${this.#path.replace(/dataset\/?$/, "episode")}?${readable(query)}`;
  }

  /** @param {number[]} ids */
  toComparison(ids) {
    return this.fromRoot(`compare?${readable(new URLSearchParams({ ...this.#given.address, episodes: String(ids) }))}`);
  }

  /** @param {string} link Relative to the app's root. */
  fromRoot(link) {
    return this.#path.replace(/dataset\/?$/, "") + link;
  }

  /**
   * Opens this tab of the page for the dataset under another layout.
   * @param {Record<string, string>} address
   */
  reopen(address) {
    const query = new URLSearchParams({ ...address, tab: this.#store.state.tab });
    if (!sameParameters(address, this.#given.address)) this.follow(`${this.#path}?${readable(query)}`);
  }

  /** @param {string} href */
  follow(href) {
    followed = new URL(href, location.href).search;
    this.#navigate(href);
    this.#isLeaving = true;
  }

  /**
   * Returns an ordinary link, which can be opened in a new tab, but does not load the whole app again in this one.
   * @param {string} href
   * @param {Parameters<typeof el>[1] & object} attributes
   * @param {...import("../shared/dom.js").Child} children
   */
  anchor(href, attributes, ...children) {
    const element = el("a", { ...attributes, href }, ...children);
    element.addEventListener("click", (event) => {
      event.stopPropagation();
      if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
      event.preventDefault();
      this.follow(element.href);
    });
    return element;
  }
}

const linkedDataset = () => JSON.stringify(DATASET_KEYS.map((name) => currentLink().get(name)));
