/** Keeps the Dataset page's view in the address bar, and leads from it to episodes. */

import { currentLink, DATASET_KEYS, FILTER_KEYS, readable, sameParameters } from "../shared/address.js";
import { el } from "../shared/dom.js";
import { EPISODE_FORGOTTEN } from "../shared/request.js";
import { changeDetector } from "../shared/store.js";
import { listedBy } from "./episodes/order.js";
import { POSITION_STEP } from "./episodes/tile.js";

/** @import { Given, State } from "./types.js" */

const SETTLE_MS = 400;

const DEFAULTS = { camera: "", size: "fit", at: null, only: "all", colour: "", path: "", turn: "", per: "", among: "" };
const PLAIN = /** @type {(keyof typeof DEFAULTS)[]} */ (Object.keys(DEFAULTS));
/** These outlast a change of dataset or filter. */
const LASTING = /** @type {const} */ ([...PLAIN, "view", "columns", "x", "y", "others"]);
const OF_OTHER_DATASET = new RegExp(`^[b-h]\\.(${DATASET_KEYS.join("|")})$`);
/** A ranking lasts only as long as a server, so this page keeps its name out of the link. */
const ASKED = FILTER_KEYS.filter((name) => name !== "ranking");
const PAGE_SIZES = { fit: 120, other: 48 };

/** @type {{address: Given["address"], state: State} | undefined} This tab's last view. */
let latest;
/** The parameters of the link that was followed last. They outlast this page, in case it is built once more. */
let followed = "";

/**
 * Returns the link's view. Links that Python makes, as in the sidebar, have none, and then the last view is kept.
 * @param {Given} given
 */
export function firstView(given) {
  const view = { ...readLink(given), question: { where: "", sort: "", group: "" }, names: null, ranking: "" };
  if (latest?.address.source !== given.address.source) return view;
  const { address, state } = latest;
  // The player's link spells out the order that this page's may leave unsaid.
  const isSameFilter = [state.filter, listedBy(state)].some((each) => sameParameters(each, view.filter, ASKED));
  const isSameList = isSameFilter && sameParameters(address, given.address);
  const ranking = isSameList && state.tab === "episodes" ? state.ranking : "";
  const isOurs =
    history.state?.hasView ||
    ["tab", "page", "from", "column", "b.source", ...LASTING].some((name) => currentLink().has(name));
  if (isOurs) return { ...view, ranking };
  const lasting = Object.fromEntries(LASTING.map((name) => [name, state[name]]));
  const tab = Object.keys(view.filter).length && !isSameFilter ? view.tab : state.tab;
  const filter = isSameFilter ? state.filter : view.filter;
  return { ...view, ...lasting, tab, filter, ranking, from: isSameList ? state.from : 0 };
}

/**
 * A link to the list opens the table unless it says otherwise. Whoever comes from another tab sees the pictures first.
 * @type {(given: Given, tab: string) => string}
 */
const usualView = ({ isRemote }, tab) => (tab === "episodes" || isRemote ? "table" : "gallery");

/** @param {Given} given */
function readLink(given) {
  const link = currentLink();
  const text = (/** @type {string} */ name) => link.get(name) ?? "";
  const count = (/** @type {string} */ name) => Math.min(Math.max(Math.floor(Number(text(name))) || 0, 0), 1e9);
  // The Insights tab of release 0.2.0 had the plot, which showed every episode and called `steps` `length`.
  const isInsightsPlot = text("tab") === "insights" && text("view") !== "plot" && Boolean(text("x") || text("y"));
  const axis = (/** @type {string} */ name) => (isInsightsPlot && text(name) === "length" ? "steps" : text(name));
  const filter = Object.fromEntries(
    [...link].filter(([name, value]) => value && ASKED.includes(name) && !isInsightsPlot).sort(),
  );
  const tab = isInsightsPlot ? "episodes" : (link.get("tab") ?? (Object.keys(filter).length ? "episodes" : "overview"));
  const view = isInsightsPlot ? "plot" : text("view").replace("motion", "table");
  const [page, at] = [count("page"), Number(link.get("at") || NaN)];
  const size =
    ["fit", "medium", "large"].find((name) => name === text("size")) ?? (page > 1 && view ? "medium" : "fit");
  return {
    filter,
    tab,
    view: ["gallery", "table", "plot"].includes(view) ? view : usualView(given, tab),
    columns: text("view") === "motion" ? ["steps", ...Object.keys(given.measures)] : link.getAll("column"),
    colour: text("colour"),
    x: axis("x"),
    y: axis("y"),
    path: text("path"),
    turn: text("turn"),
    per: text("per"),
    among: text("among"),
    others: Object.fromEntries([...link].filter(([name, value]) => value && OF_OTHER_DATASET.test(name))),
    from: page > 1 ? (page - 1) * PAGE_SIZES[view === "gallery" && size === "fit" ? "fit" : "other"] : count("from"),
    camera: text("camera"),
    size,
    at: at >= 0 && at <= 100 ? POSITION_STEP * Math.round(at / POSITION_STEP) : DEFAULTS.at,
    only: text("only") === "kept" ? "kept" : "all",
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
    store.watch(["filter", "tab", "from", "ranking", ...LASTING], () => this.write());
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
      if (!this.#isOurs) return;
      const [view, { filter }] = [readLink(given), store.state];
      // The link may list the same filter in another order. As a new one, it would end the selection.
      store.set(sameParameters(filter, view.filter, ASKED) ? { ...view, filter } : view);
    };
    addEventListener("popstate", followLink, { signal: closed });
  }

  get #isOurs() {
    if (["step", "episodes"].some((name) => currentLink().has(name)) && location.search === followed) return false;
    return !this.#isLeaving && location.pathname === this.#path && linkedDataset() === this.#dataset;
  }

  write() {
    if (!this.#isOurs) return;
    latest = { address: this.#given.address, state: this.#store.state };
    const episode = currentLink().get("episode"); // so that the sidebar leads back to it
    history.replaceState({ hasView: true }, "", this.toThisPage() + (episode ? `&episode=${Number(episode)}` : ""));
    this.#dataset = linkedDataset();
  }

  /**
   * @param {Partial<State>} [changes] They lead to another view of the page.
   * @param {Record<string, string>} [address]
   */
  toThisPage(changes = {}, address = this.#given.address) {
    const state = { ...this.#store.state, ...changes };
    const { filter, tab, view, from } = state;
    const query = new URLSearchParams({ ...address, ...state.others, ...filter });
    if (tab !== (Object.keys(filter).length ? "episodes" : "overview")) query.set("tab", tab);
    if (view !== usualView(this.#given, tab)) query.set("view", view);
    for (const name of PLAIN) if (state[name] !== DEFAULTS[name]) query.set(name, String(state[name]));
    for (const name of /** @type {const} */ (["x", "y"]))
      if (view === "plot" && state[name]) query.set(name, state[name]);
    for (const name of state.columns) query.append("column", name);
    if (from) query.set("from", String(from));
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
    // A link to another view of this page has been followed in full by now.
    this.#isLeaving = location.pathname !== this.#path || linkedDataset() !== this.#dataset;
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
