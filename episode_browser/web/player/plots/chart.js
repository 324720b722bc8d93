/** Draws a figure as SVG, and names the point that is nearest to the pointer. */

import { el, fill, svg } from "../../shared/dom.js";

/** @import { Figure, Trace } from "./figure.js" */

const MARGIN = 5; // above and below
const HOVER_REACH = 24; // pixels

export class Chart {
  /** @type {HTMLElement & {figure?: Figure}} */
  element = el("div", "eb-curves");
  #tip = el("div", { class: "eb-tip", role: "tooltip", hidden: true });

  constructor() {
    this.element.addEventListener("pointermove", (event) => this.#hover(event));
    this.element.addEventListener("pointerleave", () => (this.#tip.hidden = true));
  }

  /** @param {Figure} figure */
  draw(figure) {
    this.element.figure = figure;
    const { box, axes, traces } = figure;
    const { x, y } = pixelsOf(figure);
    /** @param {number[]} values */
    const across = (values) => values.map((value) => `M${box.left},${y(value, 0)}H${box.right}`).join("");
    /** @param {number[]} places */
    const down = (places) => places.map((place) => `M${x(place)},${MARGIN}V${box.height - MARGIN}`).join("");
    const labels = axes.slice(0, 2).flatMap(({ ticks, colour }, axis) =>
      ticks.map(({ value, text }) => {
        const place = { x: axis ? box.right - 2 : box.left - 6, y: y(value, axis), fill: colour ?? "currentcolor" };
        return svg("text", place, text);
      }),
    );
    const drawing = svg(
      "svg",
      { width: box.width, height: box.height, "aria-hidden": "true" },
      svg("path", { class: "eb-grid", d: down(figure.xTicks) + across(axes[0].ticks.map(({ value }) => value)) }),
      ...figure.bands.map(({ outline, axis, colour, opacity }) => {
        const d = `M${outline.map((corner) => [x(corner[0]), y(corner[1], axis)]).join("L")}Z`;
        return svg("path", { d, fill: colour, opacity });
      }),
      svg("path", { class: "eb-bounds", d: across(figure.bounds), stroke: traces[0].colour }),
      svg("path", { class: "eb-gaps", d: down(figure.gaps) }),
      ...traces.flatMap((trace) => pathsOf(trace, x, (value) => y(value, trace.axis))),
      ...labels,
    );
    this.#tip.hidden = true;
    fill(this.element, [drawing, this.#tip]);
  }

  /** @param {PointerEvent} event */
  #hover({ clientX, clientY, buttons }) {
    const { figure } = this.element;
    this.#tip.hidden = true;
    if (!figure || buttons) return;
    const [{ left, top }, { x, y }] = [this.element.getBoundingClientRect(), pixelsOf(figure)];
    let nearest = { distance: HOVER_REACH, trace: figure.traces[0], point: -1 };
    for (const trace of figure.traces) {
      trace.y.forEach((value, point) => {
        if (value === null) return;
        const distance = Math.hypot(left + x(trace.x[point]) - clientX, top + y(value, trace.axis) - clientY);
        if (distance < nearest.distance) nearest = { distance, trace, point };
      });
    }
    const { trace, point } = nearest;
    if (point < 0) return;
    fill(this.#tip, [el("b", {}, trace.name), trace.describe(point)]);
    this.#tip.hidden = false;
    const [place, { offsetWidth, offsetHeight }] = [x(trace.x[point]), this.#tip];
    const beside = place + 10 + offsetWidth < figure.box.width ? place + 10 : place - 10 - offsetWidth;
    const level = Math.min(y(trace.y[point] ?? 0, trace.axis) - offsetHeight / 2, figure.box.height - offsetHeight);
    Object.assign(this.#tip.style, { left: `${beside}px`, top: `${Math.max(level, 0)}px`, borderColor: trace.colour });
  }
}

/** @param {Figure} figure */
export function pixelsOf({ box, xRange, axes }) {
  /** @type {(value: number, range: number[], start: number, end: number) => number} */
  const scaled = (value, [from, to], start, end) =>
    Math.round(10 * (start + ((value / 2 - from / 2) / (to / 2 - from / 2)) * (end - start))) / 10;
  return {
    x: (/** @type {number} */ place) => scaled(place, xRange, box.left, box.right),
    /** @type {(value: number, axis: number) => number} */
    y: (value, axis) => scaled(value, axes[axis].range, box.height - MARGIN, MARGIN),
  };
}

/**
 * Returns the path through the points, and the path of their marks. A point with no neighbour always has a mark.
 * @param {Pick<Trace, "x" | "y" | "line" | "markSize">} points They are in pixels.
 */
export function outlineOf({ x, y, line: kind, markSize }) {
  let [line, marks] = ["", ""];
  y.forEach((down, point) => {
    if (down === null) return;
    const across = x[point];
    const follows = typeof y[point - 1] === "number";
    const isFollowed = typeof y[point + 1] === "number";
    line += !follows ? `M${across},${down}` : kind === "held" ? `H${across}V${down}` : `L${across},${down}`;
    if (markSize || !(follows || isFollowed)) marks += `M${across},${down}h0`;
  });
  return { line, marks };
}

/** @type {(trace: Trace, x: (place: number) => number, y: (value: number) => number) => SVGElement[]} */
function pathsOf(trace, x, y) {
  const heights = trace.y.map((value) => (value === null ? null : y(value)));
  const { line, marks } = outlineOf({ ...trace, x: trace.x.map(x), y: heights });
  const look = { stroke: trace.colour, fill: "none" };
  const markLook = {
    "stroke-width": trace.markSize || 3,
    "stroke-linecap": trace.line === "none" ? "square" : "round",
  };
  return [
    svg("path", { class: `eb-line ${trace.dotted ? "eb-dashed" : ""}`, d: trace.line === "none" ? "" : line, ...look }),
    ...(marks ? [svg("path", { class: "eb-points", d: marks, ...look, ...markLook })] : []),
  ];
}
