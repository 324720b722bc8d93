/** A plot's curves and axes in Plotly's terms. */

import { asPlotlyText, formatValue } from "../../shared/format.js";
import { ticks, xOf, xRange } from "../timeline/axis.js";
import { thinDiscrete } from "./discrete.js";
import { PALETTES } from "./specs.js";
import { thin } from "./thin.js";

/** @import { Context } from "../types.js" */
/** @import { Curve } from "./specs.js" */

const LONGEST_NAME = 18;
const MARGIN = { r: 10, t: 5, b: 5 }; // the right one as in styles/timeline.css
const LEAST_TICK_ROOM = 46;
const MOST_MARKERS = 40;
const MOST_GAP_MARKS = 50;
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
  const data = curves.map(({ name, colour, dotted, signal, series, values }) => {
    const all = values() ?? new Float64Array();
    if (rows) return trackTrace(context, { signal, all, rows, width, color: PALETTES[theme][colour] });
    const steps = thin(all, span, Math.max(Math.round(width), 1));
    steps.forEach((step, index) => {
      if (!Number.isFinite(all[step]) && (!index || Number.isFinite(all[steps[index - 1]]))) gaps.add(step);
    });
    const shape = signal.type === "real" ? "linear" : "hv";
    return {
      type: "scatter",
      mode: steps.length <= MOST_MARKERS ? "lines+markers" : "lines",
      name: asPlotlyText(name),
      x: steps.map((step) => xOf(context, step)),
      y: steps.map((step) => (Number.isFinite(all[step]) ? all[step] : null)),
      customdata: steps,
      line: { color: PALETTES[theme][colour], width: 1.5, dash: dotted ? "3px,2px" : "solid", shape, simplify: false },
      marker: { size: 5 },
      cliponaxis: false,
      text: signal.isWide && series ? steps.map((step) => String(context.signals.valueAt(series, step))) : undefined,
      hovertemplate: `%{fullData.name}<br>step %{customdata}: %{${signal.isWide ? "text" : "y"}}<extra></extra>`,
    };
  });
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
  const tickLength = rows ? 0 : longTickLength(data.flatMap(({ y }) => y));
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
    shapes: [...shapes, ...limits],
  };
  return { data, layout, tickRoom };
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
