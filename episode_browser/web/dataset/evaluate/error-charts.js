/** Plots the policies' errors by steps ahead, overall and for each dimension, beside that of repeating the last action. */

import { PALETTES } from "../../player/plots/specs.js";
import { colourOfPolicy } from "../../player/predictions.js";
import { el, setText } from "../../shared/dom.js";
import { asPlotlyText } from "../../shared/format.js";
import { chart, gridAxis } from "../chart.js";

/** @import { Errors, Figures, Policy } from "./types.js" */
/** @typedef {{title: string, values: (errors: Errors, figures: Figures) => (number | null)[] | undefined}} Panel */

const MOST_DIMENSIONS = 64;
const SMALL = { width: 190, height: 130 };
const MARGIN = { left: 46, right: 10, top: 22, bottom: 24 };
const AXIS_TITLE = 18;

/** @type {(context: import("../types.js").Context, name: string) => string} */
export function policyColour({ given, store }, name) {
  const policies = given.address.predictions.split("|").map((each) => each.split("=")[0]);
  return PALETTES[store.state.dark ? "dark" : "light"][colourOfPolicy({ policies }, name)];
}

/** @param {import("../types.js").Context} context */
export function errorCharts(context) {
  /** @type {Policy[]} */
  let policies = [];
  const measured = () => policies.flatMap(({ figures }) => figures ?? []);
  const dimensions = () => [...new Set(measured().flatMap((figures) => figures.dimensions))];

  /** @type {(panel: Panel, axis: string, grey: string) => object[]} */
  function traces({ values }, axis, grey) {
    const drawn = policies.flatMap(({ name, figures }) => {
      const [own, repeating] = figures ? [values(figures, figures), values(figures.repeating, figures)] : [];
      return own ? [{ name, own, repeating, color: policyColour(context, name) }] : [];
    });
    /** @type {(name: string, y: unknown[] | undefined, color: string, dash: string) => object} */
    const trace = (name, y, color, dash) => ({
      type: "scatter",
      mode: (y?.length ?? 0) > 2 ? "lines" : "lines+markers",
      y,
      cliponaxis: false,
      xaxis: `x${axis}`,
      yaxis: `y${axis}`,
      line: { color, dash, width: dash === "solid" ? 2 : 1.5 },
      marker: { size: 8, symbol: dash === "solid" ? "circle" : "circle-open" },
      hovertemplate: `${asPlotlyText(name)}, %{x} ahead: %{y:.3~g}<extra></extra>`,
    });
    // Policies that were asked at other steps have baselines of their own.
    const isShared = new Set(drawn.map(({ repeating }) => String(repeating))).size === 1;
    const baselines = isShared
      ? [trace("Repeating the last action", drawn[0].repeating, grey, "dot")]
      : drawn.map(({ name, repeating, color }) => trace(`Repeating, where ${name} was asked`, repeating, color, "dot"));
    return [...baselines, ...drawn.map(({ name, own, color }) => trace(name, own, color, "solid"))];
  }

  /** @type {(panels: Panel[], width: number, across: number, tall: number, colour: (name: string) => string) => any} */
  function figure(panels, width, across, tall, colour) {
    if (!measured().length || !panels.length) return null;
    const [wide, height] = [width / across, tall * Math.ceil(panels.length / across) + AXIS_TITLE];
    const last = Math.max(...measured().map(({ horizon }) => horizon)) - 1;
    const paper = { xref: "paper", yref: "paper", showarrow: false };
    const annotations = [{ ...paper, text: "Steps ahead", x: 0.5, y: 0, xanchor: "center", yanchor: "bottom" }];
    /** @type {Record<string, any>} */
    const layout = { height, margin: { l: 0, r: 0, t: 0, b: 0 }, annotations };
    const data = panels.flatMap((panel, at) => {
      const [axis, left, top] = [at ? String(at + 1) : "", wide * (at % across), tall * Math.floor(at / across)];
      const x = [left + MARGIN.left, left + wide - MARGIN.right].map((pixels) => pixels / width);
      const y = [top + tall - MARGIN.bottom, top + MARGIN.top].map((pixels) => 1 - pixels / height);
      const common = { ...gridAxis(colour), automargin: false, fixedrange: true };
      const whole = last < 5 && { dtick: 1, range: [-0.3, last + 0.3] };
      layout[`xaxis${axis}`] = {
        ...common,
        domain: x,
        anchor: `y${axis}`,
        showgrid: false,
        range: [0, last],
        ...whole,
      };
      layout[`yaxis${axis}`] = {
        ...common,
        domain: y,
        anchor: `x${axis}`,
        rangemode: "tozero",
        tickformat: ".3~g",
        nticks: 5,
      };
      const letters = Math.floor((wide - MARGIN.left) / 6.5);
      const text = asPlotlyText(panel.title.length > letters ? `…${panel.title.slice(1 - letters)}` : panel.title);
      if (text) annotations.push({ ...paper, text, x: x[0], y: y[1], xanchor: "left", yanchor: "bottom" });
      return traces(panel, axis, colour("muted"));
    });
    return { data, layout };
  }

  /** @type {ReturnType<typeof chart>} */
  const overall = chart(context, (colour) =>
    figure(
      [{ title: "", values: (errors) => errors.mean_by_horizon }],
      overall.element.clientWidth,
      1,
      2 * SMALL.height,
      colour,
    ),
  );
  /** @type {ReturnType<typeof chart>} */
  const each = chart(context, (colour) => {
    /** @type {(title: string) => Panel} */
    const panel = (title) => ({
      title,
      values(errors, figures) {
        const column = figures.dimensions.indexOf(title);
        return column < 0 ? undefined : errors.error_by_horizon.map((row) => row[column]);
      },
    });
    const [panels, width] = [dimensions().slice(0, MOST_DIMENSIONS).map(panel), each.element.clientWidth];
    const fitting = Math.max(Math.floor(width / SMALL.width), 1);
    const rows = Math.max(Math.ceil(panels.length / fitting), 2);
    return figure(panels, width, Math.ceil(panels.length / rows), SMALL.height, colour);
  });
  const captions = [el("figcaption"), el("figcaption")];
  const [first, second] = [overall, each].map(({ element }, at) => el("figure", {}, captions[at], element));
  const element = el("div", { class: "eb-error-charts", hidden: true }, first, second);
  /** @param {Policy[]} latest */
  function show(latest) {
    policies = latest;
    const count = dimensions().length;
    element.hidden = !count;
    second.hidden = count < 2;
    element.classList.toggle("eb-has-many", count > 8);
    const which = count > MOST_DIMENSIONS ? `The first ${MOST_DIMENSIONS} of ${count} dimensions` : "Each dimension";
    setText(captions[0], `Mean absolute error, in ${measured()[0]?.unit}`);
    setText(captions[1], `${which}, in the action's own units`);
    overall.draw();
    each.draw();
  }
  return { element, show };
}
