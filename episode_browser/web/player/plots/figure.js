/** What a plot shows, in the units of its data. chart.js draws it. */

import { formatValue } from "../../shared/format.js";
import { summarise } from "../statistics.js";
import { ticks, xOf, xRange } from "../timeline/axis.js";
import { thinDiscrete } from "./discrete.js";
import { axesFor } from "./scales.js";
import { PALETTES } from "./specs.js";
import { thin } from "./thin.js";
import { axisAround, axisOfRows, FLAG_AXIS } from "./value-axis.js";

/** @import { Timed as Context } from "../types.js" */
/** @import { Curve } from "./specs.js" */

/**
 * @typedef {object} Trace
 * @property {string} name
 * @property {number[]} x
 * @property {(number | null)[]} y Null is a gap.
 * @property {(point: number) => string} describe
 * @property {string} colour
 * @property {"straight" | "held" | "none"} line
 * @property {boolean} dotted
 * @property {number} markSize Zero for no marks.
 * @property {number} axis
 *
 * @typedef {object} Figure
 * @property {{width: number, height: number, left: number, right: number}} box The axis runs from `left` to `right`.
 * @property {number[]} xRange
 * @property {number[]} xTicks
 * @property {(import("./value-axis.js").ValueAxis & {colour?: string})[]} axes
 * @property {Trace[]} traces
 * @property {{outline: number[][], axis: number, colour: string, opacity: number}[]} bands
 * @property {number[]} gaps Where values go missing.
 * @property {number[]} bounds Of the only curve.
 * @property {string} note
 */

const LONGEST_NAME = 18;
const RIGHT_MARGIN = 10; // as in styles/timeline.css
const MAX_MARKERS = 40;
const MAX_GAP_MARKS = 50;
const REACH = 0.5; // Predictions may add this share of the axis at either end.

/**
 * @param {Context} context
 * @param {Curve[]} curves
 * @param {{width: number, height: number, gutter: number}} size The axis begins after the gutter.
 * @param {number[]} [rows] The values of a discrete track, from the top down.
 * @param {number[][]} [predicted] For each curve, the values of its predictions.
 * @returns {Figure}
 */
export function figure(context, curves, { width, height, gutter }, rows, predicted = []) {
  const palette = PALETTES[context.store.state.dark ? "dark" : "light"];
  /** @type {Set<number>} */
  const gaps = new Set();
  const drawn = curves.map((curve) => (rows ? track(context, curve, rows, width) : line(context, curve, width, gaps)));
  const values = drawn.map(({ y }) => y);
  const { axes, names } = axesFor(curves, values);
  const traces = curves.map(({ name, dotted, colour }, at) => {
    return { ...drawn[at], name, dotted, colour: palette[colour], axis: axes[at] };
  });
  // On one axis, the states' bands stand for the actions' too.
  const bands = traces.flatMap(({ dotted, axis, colour }, at) => {
    const outline = dotted && axis === axes[at + 1] ? [] : bandOutline(context, curves[at]);
    return outline.length ? [{ outline, axis, colour, opacity: curves.length > 3 ? 0.08 : 0.14 }] : [];
  });
  const bounds = (curves.length === 1 && curves[0].bounds) || [];

  /** @param {number} axis */
  function valueAxis(axis) {
    if (rows) return axisOfRows(rows.map((value) => formatValue(curves[0].signal, value).slice(0, LONGEST_NAME)));
    if (curves.every(({ signal }) => signal.type === "boolean")) return FLAG_AXIS;
    const own = traces.filter((trace) => trace.axis === axis);
    const edges = bands.flatMap((band) => (band.axis === axis ? band.outline.map(([, y]) => y) : []));
    const colour = axis && own.length === 1 ? own[0].colour : undefined;
    const recorded = [...own.flatMap(({ y }) => y), ...edges, ...bounds];
    const usual = axisAround(recorded, height);
    const near = predicted.flatMap((each, at) => (axes[at] === axis ? within(usual.range, curves[at], each) : []));
    return { ...(near.length ? axisAround([...recorded, ...near], height) : usual), colour };
  }
  const scaleNotes = names.slice(1).map((name, at) => `${name} on ${at ? "its own scale" : "the right axis"}`);
  return {
    box: { width, height, left: gutter, right: width - RIGHT_MARGIN },
    xRange: xRange(context),
    xTicks: ticks(context, width - gutter - RIGHT_MARGIN),
    axes: names.map((_, axis) => valueAxis(axis)),
    traces,
    bands,
    gaps: [...gaps].slice(0, MAX_GAP_MARKS).map((step) => xOf(context, step)),
    bounds,
    note: values.some((each) => each.some((value) => value !== null)) ? scaleNotes.join(", ") : "no values",
  };
}

/**
 * Returns the predictions for which the axis makes room. Wild ones would flatten the recording.
 * @type {(range: number[], curve: Curve, predicted: number[]) => number[]}
 */
function within([low, high], curve, predicted) {
  if (!predicted.length) return [];
  // In a range where the action rests, its own values are no measure of what is wild.
  const all = curve.values() ?? new Float64Array();
  const { min, max } = summarise(all, [0, all.length - 1]);
  const reach = REACH * Math.max(high - low, ((max ?? 0) - (min ?? 0)) / 2);
  return predicted.filter((value) => value >= low - reach && value <= high + reach);
}

/** @typedef {Pick<Trace, "x" | "y" | "describe" | "line" | "markSize">} Points */

/**
 * Adds the steps at which its values go missing to `gaps`.
 * @type {(context: Context, curve: Curve, width: number, gaps: Set<number>) => Points}
 */
function line(context, { signal, exact, values, place: shift, stepOf }, width, gaps) {
  const place = stepOf ? (/** @type {number} */ sample) => placed(stepOf(sample), shift) : shift;
  const [all, span] = [values() ?? new Float64Array(), context.signals.span()];
  const steps = thin(all, place ? stepsPlacedIn(span, place, all.length) : span, Math.max(Math.round(width), 1));
  const places = place ? steps.map(place) : steps;
  steps.forEach((step, index) => {
    // A gap in the user's own column is no fault of the recording, so it gets no mark.
    if (signal.isOwn || (stepOf?.(step) ?? step) < signal.firstStep) return;
    if (!Number.isFinite(all[step]) && (!index || Number.isFinite(all[steps[index - 1]]))) gaps.add(places[index]);
  });
  // A message holds until the next, and a slope between two that are steps apart would be invented.
  const isSparse = stepOf && signal.isSparse;
  return {
    x: places.map((at) => xOf(context, at)),
    y: steps.map((step) => (Number.isFinite(all[step]) ? all[step] : null)),
    describe(point) {
      const step = steps[point];
      const value = exact?.(step) ?? (Math.abs(all[step]) < 1e6 ? Number(all[step].toPrecision(7)) : all[step]);
      return `step ${stepOf ? Number(stepOf(step).toFixed(2)) : step}: ${value}`;
    },
    line: signal.type === "real" && !isSparse ? "straight" : "held",
    markSize: steps.length <= MAX_MARKERS ? 5 : 0,
  };
}

/** @type {(context: Context, curve: Curve, rows: number[], width: number) => Points} */
function track(context, { signal, values }, rows, width) {
  const [all, span] = [values() ?? new Float64Array(), context.signals.span()];
  const steps = thinDiscrete(all, span, Math.round(width / 4));
  return {
    x: steps.map((step) => xOf(context, step)),
    y: steps.map((step) => rows.indexOf(all[step])),
    describe: (point) => `step ${steps[point]}: ${formatValue(signal, all[steps[point]])}`,
    line: "none",
    markSize: Math.min(Math.max(width / (span[1] - span[0] + 1) - 2, 3), 8),
  };
}

/** @type {(step: number, place?: (step: number) => number) => number} */
const placed = (step, place) => (place && Number.isFinite(step) ? place(step) : step);

/**
 * Returns the steps of a shifted or aligned curve that lie on the axis.
 * @type {(span: number[], place: (step: number) => number, length: number) => import("../types.js").Span}
 */
function stepsPlacedIn([from, to], place, length) {
  let [first, last] = [0, length - 1];
  while (first <= last && !(place(first) >= from)) first++;
  while (last >= first && !(place(last) <= to)) last--;
  return [first, last];
}

/** @type {(context: Context, curve: Curve) => number[][]} */
function bandOutline(context, { band, place = Number }) {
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
        return Number.isFinite(y) ? [[xOf(context, place(step)), y]] : [];
      });
  return [...corners(edges.low), ...corners(edges.high).reverse()];
}
