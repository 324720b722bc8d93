/** The episodes that match the filter, a page at a time, and the buttons that review them all. */

import { button, choice, el, fill, iconButton } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { episodeTable, gallery } from "./episode-list.js";
import { filters } from "./filters.js";
import { changeReviews } from "./reviews-pane.js";
import { partialMark } from "./scan-bar.js";

/** @import { Context, Listing } from "./types.js" */

/** @param {Context} context */
export function episodesPane(context) {
  const { store, feed, reviewing } = context;
  /** @type {Listing | undefined} */
  let listing;
  let drawn = "";
  const [count, place, list] = [el("span", { role: "status" }), el("span", "eb-muted"), el("div")];
  const view = choice("View", { table: "Table", gallery: "Gallery" }, (value) => store.set({ view: value }));
  /** @param {number} by */
  const turn = (by) => store.set({ page: (listing?.page ?? 1) + by });
  const [back, on] = [
    iconButton("back", "Previous page", () => turn(-1)),
    iconButton("forward", "Next page", () => turn(1)),
  ];

  /** @type {(verdict: string | null, caption: string) => HTMLButtonElement} */
  const reviewAll = (verdict, caption) => {
    const apply = () => {
      if (!listing) return;
      const label = `${verdict ?? "clear"} ${counted(listing.matching, "episode")}`;
      const [route, { selection }] = [`review?${new URLSearchParams(store.state.filter)}`, listing];
      changeReviews(
        context,
        async () => (await reviewing.change(route, { verdict, selection }, label)) && `Done: ${label}.`,
      );
    };
    return button("eb-button", apply, caption);
  };
  const bulk = [reviewAll("keep", "Keep these"), reviewAll("drop", "Drop these"), reviewAll(null, "Clear reviews")];

  function show() {
    const { overview, filter } = store.state;
    view.show(store.state.view);
    view.element.hidden = !overview?.about.cameras.length;
    for (const each of bulk)
      Object.assign(each, { hidden: !overview?.reviews.mayChange, disabled: !listing?.matching });
    if (!listing || !overview) return;
    const { matching, page, pages, rows, isPartial, edition } = listing;
    const all = overview.about.count;
    const text =
      matching < all ? `${matching.toLocaleString("en")} of ${counted(all, "episode")}` : counted(all, "episode");
    fill(count, [text, isPartial && partialMark()]);
    fill(place, [`Page ${page.toLocaleString("en")} of ${pages.toLocaleString("en")}`]);
    [back.disabled, on.disabled] = [page === 1, page === pages];
    const columns = [overview.returns, overview.about.success, overview.about.taskCount].map(Boolean);
    if (drawn === (drawn = JSON.stringify([rows, edition, filter, store.state.view, columns]))) return;
    const draw = store.state.view === "gallery" ? gallery : episodeTable;
    fill(list, [rows.length ? draw(context, listing) : el("p", "eb-empty", "No episode matches.")]);
  }
  feed.follow(
    ({ tab, filter, page }) =>
      tab === "episodes" && `episodes?${new URLSearchParams({ ...filter, page: String(page) })}`,
    ["tab", "filter", "page"],
    (answer) => (listing = answer) && show(),
    (message) => {
      [listing, drawn] = [undefined, ""];
      fill(count, []);
      fill(list, [el("p", { class: "eb-empty eb-caution", role: "alert" }, message)]);
      show();
    },
  );
  store.watch(["overview", "view"], show);
  const bar = el(
    "div",
    "eb-list-bar",
    el("div", "eb-tools", count, ...bulk),
    el("div", "eb-tools", view.element, place, el("div", "eb-pager", back, on)),
  );
  return el("div", "eb-episodes-pane", filters(context), bar, list);
}
