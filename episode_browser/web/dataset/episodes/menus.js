/** The menus that choose a column: to sort, group or colour by, for an axis, and for the table to show. */

import { button, el, fill, icon } from "../../shared/dom.js";
import { popoverMenu } from "../../shared/menu.js";
import { changeDetector } from "../../shared/store.js";
import { EPISODE_ORDER, LIKE_REJECTED, NEEDS_A_LOOK, usualSort } from "./order.js";
import { askAbout } from "./question.js";

/** @import { Context } from "../types.js" */
/** @import { Column, Listing } from "./types.js" */

/**
 * @param {Column[]} columns
 * @returns {[string, Column[]][]}
 */
function byFamily(columns) {
  const families = [...new Set(columns.map(({ family }) => family))];
  return families.map((family) => [family, columns.filter((column) => column.family === family)]);
}

/**
 * The closed menu shows its label only while nothing is chosen, so a caption stands before it otherwise.
 * @param {Context} context
 * @param {string} label
 * @param {() => Record<string, string>} leading The entries before the columns: value, then caption.
 * @param {(name: string) => void} onChoose
 */
export function columnMenu({ store }, label, leading, onChoose) {
  const select = el("select", { "aria-label": label });
  select.addEventListener("change", () => {
    onChoose(select.value);
    select.blur(); // The arrow keys would go on changing it.
  });
  let chosen = "";
  const hasChanged = changeDetector();
  function draw() {
    const columns = store.state.names?.columns ?? [];
    const entries = Object.entries(leading()).map(([value, caption]) => new Option(caption, value));
    const isOffered = Object.hasOwn(leading(), chosen) || columns.some(({ name }) => name === chosen);
    const other = chosen && !isOffered && new Option(chosen, chosen);
    const groups = byFamily(columns).map(([family, own]) =>
      el(
        "optgroup",
        { label: family },
        ...own.map(({ name, about }) => el("option", { value: name, title: about }, name)),
      ),
    );
    // Redrawing it would close it under the pointer.
    if (hasChanged(columns, leading(), other && chosen)) fill(select, [...entries, other, ...groups]);
    select.value = chosen;
  }
  store.watch(["names"], draw);
  /** @param {string} name */
  function show(name) {
    chosen = name;
    draw();
  }
  return { element: select, show };
}

/** @type {(context: Context) => {column: Column, isDescending: boolean} | undefined} Unless the order is more than one column. */
export function sortedBy({ store }) {
  const [, sql, direction] =
    /^(.*?)(?:\s+(asc|desc))?$/is.exec((store.state.question.sort || usualSort(store.state)).trim()) ?? [];
  const column = store.state.names?.columns.find((each) => each.sql === sql);
  return column && { column, isDescending: direction?.toLowerCase() === "desc" };
}

/**
 * Sorts by the column, or reverses the order if it is sorted so already. What stands out comes first.
 * @type {(context: Context, name: string) => void}
 */
export function sortBy(context, name) {
  const [now, column] = [sortedBy(context), context.store.state.names?.columns.find((each) => each.name === name)];
  if (!column) return askAbout(context.store, { sort: "" });
  const isLowFirst =
    ["steps", "smoothness", "return"].includes(name) || (column.kind === "text" && name !== "severity");
  const isDescending = now?.column === column ? !now.isDescending : !isLowFirst;
  askAbout(context.store, { sort: `${column.sql} ${isDescending ? "desc" : "asc"}` });
}

/** @param {Context} context */
export function arrangingMenus(context) {
  const { store } = context;
  /** Returns the order that the list has when the link gives none. */
  const unsorted = () => usualSort(store.state) || (store.state.filter.like ? "" : EPISODE_ORDER);
  /** @type {() => Record<string, string>} */
  const orders = () => ({
    ...(store.state.filter.like && { "": "Best match first" }),
    [NEEDS_A_LOOK]: "Needs a look first",
    [EPISODE_ORDER]: "Episode order",
    [LIKE_REJECTED]: "Like the failed and dropped",
  });
  const sort = columnMenu(context, "Sort by", orders, (chosen) => {
    if (Object.hasOwn(orders(), chosen)) askAbout(store, { sort: chosen === unsorted() ? "" : chosen });
    else sortBy(context, chosen);
  });
  const none = () => ({ "": "none" });
  const group = columnMenu(context, "Group by", none, (name) => askAbout(store, { group: name }));
  const colour = columnMenu(context, "Colour by", none, (name) => store.set({ colour: name }));
  const reverse = () => sortBy(context, sortedBy(context)?.column.name ?? "");
  const direction = button({ class: "eb-icon-button", "aria-label": "Reverse the order" }, reverse);
  store.watch(["question", "names", "colour", "filter", "view", "overview"], (state) => {
    const order = sortedBy(context);
    const text = state.question.sort || unsorted();
    sort.show(Object.hasOwn(orders(), text) ? text : (order?.column.name ?? text));
    group.show(state.question.group);
    colour.show(state.colour);
    Object.assign(direction, { disabled: !order, textContent: order?.isDescending ? "↓" : "↑" });
    direction.title = `${order?.isDescending ? "Highest" : "Lowest"} first. Click to reverse it.`;
  });
  /** @type {(caption: string, ...controls: HTMLElement[]) => HTMLElement} */
  const captioned = (caption, ...controls) => el("span", "eb-captioned", el("span", "eb-muted", caption), ...controls);
  return [
    captioned("Sort", sort.element, direction),
    captioned("Group", group.element),
    captioned("Colour", colour.element),
  ];
}

/** @type {(context: Context, listing: () => Listing | undefined) => HTMLElement} */
export function shownColumnsMenu({ store }, listing) {
  const { element, menu } = popoverMenu("Columns to show", "eb-button", "Show columns", icon("down"));
  menu.addEventListener("toggle", () => {
    if (menu.hidden) return;
    const shown = new Set(listing()?.columns.map(({ name }) => name));
    /** @param {Column} column */
    function line({ name, about }) {
      const isNamed = listing()?.named.includes(name);
      const box = el("input", { type: "checkbox", checked: shown.has(name), disabled: isNamed });
      box.addEventListener("change", () => {
        if (!shown.delete(name)) shown.add(name);
        store.set({ columns: shown.size ? [...shown] : ["episode"] });
      });
      return el(
        "label",
        { title: isNamed ? "The filter, the order or the colour uses it." : about },
        box,
        name,
        el("span"),
      );
    }
    const columns = store.state.names?.columns.filter(({ name }) => name !== "episode") ?? [];
    fill(
      menu,
      byFamily(columns).flatMap(([family, own]) => [el("p", "eb-muted", family), ...own.map(line)]),
    );
  });
  return element;
}
