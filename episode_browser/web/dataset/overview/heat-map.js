/** A heat map with a column for each episode and a row for each dimension, in which a dead joint or episode is a stripe. */

import { choice, el, fill, fold } from "../../shared/dom.js";
import { asPlotlyText } from "../../shared/format.js";
import { chart } from "../chart.js";
import { partialMark } from "../scan-bar.js";

/** @import { Context } from "../types.js" */
/** @import { HeatMap } from "./types.js" */

const MAX_LABEL = 30;

/**
 * Scales one dimension. A spread is 1 at the dimension's median, and a mean runs from 0 at its lowest to 2 at its highest.
 * @param {(number | null)[]} row
 * @param {string} statistic
 */
function scaled(row, statistic) {
  const known = row.flatMap((value) => value ?? []).sort((a, b) => a - b);
  const [low, high] = [known[0], known[known.length - 1]];
  const moving = known.filter((value) => value > 0);
  const usual = moving[Math.floor(moving.length / 2)];
  if (statistic === "mean")
    return row.map((value) => (value === null || high === low ? null : (2 * (value - low)) / (high - low)));
  return row.map((value) => (value === null || !usual ? null : value / usual));
}

/** @param {Context} context */
export function heatMap(context) {
  const { store, feed } = context;
  /** @type {{statistic: "std" | "mean", source?: string, declared: HeatMap | null, scanned?: HeatMap | null}} */
  const chosen = { statistic: "std", declared: null };
  const isScanned = () => store.state.overview?.scanned === store.state.overview?.about.count;
  /** The declared statistics are the default while they cover more episodes than the scan. */
  function isDeclared() {
    if (!chosen.declared) return false;
    if (chosen.source) return chosen.source === "declared";
    return (chosen.scanned?.ids.length ?? 0) < chosen.declared.ids.length && !isScanned();
  }
  const current = () => (isDeclared() ? chosen.declared : chosen.scanned);

  /** @param {(name: string) => string} colour */
  function figure(colour) {
    const map = current();
    if (!map) return null;
    const { ids, rows } = map;
    const every = Math.ceil(ids.length / 12);
    const ticks = ids.flatMap((_, column) => (column % every ? [] : column));
    const trace = {
      type: "heatmap",
      z: map[chosen.statistic].map((row) => scaled(row, chosen.statistic)),
      text: map[chosen.statistic].map((row, at) =>
        row.map(
          (value, column) => `Episode ${ids[column]}<br>${asPlotlyText(rows[at])}<br>${chosen.statistic}: ${value}`,
        ),
      ),
      hovertemplate: "%{text}<extra></extra>",
      hoverongaps: false,
      zmin: 0,
      zmax: 2,
      colorscale: [
        [0, "#e8710a"],
        [0.25, colour("card")],
        [0.5, colour("card")],
        [1, colour("accent")],
      ],
      xgap: ids.length < 80 ? 1 : 0,
      ygap: 1,
      colorbar: {
        thickness: 8,
        outlinewidth: 0,
        xpad: 4,
        lenmode: "pixels",
        len: 60,
        y: 1,
        yanchor: "top",
        ypad: 0,
        tickvals: [0, 1, 2],
        ticktext: chosen.statistic === "std" ? ["still", "usual", "2×"] : ["low", "", "high"],
      },
    };
    if (chosen.statistic === "mean") trace.colorscale.splice(1, 1);
    const labels = rows.map((row) => asPlotlyText(row.length > MAX_LABEL ? `…${row.slice(1 - MAX_LABEL)}` : row));
    const axis = { showgrid: false, zeroline: false, ticks: "" };
    return {
      data: [trace],
      layout: {
        height: Math.max(13 * rows.length, 60) + 30,
        margin: { l: 20, r: 0, t: 22, b: 4 },
        xaxis: { ...axis, side: "top", tickvals: ticks, ticktext: ticks.map((column) => String(ids[column])) },
        yaxis: {
          ...axis,
          tickvals: rows.map((_, at) => at),
          ticktext: labels,
          autorange: "reversed",
          automargin: true,
          fixedrange: true,
        },
        uirevision: ids.length,
      },
    };
  }
  const plot = chart(context, figure, (point) => current()?.ids[point.x]);
  /** @param {object} changes */
  function choose(changes) {
    Object.assign(chosen, changes);
    update();
  }
  const statistic = choice("Heat map of", { std: "Motion", mean: "Mean" }, (value) => choose({ statistic: value }));
  const sources = { rows: "From rows", declared: "As declared" };
  const source = choice("Heat map from", sources, (value) => choose({ source: value }));
  const text = el("span");
  const caption = el("figcaption", {}, text, el("div", "eb-tools", statistic.element, source.element));
  const element = fold(
    "Heat map of each dimension, by episode",
    el("figure", { "aria-label": "Heat map", class: "eb-heat-map" }, caption, plot.element),
  );
  function update() {
    const [map, count] = [current(), store.state.overview?.about.count ?? 0];
    element.hidden = !store.state.overview?.hasHeatMap;
    if (!element.open) return;
    statistic.element.hidden = !map;
    source.element.hidden = !chosen.declared;
    statistic.show(chosen.statistic);
    source.show(isDeclared() ? "declared" : "rows");
    plot.element.hidden = !map;
    const some =
      map && map.ids.length < count && partialMark(`${map.ids.length} of ${count.toLocaleString("en")} episodes`);
    const cut =
      map && map.rows.length < map.dimensions && partialMark(`${map.rows.length} of ${map.dimensions} dimensions`);
    const nothing = chosen.scanned === undefined ? "Loading…" : "No dimension varies.";
    fill(text, [el("span", "eb-muted", map ? "Dimensions that vary" : nothing), some, cut]);
    plot.draw();
  }
  store.watch(["overview"], update);
  const isShown = () => element.open && store.state.tab === "overview";
  const fetchers = [
    feed.follow(
      () => isShown() && "heat-map",
      ["tab"],
      (scanned) => choose({ scanned }),
    ),
    feed.follow(
      ({ version }) => isShown() && `declared?of=${version.split(" ")[0]}`,
      ["tab"],
      (declared) => choose({ declared }),
    ),
  ];
  element.addEventListener("toggle", () => {
    update();
    for (const fetchNow of fetchers) fetchNow();
  });
  return element;
}
