/** The part of the layout dialog in which the meanings of dimensions are corrected. */

import { button, el, icon, table } from "../shared/dom.js";
import { dimensionsCell, MEANINGS_TITLE } from "../shared/meanings.js";

/** @import { MeaningRow } from "../shared/meanings.js" */
/** @typedef {Record<string, (string | null)[]>} ByDimension For each field, a meaning or null for each dimension. */

const MIXED = "mixed";

/**
 * @param {MeaningRow[]} rows
 * @param {{spellings: string[], givenMeanings: ByDimension}} spec
 */
export function meaningsEditor(rows, { spellings, givenMeanings }) {
  const chosen = structuredClone(givenMeanings);
  /** @type {(() => void)[]} */
  const refreshers = [];

  /** @type {(row: MeaningRow, columns: number[], names: string) => HTMLSelectElement} */
  function menu({ field, meaning, doubt }, columns, names) {
    const wasGiven = columns.some((column) => givenMeanings[field][column]);
    const mixed = el("option", { value: MIXED, hidden: true }, "differs by dimension");
    const inferred = new Option(wasGiven ? "infer it again" : `as inferred: ${meaning}`, "");
    const options = spellings.map((each) => new Option(each));
    const select = el("select", { "aria-label": `Meaning of ${field}: ${names}` }, mixed, inferred, ...options);
    function refresh() {
      const values = new Set(columns.map((column) => chosen[field][column] ?? ""));
      select.value = values.size > 1 ? MIXED : [...values][0];
      select.classList.toggle("eb-doubtful", Boolean(doubt) && !select.value);
      select.classList.toggle("eb-given", Boolean(select.value));
    }
    select.addEventListener("change", () => {
      for (const column of columns) chosen[field][column] = select.value || null;
      for (const each of refreshers) each();
    });
    refreshers.push(refresh);
    refresh();
    return select;
  }

  /** @type {(row: MeaningRow) => HTMLButtonElement} */
  function unfolder(row) {
    /** @type {HTMLElement[] | undefined} */
    let singles;
    function toggle() {
      if (!singles) {
        singles = row.dimensions.map((label, at) =>
          el("tr", "eb-single", el("td"), el("td", {}, label), el("td", {}, menu(row, [row.columns[at]], label))),
        );
        element.closest("tr")?.after(...singles);
      }
      const isOpen = element.ariaExpanded !== "true";
      element.ariaExpanded = String(isOpen);
      for (const single of singles) single.hidden = !isOpen;
    }
    const attributes = { class: "eb-unfolder", "aria-expanded": "false", title: "Set each dimension by itself" };
    const element = button(attributes, toggle, icon("forward"), dimensionsCell(row));
    return element;
  }

  const cells = rows.map((row, at) => [
    row.field !== rows[at - 1]?.field && row.field,
    row.columns.length > 1 ? unfolder(row) : dimensionsCell(row),
    menu(row, row.columns, row.names),
  ]);
  return {
    element: rows.length > 0 && el("div", "eb-meaning-menus", table(["Field", "Dimensions", MEANINGS_TITLE], cells)),
    /** Returns the fields in which anything has been changed. */
    corrected: () =>
      Object.fromEntries(
        Object.entries(chosen).filter(([field, own]) => own.some((each, at) => each !== givenMeanings[field][at])),
      ),
  };
}
