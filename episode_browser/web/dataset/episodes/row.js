/** One episode or moment as a line of the table, and the table's headings. */

import { button, el, fill } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { verdictMark } from "../../shared/review-marks.js";
import { findingIcon } from "../../shared/severity.js";
import { sortBy, sortedBy } from "./menus.js";
import { cellText, hrefAt, hrefOf } from "./question.js";
import { likeButton, selectBox, whyButton } from "./row-buttons.js";

/** @import { Context } from "../types.js" */
/** @import { Listing, Row, RowActions } from "./types.js" */

export const ROW_HEIGHT = 30;

/**
 * Returns the columns' widths for a CSS grid, and the least width of them all.
 * @param {Listing} listing
 */
export function tableWidths({ columns, areMoments, leastLikeness }) {
  const own = columns.map(({ name, kind }) => {
    if (name === "task") return [180, 4];
    return kind === "number" || kind === "boolean" || name === "outcome"
      ? [Math.min(Math.max(8 * name.length + 34, 84), 190), 0]
      : [130, 1];
  });
  const all = [
    [116, 0],
    ...(areMoments ? [[110, 0]] : []),
    ...(leastLikeness === null ? [] : [[84, 0]]),
    ...own,
    [170, 3],
    [150, 3],
    [110, 2],
  ];
  return {
    template: all.map(([least, share]) => (share ? `minmax(${least}px, ${share}fr)` : `${least}px`)).join(" "),
    least: all.reduce((sum, [least]) => sum + least, 0),
  };
}

/** @type {(context: Context, listing: Listing) => HTMLElement[]} */
export function tableHeadings(context, { columns, areMoments, leastLikeness }) {
  const order = sortedBy(context);
  /** @type {(caption: string, name: string, kind?: string) => HTMLElement} */
  function heading(caption, name, kind) {
    const column = context.store.state.names?.columns.find((each) => each.name === name);
    const sorted = order?.column.name === name && (order.isDescending ? "descending" : "ascending");
    const label = column
      ? button({ title: `${name}: ${column.about}. Click to sort.` }, () => sortBy(context, name), caption)
      : caption;
    return el("div", { role: "columnheader", "aria-sort": sorted, "data-kind": kind }, label);
  }
  // These headings sort by a column that they do not show. Where that one is shown too, only it is marked as sorted.
  /** @type {(caption: string, name: string) => HTMLElement} */
  function standIn(caption, name) {
    const element = heading(caption, name);
    if (columns.some((each) => each.name === name)) element.removeAttribute("aria-sort");
    return element;
  }
  return [
    heading("episode", "episode"),
    ...(areMoments ? [heading("moment", "")] : []),
    ...(leastLikeness === null ? [] : [heading("likeness", "", "number")]),
    ...columns.map(({ name, kind }) => heading(name, name, kind)),
    standIn("why look", "needs_look"),
    standIn("findings", "severity"),
    standIn("review", "verdict"),
  ];
}

export class TableRow {
  element = el("div", { class: "eb-row", role: "row" });
  href = "";
  #buttons;
  #context;

  /**
   * @param {Context} context
   * @param {Row} row
   * @param {RowActions} actions
   */
  constructor(context, { id }, { onPick, onWhy, onLike }) {
    this.#context = context;
    this.#buttons = {
      box: selectBox(this.element, id, onPick),
      why: whyButton(id, onWhy),
      like: likeButton(id, onLike),
    };
    this.element.addEventListener("click", () => getSelection()?.isCollapsed && context.link.follow(this.href));
  }

  /** @type {(row: Row, listing: Listing) => void} */
  describe(row, { columns }) {
    const [{ link }, { box, why, like }] = [this.#context, this.#buttons];
    this.href = hrefOf(this.#context, row);
    const kinds = row.findings.filter(
      (found, at) => row.findings.findIndex(({ check }) => check === found.check) === at,
    );
    const findings = kinds.map(({ severity, handled, title, message, step }) => {
      const href = hrefAt(this.#context, row.id, { step, span: null });
      return link.anchor(href, { class: "eb-chip", title: message }, findingIcon({ severity, handled }), title);
    });
    const cell = (/** @type {import("../../shared/dom.js").Child[]} */ ...children) =>
      el("div", { role: "cell" }, ...children);
    const values = columns.map(({ name, kind }) => {
      const text = cellText(row.values[name]);
      return el("div", { role: "cell", "data-kind": kind, title: String(row.values[name] ?? "") }, text);
    });
    const reasons = row.reasons.map(({ text }) => text).join(" · ");
    const details = reviewDetails(row);
    fill(this.element, [
      cell(box, like, link.anchor(this.href, { "aria-label": `Episode ${row.id}` }, String(row.id))),
      row.span && cell(row.span.join("–")),
      row.likeness !== null && el("div", { role: "cell", "data-kind": "number" }, row.likeness.toFixed(2)),
      ...values,
      cell(reasons && why, el("span", { title: reasons }, reasons)),
      cell(...findings, el("span", "eb-muted", notScanned(row))),
      cell(verdictMark(row), el("span", { title: details }, details)),
    ]);
  }
}

/**
 * Without this note, an empty cell would suggest that the episode has passed the checks.
 * @param {Row} row
 */
function notScanned({ isScanned, isWithoutFrames, findings }) {
  if (!isScanned) return "not scanned";
  return isWithoutFrames && !findings.length ? "frames not scanned" : "";
}

/**
 * Describes all of a review except its verdict.
 * @param {Row} row
 */
function reviewDetails({ review: { trim, cuts, tags, outcome, task, segments, notes, dismissed } }) {
  const parts = [
    ...tags.map((tag) => `#${tag}`),
    outcome,
    trim && `steps ${trim.join("–")}`,
    cuts.length > 0 && counted(cuts.length, "cut"),
    task && "task edited",
    segments.length > 0 && counted(segments.length, "segment"),
    dismissed.length > 0 && `${counted(dismissed.length, "finding")} dismissed`,
    ...notes.map(({ text }) => `“${text}”`),
  ];
  return parts.filter(Boolean).join(" · ");
}
