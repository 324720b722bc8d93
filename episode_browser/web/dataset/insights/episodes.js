/** The measures of each episode: a scatter plot of any two, and how each is computed. */

import { button, el, fill, table } from "../../shared/dom.js";
import { counted, formatMeasure } from "../../shared/format.js";
import { changeDetector } from "../../shared/store.js";
import { openDialog } from "../changes.js";
import { chart, episodePoints, gridAxis } from "../chart.js";
import { toMeanings } from "../meanings.js";
import { trimDialog } from "../trim-dialog.js";

/** @import { Context } from "../types.js" */
/** @import { Insights } from "../statistics/types.js" */

const NEED_MEANINGS = ["grasps", "path_length", "smoothness", "distance"];

/** @param {Context} context */
export function scatterPart(context) {
  /** @type {Insights | undefined} */
  let found;
  /** @param {(name: string) => string} colour */
  function figure(colour) {
    if (!found) return null;
    const { points, axes, x, y } = found;
    const axis = gridAxis(colour);
    const hovertemplate = `Episode %{customdata}<br>${axes[x]}: %{x:.4~g}<br>${axes[y]}: %{y:.4~g}%{text}<extra></extra>`;
    return {
      data: [
        { ...episodePoints(points.levels, colour), x: points.x, y: points.y, customdata: points.ids, hovertemplate },
      ],
      layout: {
        height: 290,
        margin: { l: 46, r: 8, t: 6, b: 36 },
        xaxis: { ...axis, title: { text: axes[x] } },
        yaxis: { ...axis, title: { text: axes[y] } },
        uirevision: `${x} ${y}`,
      },
    };
  }
  const plot = chart(context, figure, (point) => point.customdata);
  const [y, x] = [el("select", { "aria-label": "Vertical axis" }), el("select", { "aria-label": "Horizontal axis" })];
  for (const menu of [x, y]) menu.addEventListener("change", () => context.store.set({ x: x.value, y: y.value }));
  const count = el("span", "eb-muted");
  const hasChanged = changeDetector();
  /** @param {Insights} insights */
  function update(insights) {
    found = insights;
    const { axes, points } = insights;
    const options = () => Object.entries(axes).map(([name, title]) => new Option(title, name));
    if (hasChanged(axes)) for (const menu of [x, y]) fill(menu, options());
    [x.value, y.value] = [insights.x, insights.y];
    const drawn =
      points.ids.length < points.known
        ? `, ${points.ids.length.toLocaleString("en")} drawn, including the extremes`
        : "";
    fill(count, [`${counted(points.known, "episode")}${drawn}. Click a point to open its episode.`]);
    plot.draw();
  }
  const heading = el("div", "eb-tools", y, "against", x, count);
  return { element: el("section", { "aria-label": "Scatter plot" }, heading, plot.element), update };
}

/** @param {Context} context */
export function measuresPart(context) {
  const { store } = context;
  const element = el("section", { class: "eb-measures", "aria-label": "For each episode" });
  /** @param {Insights} insights */
  function update({ measures, trimmable, idleSteps, selection }) {
    const rows = Object.entries(measures).map(([name, { title, median, method, absent }]) => {
      const sort = name === "smoothness" ? name : `-${name}`;
      const list = () => store.set({ tab: "episodes", view: "motion", filter: { sort }, page: 1 });
      const label = absent ? title : button({ class: "eb-link", title: "List the episodes by it" }, list, title);
      const way = absent && NEED_MEANINGS.includes(name) && toMeanings(context);
      return [label, formatMeasure(median), el("span", "eb-muted", absent ?? method, way && " ", way)];
    });
    function trim() {
      const { about, edition = "" } = store.state.overview ?? {};
      const all = { target: { selection, filter: {} }, count: about?.count ?? 0, edition, task: null };
      openDialog(context, trimDialog(context, all, "idle"));
    }
    const idle = trimmable
      ? `${counted(idleSteps, "idle step")} can be trimmed from ${counted(trimmable, "episode")}.`
      : "No episode is idle for long enough at either end to be worth trimming.";
    const mayTrim = trimmable > 0 && store.state.overview?.reviews.mayChange;
    fill(element, [
      !measures.idle_head.absent &&
        el("div", "eb-remedy", el("p", {}, idle), mayTrim && button("eb-button", trim, "Trim idle ends…")),
      table(["For each episode", "Median", "How it is computed"], rows),
    ]);
  }
  return { element, update };
}
