/** The episodes or moments that the filter picks: as a gallery, a table or a plot. */

import { button, choice, el, fill } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { request } from "../shared/transport.js";
import { changeDetector } from "../shared/store.js";
import { openDialog } from "./changes.js";
import { columnsDialog } from "./columns-dialog.js";
import { bulkButtons } from "./episodes/bulk.js";
import { FilterBox } from "./episodes/filter-box.js";
import { galleryControls } from "./episodes/gallery-controls.js";
import { listenForKeys } from "./episodes/keys.js";
import { likeBar } from "./episodes/like.js";
import { arrangingMenus, shownColumnsMenu } from "./episodes/menus.js";
import { listedBy, shownView, usualSort } from "./episodes/order.js";
import { MOST_SELECTED, Picking } from "./episodes/picking.js";
import { plotView } from "./episodes/plot.js";
import { colourOf, keyOf, narrow } from "./episodes/question.js";
import { Scroller } from "./episodes/scroller.js";
import { statusLine } from "./episodes/status-line.js";
import { WhyDialog } from "./episodes/why.js";
import { partialMark } from "./scan-bar.js";

/** @import { Context, State } from "./types.js" */
/** @import { Listing } from "./episodes/types.js" */

const FEWEST_FETCHED = 150;

/** @param {Context} context */
export function episodesPane(context) {
  const { given, store, feed } = context;
  /** @type {Listing | undefined} It is always of the present filter. */
  let listing;
  /** @type {Listing | undefined} This is the latest answer, which may not be on screen yet. */
  let newest;
  let [wanted, failure, mayFetchPictures] = [{ start: 0, size: FEWEST_FETCHED }, "", false];
  /** The feed does not ask the same again, which a search that goes on needs, and so does a filter that comes back. */
  let round = 0;
  /** It is set from when the tab is opened until its first answer, which is the only one that may move rows unasked. */
  let isOpening = false;
  let selectedKeys = new Set();
  /** @type {(state: State, rows: {start: number, size: number}) => string} */
  function route(state, { start, size }) {
    const { colour, columns } = state;
    const shown = columns.length ? JSON.stringify(columns) : "";
    return `episodes?${new URLSearchParams({ ...listedBy(state), colour, columns: shown })}&start=${start}&size=${size}&round=${round}`;
  }
  /** @type {(start: number, size: number) => Promise<Listing | undefined>} */
  const fetchRows = (start, size) =>
    request(`${given.urls.dataset}/${route(store.state, { start, size })}`, {})
      .then((response) => (response.ok ? response.json() : undefined))
      .catch(() => undefined);

  /** @param {string} ranking */
  function startOver(ranking) {
    [listing, newest, failure] = [undefined, undefined, ""];
    round++;
    wanted = { start: Math.max(store.state.from - FEWEST_FETCHED / 3, 0), size: FEWEST_FETCHED };
    store.set({ ranking });
  }
  // Whoever comes back from the player finds the list as it was left.
  startOver(store.state.ranking);
  const hasFilterChanged = changeDetector();
  hasFilterChanged(store.state.filter);
  store.watch(["filter"], ({ filter }) => {
    if (hasFilterChanged(filter)) startOver("");
    store.set({ question: { where: filter.where ?? "", sort: filter.sort ?? "", group: filter.group ?? "" } });
  });
  store.watch(["selected"], ({ selected }) => (selectedKeys = new Set(selected.map(keyOf))));
  const [box, picking] = [new FilterBox(context), new Picking(context, fetchRows)];
  const scroller = new Scroller(context, {
    onShow: fetchAround,
    onPick(index, withShift) {
      picking.moveTo(index, withShift);
      if (!withShift) picking.toggle();
    },
    onButton(index, key) {
      picking.moveTo(index);
      scroller.draw();
      act(key);
    },
    stateOf: (index, row) => ({
      isSelected: selectedKeys.has(keyOf(row)),
      isCurrent: index === picking.cursor && Boolean(picking.current),
    }),
  });
  const why = new WhyDialog(
    context,
    () => ({ row: picking.current, listing }),
    (key) => act(key),
  );
  const focusFilter = () => box.element.querySelector("input")?.focus();
  const takeOffer = () => listing?.hasNewOrder && reorder();
  /** @type {(key: string) => void} */
  const act = listenForKeys(context, { scroller, picking, why, focusFilter, reorder: takeOffer });
  const [status, like] = [statusLine(context, () => listing, takeOffer), likeBar(context)];
  const [bulk, plot] = [bulkButtons(context, picking, () => listing), plotView(context, () => listing)];
  const views = choice("View", { gallery: "Gallery", table: "Table", plot: "Plot" }, (view) => store.set({ view }));
  const controls = {
    gallery: galleryControls(context),
    table: shownColumnsMenu(context, () => listing),
    plot: plot.controls,
  };
  const count = el("span", { role: "status", class: "eb-count" });
  const [legend, message] = [el("div", "eb-tools eb-colours"), el("p", "eb-empty")];
  const showAll = button("eb-button", () => store.set({ filter: {}, from: 0 }), "Show all episodes");
  const body = el("div", "eb-list-body", message, scroller.element, plot.element);

  /**
   * Fetches the rows on screen and a screenful on either side, before the scrolling reaches the end of those at hand.
   * @type {(first: number, stop: number) => void}
   */
  function fetchAround(first, stop) {
    const margin = Math.ceil((stop - first) / 3);
    const isCovered =
      wanted.start <= Math.max(first - margin, 0) &&
      wanted.start + wanted.size >= Math.min(stop + margin, listing?.total ?? 0);
    if (!listing || isCovered) return;
    const size = Math.min(Math.max(9 * margin, FEWEST_FETCHED), MOST_SELECTED);
    wanted = { start: Math.max(Math.round((first + stop - size) / 2), 0), size };
    update();
  }

  /** Lists the same question by the newest ranking, from the top. */
  function reorder() {
    scroller.rewind();
    picking.startAt(0);
    startOver("");
    show();
    update();
  }

  const haveColoursChanged = changeDetector();
  function show() {
    const { overview, dark } = store.state;
    const hasCameras = Boolean(overview?.about.cameras.length);
    const view = shownView(store.state);
    views.show(view);
    views.element.firstElementChild?.toggleAttribute("hidden", !hasCameras);
    views.element.lastElementChild?.toggleAttribute("hidden", overview?.about.count === 1);
    for (const [name, element] of Object.entries(controls)) element.hidden = name !== view;
    status.update();
    box.mark(Boolean(failure));
    bulk.update();
    // The last list stays, dimmed and out of reach, until the next is there.
    body.inert = (!listing || isOpening) && !failure;
    if (!overview || !(listing || failure)) return;
    fill(count, listing ? [counts(listing, overview.about), listing.isPartial && partialMark()] : []);
    like.showPicture(listing?.pictureCost && !mayFetchPictures ? undefined : listing?.edition);
    if (haveColoursChanged(listing?.legend, dark)) fill(legend, listing ? legendOf(context, listing) : []);
    const cost = view === "gallery" && !mayFetchPictures && listing?.pictureCost;
    const accept = () => {
      mayFetchPictures = true;
      show();
    };
    const empty =
      listing &&
      !listing.total &&
      (listing.isSearching ? "Searching…" : `No ${listing.areMoments ? "moment" : "episode"} matches.`);
    const offer = cost && [
      `A screenful of thumbnails needs a download of up to ${cost}. `,
      button("eb-button", accept, "Fetch thumbnails"),
    ];
    fill(message, offer && !empty ? offer : [failure || empty, " ", !listing?.isSearching && showAll]);
    Object.assign(message, { hidden: !(failure || empty || offer), role: failure ? "alert" : null });
    message.classList.toggle("eb-caution", Boolean(failure));
    scroller.element.hidden = !message.hidden || view === "plot";
    plot.element.hidden = !message.hidden || view !== "plot";
    scroller.show(listing, view === "gallery");
    if (!plot.element.hidden) plot.draw();
    why.update();
  }

  /** @param {Listing} answer */
  async function receive(answer) {
    const isDue = isOpening && answer.hasNewOrder;
    isOpening = false;
    if (isDue) return reorder();
    newest = answer;
    store.set({ ranking: answer.ranking });
    const [cursor, wasInSight] = [picking.cursor, picking.current && scroller.itemOf(picking.current)];
    if (!(await picking.follow(answer, () => newest === answer))) return;
    [listing, failure] = [answer, ""];
    // The view's usual order is no part of the question, or it would stay when the view changes.
    store.set({ question: { ...answer.question, sort: store.state.filter.sort ? answer.question.sort : "" } });
    show();
    // Judged episodes may leave the list, and the one that the keys act on must not go off the screen with them.
    if (wasInSight && picking.cursor !== cursor && scroller.isShown) scroller.reveal(picking.cursor);
    if (!answer.isSearching) return;
    round++;
    update();
  }
  /** @param {string} text */
  function fail(text) {
    [listing, newest, failure, isOpening] = [undefined, undefined, text, false];
    picking.follow(undefined);
    show();
  }
  let [sort, tab] = [usualSort(store.state), store.state.tab];
  store.watch(["filter"], (state) => (sort = usualSort(state)));
  store.watch(["tab"], (state) => {
    isOpening = state.tab !== tab && Boolean(listing?.ranking);
    tab = state.tab;
    if (isOpening) round++;
  });
  /** @type {() => void} */
  const update = feed.follow(
    (state) => state.tab === "episodes" && route(state, wanted),
    ["tab", "filter", "colour", "columns"],
    receive,
    fail,
  );
  feed.follow(
    (state) => state.tab === "episodes" && "names",
    ["tab"],
    (names) => store.set({ names }),
  );
  store.watch(["view", "overview"], (state) => {
    if (usualSort(state) === sort) return;
    sort = usualSort(state);
    if (state.filter.sort) return;
    if (listing) reorder();
    else update();
  });
  store.watch(["overview", "view", "filter", "dark", "tab"], show);

  const addColumns = button("eb-button", () => openDialog(context, columnsDialog(context)), "Your columns…");
  return el(
    "div",
    "eb-episodes-pane",
    el("div", "eb-tools eb-question", box.element, el("span", "eb-tools", ...arrangingMenus(context), addColumns)),
    like.element,
    el("div", "eb-tools", count, bulk.element, el("span", "eb-last", views.element)),
    el("div", "eb-tools eb-view-controls", ...Object.values(controls), status.element),
    legend,
    body,
  );
}

/** @type {(listing: Listing, about: {count: number}) => string} */
function counts({ total, matching, areMoments }, { count }) {
  if (areMoments) return `${counted(total, "moment")} in ${counted(matching, "episode")}`;
  return matching < count
    ? `${matching.toLocaleString("en")} of ${counted(count, "episode")}`
    : counted(count, "episode");
}

/** @type {(context: Context, listing: Listing) => import("../shared/dom.js").Child[]} */
function legendOf({ store }, { legend }) {
  if (!legend) return [];
  const chips = legend.classes.map(({ label, condition, count }, index) => {
    const swatch = el("i", { class: "eb-swatch", style: `background: ${colourOf(legend, index, store.state.dark)}` });
    const parts = [swatch, el("span", {}, label), el("span", "eb-muted", `(${count.toLocaleString("en")})`)];
    if (!count) return undefined;
    return condition
      ? button({ class: "eb-chip", title: `List only these: ${condition}` }, () => narrow(store, condition), ...parts)
      : el("span", "eb-chip", ...parts);
  });
  return [el("span", "eb-muted", legend.name), ...chips];
}
