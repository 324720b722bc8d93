/** One plot: its title, its legend, the chart and the cursor. */

import { button, el, setText } from "../../shared/dom.js";
import { selectRange } from "../range.js";
import { stepAt, xOf, xRange } from "../timeline/axis.js";
import { Chart } from "./chart.js";
import { Histogram, isDiscrete, trackRows } from "./discrete.js";
import { figure } from "./figure.js";
import { Forecast } from "./forecasts.js";
import { Overlay } from "./overlay.js";
import { joined, PALETTES } from "./specs.js";

/** @import { Timed as Context } from "../types.js" */

const MIN_TICK_ROOM = 46;
const ROW_HEIGHT = 14;
const CLICK_SLOP = 5; // pixels

/** @param {Element} element */
const gutterOf = (element) => parseFloat(getComputedStyle(element).getPropertyValue("--gutter"));

export class Plot {
  isVisible = false;
  isStale = true;
  #chart = new Chart();
  #overlay = new Overlay();
  #selection = el("div", { class: "eb-dragged", hidden: true });
  #note = el("div", "eb-scale-note eb-muted");
  #cursor = el("div", { class: "eb-cursor", hidden: true });
  #area = el(
    "div",
    "eb-plot-area",
    this.#chart.element,
    this.#overlay.element,
    this.#selection,
    this.#note,
    this.#cursor,
  );
  /** @type {string | undefined} The legend entry that is shown alone. */
  #solo;
  /** @type {{from: number, to: number, left: number, width: number, axis: string} | undefined} What was last drawn. */
  #drawn;
  /** @type {Histogram | undefined} */
  #histogram;
  #size = "";
  #lastClick = -Infinity;
  #context;
  #curves;
  #title;
  /** @type {HTMLButtonElement[]} */
  #entries = [];

  /**
   * @param {Context} context
   * @param {import("./specs.js").PlotSpec} spec
   */
  constructor(context, { title, subtitle, about, curves, hasLegend = true }) {
    this.#title = title;
    this.#context = context;
    this.#curves = curves;
    const caption = el(
      "figcaption",
      { title: about || `${title} ${subtitle}` },
      el("b", {}, ...title.split(/(?=[/.])/).flatMap((part) => [part, el("wbr")])), // a long name wraps at its parts
      el("span", "eb-muted", joined(subtitle, about ?? "")),
    );
    if (curves.length === 1 && !curves[0].place && !curves[0].stepOf && isDiscrete(curves[0].signal))
      this.#histogram = new Histogram();
    const attributes = { class: "eb-plot", "aria-label": `${title} ${subtitle}`.trim() };
    const body = el("div", "eb-plot-body", this.#area, this.#histogram?.element);
    this.element = el("figure", attributes, el("div", "eb-plot-label", caption, this.#legend(hasLegend)), body);
    this.element.classList.toggle("eb-many-curves", curves.length > 2 && hasLegend);
    this.element.classList.toggle("eb-track", Boolean(this.#histogram));
    this.#area.addEventListener("pointerdown", (down) => down.button || this.#drag(down));
    this.followSolo();
  }

  get isResized() {
    return this.#size !== `${this.#area.clientWidth} ${this.#area.clientHeight}`;
  }

  get hasValues() {
    return this.#curves.every((curve) => curve.values()) && xRange(this.#context).every(Number.isFinite);
  }

  draw() {
    const curves = this.#curves.filter(({ key }) => this.#solo === undefined || key === this.#solo);
    const forecasts = curves.map(
      (curve) => curve.policies?.().map((policy) => new Forecast(this.#context, curve, policy, innerWidth)) ?? [],
    );
    const samples = forecasts.map((own) => own.map((forecast) => forecast.sample()));
    const predicted = samples.map((own) => own.flat());
    const rows = this.#drawHistogram(predicted[0]);
    const size = { width: this.#area.clientWidth, height: this.#area.clientHeight, gutter: gutterOf(this.element) };
    if (!size.width) return;
    const made = figure(this.#context, curves, size, rows, predicted);
    this.#chart.draw(made);
    this.#overlay.draw(this.#context, made, forecasts, rows);
    const { curves: shape } = this.#context.store.state;
    const lacking = forecasts.flatMap((own, at) =>
      own.filter((_, rank) => shape !== "values" && !samples[at][rank].length),
    );
    const names = [...new Set(lacking.map(({ policy }) => policy.name))].join(", ");
    setText(this.#note, joined(made.note, names && `no ${shape} of the predictions of ${names}`));
    const tickRoom = Math.max(MIN_TICK_ROOM, ...made.axes[0].ticks.map(({ text }) => 12 + 6.8 * text.length));
    // Left unset where it can be, since a change restyles the whole plot.
    this.element.style.setProperty("--tick-room", tickRoom > MIN_TICK_ROOM ? `${tickRoom}px` : "");
    this.element.toggleAttribute("data-plot-drawn", true);
    this.#size = `${size.width} ${size.height}`;
    const [[from, to], { left, right }] = [made.xRange, made.box];
    this.#drawn = { from, to, left, width: right - left, axis: this.#context.store.state.axis };
    this.isStale = false;
    this.moveCursor();
  }

  /** The cursor is a plain element, since redrawing a chart at every step would be far too slow. */
  moveCursor() {
    if (!this.#drawn) return;
    const { from, to, left, width, axis } = this.#drawn;
    const { state } = this.#context.store;
    const fraction = (xOf(this.#context, state.step) - from) / (to - from);
    this.#cursor.hidden = axis !== state.axis || !(fraction >= 0 && fraction <= 1);
    this.#cursor.style.transform = `translateX(${left + fraction * width}px)`;
    if (this.isVisible && !this.isStale) this.#overlay.moveTo(state.step);
    this.#histogram?.highlight(this.#curves[0].values()?.[state.step]);
  }

  /**
   * Returns the rows of the track, if this is one. A choice that is only predicted has a row too, if there is room.
   * @param {number[]} predicted
   */
  #drawHistogram(predicted) {
    const [{ signal, values }] = this.#curves;
    const all = values();
    const recorded = this.#histogram && all && trackRows(all);
    if (!recorded) return undefined;
    const rows = trackRows([...recorded, ...predicted.map(Math.round)]) ?? recorded;
    const [first, last] = this.#context.signals.span();
    this.element.style.setProperty("--least-height", `${Math.max(ROW_HEIGHT * rows.length + 34, 84)}px`);
    this.#histogram?.draw(signal, rows, all.subarray(first, last + 1));
    return rows;
  }

  /**
   * A drag selects a range, a click seeks, and a double click clears the range.
   * @param {PointerEvent} down
   */
  #drag(down) {
    if (!this.#drawn) return;
    const [{ from, to, left, width }, { playhead, store }] = [this.#drawn, this.#context];
    const start = this.#area.getBoundingClientRect().left + left;
    if (down.clientX < start - 0.02 * width) return; // among the labels
    const pixel = (/** @type {PointerEvent} */ { clientX }) => Math.min(Math.max(clientX - start, 0), width);
    const stepUnder = (/** @type {number} */ at) => stepAt(this.#context, from + (at / width) * (to - from));
    const endsOf = (/** @type {PointerEvent} */ now) => [pixel(down), pixel(now)].sort((a, b) => a - b);
    this.#area.setPointerCapture(down.pointerId);
    this.#area.onpointermove = (now) => {
      const [first, last] = endsOf(now);
      this.#selection.hidden = last - first <= CLICK_SLOP;
      Object.assign(this.#selection.style, { left: `${left + first}px`, width: `${last - first}px` });
    };
    this.#area.onpointerup = this.#area.onpointercancel = (up) => {
      this.#area.onpointermove = this.#area.onpointerup = this.#area.onpointercancel = null;
      this.#selection.hidden = true;
      const [first, last] = endsOf(up);
      if (up.type === "pointercancel") return;
      if (last - first > CLICK_SLOP) return selectRange(this.#context, stepUnder(first), stepUnder(last));
      const step = stepUnder(pixel(down));
      if (step === store.state.target && up.timeStamp - this.#lastClick < 400) store.set({ range: null });
      this.#lastClick = up.timeStamp;
      playhead.seek(step);
    };
  }

  followSolo() {
    const { solo } = this.#context.store.state;
    const key = this.#curves.find((curve) => solo.some((name) => this.#isNamedBy(name, curve.key)))?.key;
    this.isStale ||= key !== this.#solo;
    this.#solo = key;
    for (const entry of this.#entries) entry.classList.toggle("eb-faded", key !== undefined && entry.value !== key);
  }

  /**
   * Older links have titles such as "kLeft…" and "x – yaw". There the dimension's name alone decides.
   * @param {string} name
   * @param {string | undefined} key
   */
  #isNamedBy(name, key) {
    const isOlder = name.endsWith(`:${key}`) && /…|\D – /.test(name) && !/^\d+$/.test(key ?? "");
    return name === `${this.#title}:${key}` || isOlder;
  }

  /** @param {boolean} hasLegend */
  #legend(hasLegend) {
    const entries = new Map(this.#curves.map((curve) => [curve.key, curve]));
    if (entries.size < 2 || !hasLegend) return el("div", "eb-legend");
    this.#entries = [...entries].map(([key, { colour, dotted }]) => {
      const swatch = el("i", dotted ? "eb-dotted" : "");
      swatch.style.setProperty("--light", PALETTES.light[colour]);
      swatch.style.setProperty("--dark", PALETTES.dark[colour]);
      const toggle = () => {
        const { store } = this.#context;
        const others = store.state.solo.filter((name) => !this.#isNamedBy(name, this.#solo));
        store.set({ solo: this.#solo === key ? others : [...others, `${this.#title}:${key}`] });
      };
      return button({ value: key, title: `Show only ${key}` }, toggle, swatch, key);
    });
    return el("div", "eb-legend", ...this.#entries);
  }
}
