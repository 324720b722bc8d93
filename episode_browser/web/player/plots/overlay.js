/** Draws the predictions over a chart. It is a layer of its own, so that a step never redraws the chart. */

import { el, svg } from "../../shared/dom.js";
import { rowAt } from "../predictions.js";
import { xOf } from "../timeline/axis.js";
import { outlineOf, pixelsOf } from "./chart.js";
import { earlierRows } from "./forecasts.js";
import { PALETTES } from "./specs.js";

/** @import { Forecast, Run } from "./forecasts.js" */

const FAR = 1e6; // pixels; browsers draw nothing of a path that goes much further
const ARROW_GAP = 24; // pixels
const TRACK_OFFSETS = [-2, 2, -4, 4, -6, 6]; // Policies that choose alike would hide each other, and the recording.

export class Overlay {
  /** The earlier chunks change seldom, so they have a sheet of their own, which most steps do not paint again. */
  #sheets = [svg("svg", {}), svg("svg", {})];
  element = el("div", { class: "eb-forecasts", "aria-hidden": "true" }, ...this.#sheets);
  /** @type {((step: number) => void)[]} */
  #movers = [];

  /**
   * @param {import("../types.js").Timed} context
   * @param {import("./figure.js").Figure} figure
   * @param {Forecast[][]} forecasts Those of each of its traces.
   * @param {number[]} [rows] The values of a discrete track.
   */
  draw(context, figure, forecasts, rows) {
    const { state } = context.store;
    const pixels = pixelsOf(figure);
    const isGrouped = forecasts.filter((own) => own.length).length > 1;
    this.element.classList.toggle("eb-among-others", isGrouped);
    const layers = figure.traces.flatMap((trace, at) =>
      forecasts[at].map((forecast, rank) => {
        const offset = rows ? TRACK_OFFSETS[rank % TRACK_OFFSETS.length] : 0;
        /** @param {number} value */
        const y = (value) => pixels.y(rows ? rows.indexOf(Math.round(value)) : value, trace.axis) + offset;
        const x = (/** @type {number} */ step) => pixels.x(xOf(context, step));
        const line = forecast.curve.signal.type === "real" ? "straight" : "held";
        const { groups, moveTo } = layer(forecast, { x, y, line, height: figure.box.height }, isGrouped);
        for (const { dataset, style } of groups) {
          Object.assign(dataset, { policy: forecast.policy.name, curve: trace.name });
          style.color = PALETTES[state.dark ? "dark" : "light"][forecast.policy.colour];
          style.setProperty("--dimension", trace.colour);
        }
        return { groups, moveTo };
      }),
    );
    this.#movers = layers.map(({ moveTo }) => moveTo);
    this.#sheets.forEach((sheet, at) => sheet.replaceChildren(...layers.map(({ groups }) => groups[at])));
    this.moveTo(state.step);
  }

  /** @param {number} step */
  moveTo(step) {
    for (const move of this.#movers) move(step);
  }
}

/**
 * @param {Forecast} forecast
 * @param {{x: (step: number) => number, y: (value: number) => number, line: "held" | "straight", height: number}} scale
 * @param {boolean} isGrouped
 */
function layer(forecast, { x, y, line, height }, isGrouped) {
  const [earlier, current, core, dots, beyond] = ["earlier", "chunk", "core", "dots", "beyond"].map((name) =>
    svg("path", { class: `eb-${name}` }),
  );
  const groups = [svg("g", {}, earlier), svg("g", {}, current, core, dots, beyond)];
  /** @param {Run} run */
  const placed = ({ steps, values }) => ({
    x: steps.map(x),
    y: values.map((value) => (Number.isFinite(value) ? Math.min(Math.max(y(value), -FAR), FAR) : null)),
    line,
    markSize: 0,
  });

  /** @type {(run: Run, asked?: number) => void} */
  function show(run, asked) {
    const points = placed(run);
    const outline = outlineOf(points);
    const start = run.steps[0] === asked && typeof points.y[0] === "number" ? `M${points.x[0]},${points.y[0]}h0` : "";
    current.setAttribute("d", outline.line);
    if (isGrouped) core.setAttribute("d", outline.line);
    dots.setAttribute("d", start + outline.marks);
    const heads = arrows(points, height);
    if (heads !== beyond.getAttribute("d")) beyond.setAttribute("d", heads);
  }
  let [shownRow, shownEarlier] = [NaN, ""];
  /** @param {number} step */
  function moveTo(step) {
    const { chunks } = forecast.policy;
    const row = forecast.whole ? 0 : rowAt(chunks, step);
    if (row === shownRow) return;
    shownRow = row;
    if (forecast.whole) return show(forecast.whole);
    show(forecast.chunk(row), chunks.steps[row]);
    const rows = earlierRows(chunks, row);
    if (String(rows) === shownEarlier) return;
    shownEarlier = String(rows);
    earlier.setAttribute("d", rows.map((each) => outlineOf(placed(forecast.chunk(each))).line).join(""));
  }
  return { groups, moveTo };
}

/**
 * Returns arrowheads at the plot's edges, where the predictions lie above or below it.
 * @type {(points: {x: number[], y: (number | null)[]}, height: number) => string}
 */
function arrows({ x, y }, height) {
  let [outline, free] = ["", -Infinity];
  y.forEach((down, point) => {
    if (down === null || (down >= 0 && down <= height) || x[point] < free) return;
    outline += down < 0 ? `M${x[point]},1l4,6h-8z` : `M${x[point]},${height - 1}l4,-6h-8z`;
    free = x[point] + ARROW_GAP;
  });
  return outline;
}
