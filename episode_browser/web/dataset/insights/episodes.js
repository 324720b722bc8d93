/** What every episode measures: a scatter plot of any two numbers, and what each of them means. */

import { button, el, fill, table } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { ask } from "../changes.js";
import { chart, episodePoints } from "../chart.js";
import { formatMeasure } from "../episode-table.js";
import { trimDialog } from "../trim-dialog.js";

/** @import { Context, Insights } from "../types.js" */

/** @param {Context} context */
export function scatterPart(context) {
  /** @type {Insights | undefined} */
  let found;
  /** @param {(name: string) => string} colour */
  function figure(colour) {
    if (!found) return null;
    const { points, axes, x, y } = found;
    const axis = { gridcolor: colour("line"), zeroline: false, automargin: true };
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
  let offered = "";
  /** @param {Insights} insights */
  function update(insights) {
    const { axes, points } = (found = insights);
    if (offered !== (offered = JSON.stringify(axes))) {
      for (const menu of [x, y])
        fill(
          menu,
          Object.entries(axes).map(([name, title]) => new Option(title, name)),
        );
    }
    [x.value, y.value] = [insights.x, insights.y];
    const drawn =
      points.ids.length < points.known ? `, ${points.ids.length.toLocaleString("en")} drawn with the extremes` : "";
    fill(count, [`${counted(points.known, "episode")}${drawn}. A point opens its episode.`]);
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
      return [label, formatMeasure(median), el("span", "eb-muted", absent ?? method)];
    });
    function trim() {
      const { about, edition = "" } = store.state.overview ?? {};
      const all = { target: { selection, filter: {} }, count: about?.count ?? 0, edition, task: null };
      ask(context, trimDialog(context, all, "idle"));
    }
    const idle = trimmable
      ? `${counted(idleSteps, "idle step")} can be trimmed from ${counted(trimmable, "episode")}.`
      : "No episode waits long enough at either end to be worth trimming.";
    const mayTrim = trimmable > 0 && store.state.overview?.reviews.mayChange;
    fill(element, [
      !measures.idle_head.absent &&
        el("div", "eb-remedy", el("p", {}, idle), mayTrim && button("eb-button", trim, "Trim idle ends…")),
      table(["For each episode", "Median", "How it is computed"], rows),
    ]);
  }
  return { element, update };
}
