/** One page of episodes, as a table. */

import { button, el } from "../shared/dom.js";
import { counted, formatMeasure, formatNumber } from "../shared/format.js";
import { verdictMark } from "../shared/review-marks.js";
import { findingIcon } from "../shared/severity.js";

/** @import { Context, Listing, Row } from "./types.js" */

const COLUMNS = {
  episode: "Episode",
  length: "Steps",
  task: "Task",
  return: "Return",
  success: "Outcome",
  findings: "Findings",
  review: "Review",
};

/**
 * @param {Context} context
 * @param {Listing} listing
 */
export function episodeTable({ given, store, link }, { rows }) {
  const { filter, overview, view } = store.state;
  const isKnown = {
    return: Boolean(overview?.returns),
    success: Boolean(overview?.about.success),
    task: Boolean(overview?.about.taskCount),
  };
  const { episode, length, review } = COLUMNS;
  const offered = view === "motion" ? { episode, length, ...given.measures, review } : COLUMNS;
  const columns = Object.entries(offered).filter(([name]) => Reflect.get(isKnown, name) ?? true);
  const classOf = (/** @type {string} */ name) => `eb-${name in given.measures ? "measure" : name}-column`;
  const headings = columns.map(([name, caption]) => {
    const order = filter.sort === name ? "ascending" : filter.sort === `-${name}` ? "descending" : null;
    const sortsDescending = order
      ? order === "ascending"
      : ["findings", "episode", ...Object.keys(given.measures)].includes(name) && name !== "smoothness";
    const sort = () => store.set({ filter: { ...filter, sort: sortsDescending ? `-${name}` : name }, page: 1 });
    const isSortable = name !== "success" && name !== "review";
    return el(
      "th",
      { "aria-sort": order, class: classOf(name) },
      isSortable ? button({ title: "Sort" }, sort, caption) : caption,
    );
  });
  const lines = rows.map((row) => {
    const href = link.toEpisode(row.id, filter);
    const kinds = row.findings.filter(
      (found, at) => row.findings.findIndex(({ check }) => check === found.check) === at,
    );
    const findings = kinds.map(({ severity, handled, title, message, step }) =>
      link.anchor(
        link.toEpisode(row.id, { ...filter, step }),
        { class: "eb-chip", title: message },
        findingIcon({ severity, handled }),
        title,
      ),
    );
    /** @type {Record<string, import("../shared/dom.js").Child[]>} */
    const cells = {
      ...Object.fromEntries(Object.entries(row.measures).map(([name, value]) => [name, [formatMeasure(value)]])),
      episode: [selectionBox(store, row.id), link.anchor(href, { "aria-label": `Episode ${row.id}` }, String(row.id))],
      length: [row.length?.toLocaleString("en") ?? "–"],
      task: [el("div", { class: "eb-clamped", title: row.task }, row.task)],
      return: [Number.isInteger(row.return) ? String(row.return) : formatNumber(row.return)],
      success: [row.success === null ? "–" : row.success ? "✓ Success" : "✕ Failure"],
      findings: [...findings, el("span", "eb-muted", notScanned(row))],
      review: [verdictMark(row), reviewDetails(row)],
    };
    const line = el("tr", {}, ...columns.map(([name]) => el("td", classOf(name), ...cells[name])));
    line.addEventListener("click", () => getSelection()?.isCollapsed && link.follow(href));
    return line;
  });
  return el("table", "eb-table eb-episodes", el("thead", {}, el("tr", {}, ...headings)), el("tbody", {}, ...lines));
}

/**
 * Without this note, an empty cell would suggest that the episode has passed the checks.
 * @param {Row} row
 */
function notScanned({ isScanned, isWithoutFrames, findings }) {
  if (!isScanned) return "not scanned";
  return isWithoutFrames && !findings.length ? "frames not scanned" : "";
}

/** @type {(store: Context["store"], id: number) => HTMLElement} */
function selectionBox(store, id) {
  const checked = store.state.selected.includes(id);
  const box = el("input", { type: "checkbox", "aria-label": `Select episode ${id}`, checked });
  box.addEventListener("change", () => {
    const others = store.state.selected.filter((other) => other !== id);
    store.set({ selected: box.checked ? [...others, id] : others });
  });
  const label = el("label", "eb-selector", box);
  label.addEventListener("click", (event) => event.stopPropagation());
  return label;
}

/**
 * Describes all of a review except its verdict.
 * @param {Row} row
 */
export function reviewDetails({ review: { trim, task, segments, notes, dismissed } }) {
  const parts = [
    trim && `steps ${trim.join("–")}`,
    task && "task edited",
    segments.length > 0 && counted(segments.length, "segment"),
    dismissed.length > 0 && `${counted(dismissed.length, "finding")} dismissed`,
  ];
  const text = [parts.filter(Boolean).join(" · "), ...notes.map(({ text }) => `“${text}”`)].filter(Boolean).join("\n");
  return text && el("div", { class: "eb-clamped", title: text }, text);
}
