/** A plot's curves and axes in Plotly's terms. */

import { asPlotlyText, formatValue } from "../../shared/format.js";
import { ticks, xOf, xRange } from "../timeline/axis.js";
import { thinDiscrete } from "./discrete.js";
import { axesFor } from "./scales.js";
import { PALETTES } from "./specs.js";
import { thin } from "./thin.js";

/** @import { Timed as Context } from "../types.js" */
/** @import { Curve } from "./specs.js" */

const LONGEST_NAME = 18;
const MARGIN = { r: 10, t: 5, b: 5 }; // the right one as in styles/timeline.css
const LEAST_TICK_ROOM = 46;
const MOST_MARKERS = 40;
const MOST_GAP_MARKS = 50;
const OWN_AXIS = {
  overlaying: "y",
  side: "right",
  ticklabelposition: "inside",
  tickmode: "auto",
  nticks: 4,
  showgrid: false,
  fixedrange: true,
};
const INK = {
  light: { text: "#5b6675", grid: "#e9edf2", card: "#ffffff", fault: "#c9372c" },
  dark: { text: "#98a3b3", grid: "#232b36", card: "#1a2029", fault: "#ff7b72" },
};

/**
 * @param {Context} context
 * @param {Curve[]} curves
 * @param {{width: number, height: number, gutter: number}} size The axis begins after the gutter.
 * @param {number[]} [rows] The values of a discrete track, from the top down.
 */
export function figure(context, curves, { width, height, gutter }, rows) {
  const { dark } = context.store.state;
  const [theme, span] = [/** @type {"dark" | "light"} */ (dark ? "dark" : "light"), context.signals.span()];
  const ink = INK[theme];
  /** @type {Set<number>} */
  const gaps = new Set();
  const data = curves.map(({ name, colour, dotted, signal, exact, values, place: shift, stepOf }) => {
    const place = stepOf ? (/** @type {number} */ sample) => placed(stepOf(sample), shift) : shift;
    const all = values() ?? new Float64Array();
    if (rows) return trackTrace(context, { signal, all, rows, width, color: PALETTES[theme][colour] });
    const steps = thin(all, place ? stepsPlacedIn(span, place, all.length) : span, Math.max(Math.round(width), 1));
    const places = place ? steps.map(place) : steps;
    steps.forEach((step, index) => {
      if ((stepOf?.(step) ?? step) < signal.firstStep) return;
      if (!Number.isFinite(all[step]) && (!index || Number.isFinite(all[steps[index - 1]]))) gaps.add(places[index]);
    });
    // A message holds until the next, and a slope between two that are steps apart would be invented.
    const isSparse = stepOf && all.length < context.manifest.length;
    const shape = signal.type === "real" && !isSparse ? "linear" : "hv";
    return {
      type: "scatter",
      mode: steps.length <= MOST_MARKERS ? "lines+markers" : "lines",
      name: asPlotlyText(name),
      x: places.map((at) => xOf(context, at)),
      y: steps.map((step) => (Number.isFinite(all[step]) ? all[step] : null)),
      customdata: stepOf ? steps.map((sample) => Number(stepOf(sample).toFixed(2))) : steps,
      line: { color: PALETTES[theme][colour], width: 1.5, dash: dotted ? "3px,2px" : "solid", shape, simplify: false },
      marker: { size: 5 },
      cliponaxis: false,
      text: exact ? steps.map((step) => String(exact(step))) : undefined,
      hovertemplate: `%{fullData.name}<br>step %{customdata}: %{${exact ? "text" : "y"}}<extra></extra>`,
    };
  });
  const { axes, names: scales } = axesFor(
    curves,
    data.map(({ y }) => y),
  );
  const axisOf = (/** @type {number} */ curve) => (axes[curve] ? `y${axes[curve] + 1}` : "y");
  // On one axis, the states' bands stand for the actions' too.
  const isCovered = (/** @type {number} */ at) => curves[at].dotted && axes[at] === axes[at + 1];
  const bands = curves.flatMap((curve, at) =>
    isCovered(at) ? [] : bandShape(context, curve, axisOf(at), PALETTES[theme][curve.colour], curves.length),
  );
  /** @type {object[]} */
  const limits = [];
  const shapes = [...gaps].slice(0, MOST_GAP_MARKS).map((step) => {
    const x = xOf(context, step);
    return {
      type: "line",
      x0: x,
      x1: x,
      yref: "paper",
      y0: 0,
      y1: 1,
      line: { color: ink.fault, width: 1, dash: "dot" },
    };
  });
  for (const { bounds, colour } of curves.length === 1 ? curves : []) {
    const line = { color: PALETTES[theme][colour], width: 1, dash: "dash" };
    for (const y of bounds ?? [])
      limits.push({ type: "line", xref: "paper", x0: 0, x1: 1, y0: y, y1: y, line, opacity: 0.5 });
  }
  const tickLength = rows ? 0 : longTickLength(data.flatMap(({ y }, at) => (axes[at] ? [] : y)));
  const names = rows?.map((value) => formatValue(curves[0].signal, value));
  const lines = { gridcolor: ink.grid, zeroline: false, automargin: false, exponentformat: "e", type: "linear" };
  const nameRooms = (names ?? []).map((name) => 14 + 7 * Math.min(name.length, LONGEST_NAME));
  const tickRoom = Math.max(LEAST_TICK_ROOM, 12 + 6.8 * tickLength, ...nameRooms);
  const layout = {
    width,
    height,
    margin: { ...MARGIN, l: gutter },
    showlegend: false,
    dragmode: "zoom",
    hovermode: "closest",
    hoverlabel: { bgcolor: ink.card, bordercolor: ink.text, font: { color: ink.text, size: 11 } },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { family: getComputedStyle(document.body).fontFamily, size: 11, color: ink.text },
    xaxis: {
      ...lines,
      range: xRange(context),
      tickvals: ticks(context, width - gutter - MARGIN.r),
      showticklabels: false,
    },
    yaxis: {
      ...lines,
      fixedrange: true,
      nticks: height < 90 ? 4 : 5,
      ticklabelstandoff: 5,
      ...(names ? namedTicks(names) : valueTicks(curves)),
      ...(tickLength && { exponentformat: "none" }),
    },
    ...Object.fromEntries(
      scales.slice(1).map((_, at) => {
        const own = curves.filter((_, curve) => axes[curve] === at + 1);
        const color = own.length === 1 ? PALETTES[theme][own[0].colour] : ink.text;
        return [`yaxis${at + 2}`, { ...lines, ...OWN_AXIS, showticklabels: at === 0, tickfont: { color } }];
      }),
    ),
    shapes: [...bands, ...shapes, ...limits],
  };
  const note = scales
    .slice(1)
    .map((name, at) => `${name} on ${at ? "its own scale" : "the right axis"}`)
    .join(", ");
  return { data: data.map((trace, at) => ({ ...trace, yaxis: axisOf(at) })), layout, tickRoom, note };
}

/** @type {(step: number, place?: (step: number) => number) => number} */
const placed = (step, place) => (place && Number.isFinite(step) ? place(step) : step);

/**
 * Those of a shifted or aligned curve that lie on the axis.
 * @type {(span: number[], place: (step: number) => number, length: number) => import("../types.js").Span}
 */
function stepsPlacedIn([from, to], place, length) {
  let [first, last] = [0, length - 1];
  while (first <= last && !(place(first) >= from)) first++;
  while (last >= first && !(place(last) <= to)) last--;
  return [first, last];
}

/** @type {(context: Context, curve: Curve, yref: string, fillcolor: string, curves: number) => object[]} */
function bandShape(context, { band, place = Number }, yref, fillcolor, curves) {
  const [edges, [first, last], end] = [band?.(), context.signals.span(), context.manifest.length - 1];
  if (!edges) return [];
  const count = edges.low.length - 1;
  const evenly = edges.low.map((_, point) => Math.round((point * end) / count));
  const steps = [first, ...evenly, last].filter((step) => place(step) >= first && place(step) <= last);
  /** @param {number[]} edge */
  const corners = (edge) =>
    [...new Set(steps)]
      .sort((a, b) => a - b)
      .flatMap((step) => {
        const at = (step * count) / (end || 1);
        const y = edge[Math.floor(at)] + (edge[Math.ceil(at)] - edge[Math.floor(at)]) * (at % 1);
        return Number.isFinite(y) ? [`${xOf(context, place(step))},${y}`] : [];
      });
  const outline = [...corners(edges.low), ...corners(edges.high).reverse()];
  const look = { fillcolor, opacity: curves > 3 ? 0.08 : 0.14, line: { width: 0 }, layer: "below" };
  return outline.length ? [{ type: "path", path: `M${outline.join("L")}Z`, yref, ...look }] : [];
}

/**
 * @param {Context} context
 * @param {{signal: Curve["signal"], all: Float64Array, rows: number[], width: number, color: string}} track
 */
function trackTrace(context, { signal, all, rows, width, color }) {
  const span = context.signals.span();
  const steps = thinDiscrete(all, span, Math.round(width / 4));
  return {
    type: "scatter",
    mode: "markers",
    x: steps.map((step) => xOf(context, step)),
    y: steps.map((step) => rows.indexOf(all[step])),
    text: steps.map((step) => `step ${step}: ${asPlotlyText(formatValue(signal, all[step]))}`),
    marker: { symbol: "square", color, size: Math.min(Math.max(width / (span[1] - span[0] + 1) - 2, 3), 8) },
    cliponaxis: false,
    hoverinfo: "text",
  };
}

/**
 * The characters that a tick needs where the values share their first digits, as a clock's do; else 0.
 * @param {(number | null)[]} values
 */
function longTickLength(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) if (value !== null) [low, high] = [Math.min(low, value), Math.max(high, value)];
  const size = Math.max(-low, high);
  if (!(size >= 1 && size < 1e21 && high > low && size > 100 * (high - low))) return 0;
  const decimals = Math.max(1 - Math.floor(Math.log10(high - low)), 0);
  return Math.floor(Math.log10(size)) + 1 + Number(low < 0) + (decimals && decimals + 1);
}

/** @param {string[]} names */
function namedTicks(names) {
  const ticktext = names.map((name) => asPlotlyText(name.slice(0, LONGEST_NAME)));
  return { tickvals: [...names.keys()], ticktext, range: [names.length - 0.5, -0.5] };
}

/** @param {Curve[]} curves */
function valueTicks(curves) {
  if (!curves.every(({ signal }) => signal.type === "boolean")) return {};
  return { tickvals: [0, 1], ticktext: ["false", "true"], range: [-0.15, 1.15] };
}
