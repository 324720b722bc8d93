/** One number for each episode: a point each, and their distribution beside them. */

import { el, fill } from "../../shared/dom.js";
import { counted, formatNumber } from "../../shared/format.js";
import { chart, episodePoints, gridAxis } from "../chart.js";
import { partialMark } from "../scan-bar.js";

/**
 * @param {import("../types.js").Context} context
 * @param {"lengths" | "returns"} key
 * @param {string} title
 * @param {string} unit
 */
export function perEpisodeChart(context, key, title, unit) {
  const { store } = context;
  /** @param {(name: string) => string} colour */
  function figure(colour) {
    const points = store.state.overview?.[key];
    if (!points) return null;
    const { ids, values, levels, histogram } = points;
    const hovertemplate = `Episode %{x}<br>${unit}: %{y}%{text}<extra></extra>`;
    const bars = {
      type: "bar",
      orientation: "h",
      xaxis: "x2",
      x: histogram.counts,
      y: histogram.counts.map((_, bin) => histogram.start + (bin + 0.5) * histogram.width),
      width: histogram.width,
      marker: { color: colour("accent"), opacity: 0.55 },
      hovertemplate: "%{x} near %{y:.4~g}<extra></extra>",
    };
    const axis = gridAxis(colour);
    return {
      data: [{ ...episodePoints(levels, colour), x: ids, y: values, hovertemplate }, bars],
      layout: {
        height: 160,
        margin: { l: 40, r: 4, t: 6, b: 22 },
        xaxis: {
          ...axis,
          domain: [0, 0.84],
          showgrid: false,
          tickformat: "d",
          ...(Math.max(...ids) < 12 && { dtick: 1 }),
        },
        xaxis2: { domain: [0.86, 1], visible: false, fixedrange: true },
        yaxis: axis,
      },
    };
  }
  const plot = chart(context, figure, (point) => (point.curveNumber ? undefined : point.x));
  const caption = el("figcaption");
  const element = el("figure", { "aria-label": title, hidden: true }, caption, plot.element);
  store.watch(["overview"], ({ overview }) => {
    const points = overview?.[key];
    element.hidden = !points;
    if (!overview || !points) return;
    const { known, median, ids } = points;
    const drawn = ids.length < known ? `; ${ids.length.toLocaleString("en")} drawn, including the extremes` : "";
    const [among, middle] = [counted(known, "episode"), Number(formatNumber(median, 6))];
    plot.element.hidden = points.values.every((value) => value === median);
    const text = plot.element.hidden ? `is ${middle} in each of ${among}` : `of ${among}; median ${middle}${drawn}`;
    const isPartial = known < overview.about.count && overview.scanned < overview.about.count;
    fill(caption, [el("b", {}, title), el("span", "eb-muted", text), isPartial && partialMark()]);
    plot.draw();
  });
  return element;
}
