/** The episodes that match the filter, a page at a time, as a table or a gallery. */

import { choice, el, fill } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { changeDetector } from "../shared/store.js";
import { bulkButtons } from "./bulk.js";
import { pager } from "./controls.js";
import { episodeTable } from "./episode-table.js";
import { filters } from "./filters.js";
import { renumbering } from "./renumbering.js";
import { galleryControls } from "./gallery/controls.js";
import { Gallery } from "./gallery/gallery.js";
import { partialMark } from "./scan-bar.js";

/** @import { Context, Listing, State } from "./types.js" */

const FITTED_PAGE = 120;

/** @param {State} state */
function route({ filter, page, view, size }) {
  const query = new URLSearchParams({ ...filter, page: String(page) });
  if (view === "gallery" && size === "fit") query.set("size", String(FITTED_PAGE));
  if (view === "motion") query.set("measures", "1");
  return `episodes?${query}`;
}

/** @param {Context} context */
export function episodesPane(context) {
  const { store, feed } = context;
  /** @type {Listing | undefined} */
  let listing;
  /** @type {Listing | undefined} This is the latest answer, which may not be on screen yet. */
  let newest;
  let listedRoute = "";
  let hasTableChanged = changeDetector();
  const current = () => (listedRoute === route(store.state) ? listing : undefined);
  const [count, list] = [el("span", { role: "status" }), el("div")];
  const view = choice("View", { table: "Table", motion: "Motion", gallery: "Gallery" }, (value) =>
    store.set({ view: value, page: 1 }),
  );
  const paging = pager("page", (by) => store.set({ page: (listing?.page ?? 1) + by }));
  const [bulk, gallery] = [bulkButtons(context, current), new Gallery(context)];

  function show() {
    const { overview, filter } = store.state;
    view.show(store.state.view);
    view.element.lastElementChild?.toggleAttribute("hidden", !overview?.about.cameras.length);
    bulk.update();
    if (!listing || !current() || !overview) return;
    const { matching, page, pages, rows, isPartial, edition } = listing;
    const all = overview.about.count;
    const text =
      matching < all ? `${matching.toLocaleString("en")} of ${counted(all, "episode")}` : counted(all, "episode");
    fill(count, [text, isPartial && partialMark()]);
    paging.show(`Page ${page.toLocaleString("en")} of ${pages.toLocaleString("en")}`, page, pages);
    paging.element.hidden = pages === 1;
    if (rows.length && store.state.view === "gallery") {
      if (list.firstChild !== gallery.element) fill(list, [gallery.element]);
      hasTableChanged = changeDetector();
      return gallery.show(listing);
    }
    store.set({ selected: store.state.selected.filter((id) => rows.some((row) => row.id === id)) });
    const columns = [overview.returns, overview.about.success, overview.about.taskCount].map(Boolean);
    if (!hasTableChanged(rows, edition, filter, columns, store.state.view)) return;
    fill(list, [rows.length ? episodeTable(context, listing) : el("p", "eb-empty", "No episode matches.")]);
  }

  /**
   * The selection and the gallery's cursor stay with their recordings when an edit of the dataset renumbers those.
   * @param {Listing} answer
   */
  async function receive(answer) {
    const [before, asked] = [listing, route(store.state)];
    newest = answer;
    if (before && before.edition !== answer.edition) {
      const chosen = () => [...store.state.selected, ...(gallery.current ? [gallery.current.id] : [])];
      const numberOf = await renumbering(context, before, answer, chosen);
      if (newest !== answer) return;
      const selected = store.state.selected.flatMap((episode) => numberOf(episode) ?? []);
      const lost = store.state.selected.length - selected.length;
      gallery.follow(answer, gallery.current && !lost ? numberOf(gallery.current.id) : undefined);
      store.set({ selected });
      const text = `The dataset has been edited. The selection has lost ${counted(lost, "episode")} that this page no longer lists.`;
      if (lost) context.notices.post({ text }, "selection");
    }
    [listing, listedRoute] = [answer, asked];
    show();
  }
  feed.follow(
    (state) => state.tab === "episodes" && route(state),
    ["tab", "filter", "page", "view", "size"],
    receive,
    (message) => {
      if (listing) gallery.follow(listing, undefined);
      [listing, newest, hasTableChanged] = [undefined, undefined, changeDetector()];
      store.set({ selected: [] });
      fill(count, []);
      fill(list, [el("p", { class: "eb-empty eb-caution", role: "alert" }, message)]);
      show();
    },
  );
  store.watch(["overview", "view", "filter", "page", "size"], show);
  const bar = el(
    "div",
    "eb-list-bar",
    el("div", "eb-tools", count, ...bulk.buttons),
    el("div", "eb-tools", view.element, paging.element),
  );
  return el("div", "eb-episodes-pane", filters(context), bar, galleryControls(context), list);
}
