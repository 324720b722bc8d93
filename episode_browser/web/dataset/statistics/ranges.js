/** The range, quantiles and histogram of every dimension, over all steps that have been scanned. */

import { el, fill, table } from "../../shared/dom.js";
import { counted, formatNumber, numberFormat } from "../../shared/format.js";
import { partialMark } from "../scan-bar.js";

/** @import { Context } from "../types.js" */
/** @import { Histogram, SignalStatistics } from "./types.js" */

const STATISTICS = { min: "min", q01: "1%", q50: "median", q99: "99%", max: "max", mean: "mean", std: "std" };

/** @param {Context} context */
export function rangesSection(context) {
  const element = el("div", "eb-dimensions", el("p", "eb-empty", "Loading…"));
  context.feed.follow(
    ({ tab }) => tab === "statistics" && "dimensions",
    ["tab"],
    ({ signals, scanned, count }) => {
      const sections = signals.map((/** @type {SignalStatistics} */ signal) =>
        section(context, signal, scanned < count),
      );
      fill(element, sections.length ? sections : [el("p", "eb-empty", "Waiting for the scan…")]);
    },
  );
  return element;
}

/**
 * @param {Context} context
 * @param {SignalStatistics} signal
 * @param {boolean} isPartial
 */
function section(
  { link },
  { name, role, labels, steps, rankError, statistics, extremes, counts, histograms, precision },
  isPartial,
) {
  const sampled =
    rankError && !counts
      ? `; quantiles and histograms are from a sample, accurate to ${(100 * rankError).toFixed(1)} percentiles`
      : "";
  const extent = el("span", "eb-muted", `${role}, ${counted(steps, "step")}${sampled}`);
  const heading = el("h3", {}, name, extent, isPartial && partialMark());
  if (counts) {
    const most = Math.max(...counts.map(([, count]) => count));
    const rows = counts.map(([value, count]) => [
      value,
      count.toLocaleString("en"),
      `${((100 * count) / steps).toFixed(1)}%`,
      el("i", { class: "eb-share", style: `width: ${(100 * count) / most}%` }),
    ]);
    return el("section", "eb-counts", heading, table(["value", "steps", "share", ""], rows));
  }
  const rows = labels.map((label, column) => {
    const format = numberFormat({ low: statistics.min[column], high: statistics.max[column], precision });
    const cells = Object.keys(STATISTICS).map((statistic) => {
      const text = (statistic === "std" ? formatNumber : format)(statistics[statistic][column]);
      const side = ["min", "max"].indexOf(statistic);
      if (side < 0) return text;
      const [episode, step] = extremes[side].map((places) => places[column]);
      return link.anchor(link.toEpisode(episode, { step }), { title: `Episode ${episode}, step ${step}` }, text);
    });
    return [label, ...cells, bars(histograms[column], format)];
  });
  return el("section", {}, heading, table(["", ...Object.values(STATISTICS), "histogram"], rows));
}

/**
 * @param {Histogram | null} histogram
 * @param {(value: number) => string} format
 */
function bars(histogram, format) {
  if (!histogram) return "no finite value";
  const { start, width, counts } = histogram;
  const most = Math.max(...counts);
  const columns = counts.map((count, bin) => {
    const title = `${count.toLocaleString("en")} from ${format(start + bin * width)} to ${format(start + (bin + 1) * width)}`;
    return el("i", { title, style: `height: ${count && Math.max((100 * count) / most, 5)}%` });
  });
  return el("div", { class: "eb-bars", role: "img", "aria-label": "Histogram" }, ...columns);
}
