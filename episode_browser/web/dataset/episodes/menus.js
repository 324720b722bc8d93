/** The menus that choose a column: to sort, group or colour by, for an axis, and for the table to show. */

import { button, el, fill, icon } from "../../shared/dom.js";
import { popoverMenu } from "../../shared/menu.js";
import { changeDetector } from "../../shared/store.js";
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
 * @param {string} none The entry for no column, or empty if there is none.
 * @param {(name: string) => void} onChoose
 */
export function columnMenu({ store }, label, none, onChoose) {
  const select = el("select", { "aria-label": label });
  select.addEventListener("change", () => {
    onChoose(select.value);
    select.blur(); // The arrow keys would go on changing it.
  });
  let chosen = "";
  const hasChanged = changeDetector();
  function draw() {
    const columns = store.state.names?.columns ?? [];
    const other = chosen && !columns.some(({ name }) => name === chosen) && new Option(chosen, chosen);
    const groups = byFamily(columns).map(([family, own]) =>
      el(
        "optgroup",
        { label: family },
        ...own.map(({ name, about }) => el("option", { value: name, title: about }, name)),
      ),
    );
    // Redrawing it would close it under the pointer.
    if (hasChanged(columns, other && chosen)) fill(select, [none && new Option(none, ""), other, ...groups]);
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
  const [, sql, direction] = /^(.*?)(?:\s+(asc|desc))?$/is.exec(store.state.question.sort.trim()) ?? [];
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
  const sort = columnMenu(context, "Sort by", "episode order", (name) => sortBy(context, name));
  const group = columnMenu(context, "Group by", "none", (name) => askAbout(store, { group: name }));
  const colour = columnMenu(context, "Colour by", "none", (name) => store.set({ colour: name }));
  const reverse = () => sortBy(context, sortedBy(context)?.column.name ?? "");
  const direction = button({ class: "eb-icon-button", "aria-label": "Reverse the order" }, reverse);
  store.watch(["question", "names", "colour"], (state) => {
    const order = sortedBy(context);
    sort.show(order?.column.name ?? state.question.sort);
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
