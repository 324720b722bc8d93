/** One page of episodes, as a table or as thumbnails. */

import { button, el } from "../shared/dom.js";
import { counted, formatNumber } from "../shared/format.js";
import { severityIcon } from "../shared/severity.js";

/** @import { Context, Listing, Row } from "./types.js" */

/** @type {WeakSet<Context>} The pages whose viewer has agreed to costly thumbnails. */
const accepted = new WeakSet();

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
export function episodeTable({ store, link }, { rows }) {
  const { filter, overview } = store.state;
  const isKnown = {
    return: Boolean(overview?.returns),
    success: Boolean(overview?.about.success),
    task: Boolean(overview?.about.taskCount),
  };
  const columns = Object.entries(COLUMNS).filter(([name]) => Reflect.get(isKnown, name) ?? true);
  const headings = columns.map(([name, caption]) => {
    const order = filter.sort === name ? "ascending" : filter.sort === `-${name}` ? "descending" : null;
    const isNextDown = order ? order === "ascending" : name === "findings" || name === "episode";
    const sort = () => store.set({ filter: { ...filter, sort: isNextDown ? `-${name}` : name }, page: 1 });
    const isSortable = name !== "success" && name !== "review";
    return el(
      "th",
      { "aria-sort": order, class: `eb-${name}-column` },
      isSortable ? button({ title: "Sort" }, sort, caption) : caption,
    );
  });
  const lines = rows.map((row) => {
    const href = link.toEpisode(row.id, filter);
    const findings = row.findings.map(({ severity, title, message, step }) =>
      link.anchor(
        link.toEpisode(row.id, { ...filter, step }),
        { class: "eb-chip", title: message },
        severityIcon(severity),
        title,
      ),
    );
    /** @type {Record<string, import("../shared/dom.js").Child[]>} */
    const cells = {
      episode: [link.anchor(href, { "aria-label": `Episode ${row.id}` }, String(row.id))],
      length: [row.length?.toLocaleString("en") ?? "–"],
      task: [row.task],
      return: [Number.isInteger(row.return) ? String(row.return) : formatNumber(row.return)],
      success: [row.success === null ? "–" : row.success ? "✓ Success" : "✕ Failure"],
      findings: row.isScanned ? findings : [el("span", "eb-muted", "not scanned")],
      review: [reviewMark(row), row.review?.note && ` ${row.review.note}`],
    };
    const line = el("tr", {}, ...columns.map(([name]) => el("td", `eb-${name}-column`, ...cells[name])));
    line.addEventListener("click", () => getSelection()?.isCollapsed && link.follow(href));
    return line;
  });
  return el("table", "eb-table eb-episodes", el("thead", {}, el("tr", {}, ...headings)), el("tbody", {}, ...lines));
}

/** @param {Row} row */
function reviewMark({ review }) {
  if (review && review.standing !== "valid") {
    const title = "The dataset has changed since this review was made, so it is not applied.";
    return el(
      "span",
      { class: "eb-chip eb-caution", title },
      review.standing === "changed" ? "Changed since" : "To be confirmed",
    );
  }
  return (
    review?.verdict &&
    el("span", `eb-chip eb-${review.verdict} eb-is-chosen`, review.verdict === "keep" ? "Kept" : "Dropped")
  );
}

/**
 * @param {Context} context
 * @param {Listing} listing
 */
export function gallery(context, listing) {
  if (!listing.pictureCost || accepted.has(context)) return thumbnails(context, listing);
  const show = () => accepted.add(context) && offer.replaceWith(thumbnails(context, listing));
  const text = `A thumbnail has to fetch its episode, which for this page is up to ${listing.pictureCost}. `;
  /** @type {HTMLElement} */
  const offer = el("p", "eb-empty", text, button("eb-button", show, "Fetch thumbnails"));
  return offer;
}

/**
 * @param {Context} context
 * @param {Listing} listing
 */
function thumbnails({ given, store, link }, { rows, edition }) {
  const tiles = rows.map((row) => {
    const picture = el("img", {
      loading: "lazy",
      alt: "",
      src: `${given.urls.dataset}/thumbnails/${row.id}?edition=${edition}`,
    });
    picture.addEventListener("error", () => picture.replaceWith(el("div", "eb-no-picture eb-muted", "No picture")));
    const worst =
      row.findings.find(({ severity }) => severity === "error") ??
      row.findings.find(({ severity }) => severity === "warning");
    return link.anchor(
      link.toEpisode(row.id, store.state.filter),
      {
        class: "eb-thumbnail",
        "aria-label": `Episode ${row.id}`,
        title: [row.task, ...row.findings.map(({ message }) => message)].filter(Boolean).join("\n"),
      },
      picture,
      el(
        "div",
        {},
        el("b", {}, String(row.id)),
        row.length !== null && el("span", "eb-muted", counted(row.length, "step")),
        worst && severityIcon(worst.severity),
        reviewMark(row),
      ),
      el("p", "eb-muted", row.task),
    );
  });
  return el("div", "eb-gallery", ...tiles);
}
