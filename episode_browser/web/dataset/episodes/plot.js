/** The listed episodes as points, with any two columns for axes. */

import { el, fill } from "../../shared/dom.js";
import { asPlotlyText, counted } from "../../shared/format.js";
import { chart, episodePoints, gridAxis } from "../chart.js";
import { columnMenu } from "./menus.js";
import { listedBy } from "./order.js";
import { colourOf } from "./question.js";

/** @import { Context } from "../types.js" */
/** @import { Axis, Listing, Plot } from "./types.js" */

const LONGEST_TICK = 28;
const SPREAD = 0.5;
const GOLDEN_RATIO = 0.618;

/**
 * Points with the same word are spread out, each always by the same amount, or they would hide each other.
 * @type {(axis: Axis, ids: number[], seed: number) => number[]}
 */
const placesOn = ({ ticks, values }, ids, seed) =>
  ticks ? values.map((value, at) => value + SPREAD * (((ids[at] * GOLDEN_RATIO * seed) % 1) - 0.5)) : values;

/** @type {(axis: Axis, at: number) => string} */
const hoverLine = ({ name, ticks, values }, at) =>
  asPlotlyText(`${name}: ${ticks ? ticks[values[at]] : Number(values[at].toPrecision(6))}`);

/** @type {(context: Context, listing: () => Listing | undefined) => {controls: HTMLElement, element: HTMLElement, draw: () => void}} */
export function plotView(context, listing) {
  const { store, feed } = context;
  /** @type {Plot | undefined} */
  let found;
  /** @param {(name: string) => string} colour */
  function figure(colour) {
    if (!found) return null;
    const [{ ids, x, y, levels, colours }, legend] = [found, listing()?.legend];
    const points = episodePoints(levels, colour);
    if (legend && colours) points.marker.color = colours.map((index) => colourOf(legend, index, store.state.dark));
    const text = ids.map((id, at) => `Episode ${id}<br>${hoverLine(x, at)}<br>${hoverLine(y, at)}${points.text[at]}`);
    /** @param {Axis} axis */
    const described = ({ name, ticks }) => ({
      ...gridAxis(colour),
      title: { text: asPlotlyText(name) },
      tickvals: ticks?.map((_, at) => at),
      ticktext: ticks?.map((tick) =>
        asPlotlyText(tick.length > LONGEST_TICK ? `${tick.slice(0, LONGEST_TICK)}…` : tick),
      ),
    });
    const [height, margin] = [Math.max(element.clientHeight - 4, 240), { l: 46, r: 8, t: 6, b: 36 }];
    return {
      data: [{ ...points, x: placesOn(x, ids, 1), y: placesOn(y, ids, 2), customdata: ids, text, hoverinfo: "text" }],
      layout: { height, margin, xaxis: described(x), yaxis: described(y), uirevision: `${x.name} ${y.name}` },
    };
  }
  const plot = chart(context, figure, (point) => point.customdata);
  /** @type {HTMLElement} */
  const element = el("section", { class: "eb-episode-plot", "aria-label": "Scatter plot" }, plot.element);
  const x = columnMenu(
    context,
    "Horizontal axis",
    () => ({}),
    (name) => store.set({ x: name, y: found?.y.name ?? "" }),
  );
  const y = columnMenu(
    context,
    "Vertical axis",
    () => ({}),
    (name) => store.set({ x: found?.x.name ?? "", y: name }),
  );
  const note = el("span", "eb-muted");
  /** @param {Plot} answer */
  function show(answer) {
    found = answer;
    const { ids, known, remarks } = answer;
    x.show(answer.x.name);
    y.show(answer.y.name);
    const drawn =
      ids.length < known ? `, of which ${ids.length.toLocaleString("en")} are drawn, with the extremes` : "";
    fill(note, [
      [...remarks, `${counted(known, "episode")} with both values${drawn}. Click a point to open it.`].join(" "),
    ]);
    plot.draw();
  }
  /** @param {import("../types.js").State} state */
  function route(state) {
    const { tab, view, colour } = state;
    const query = new URLSearchParams({
      ...listedBy(state),
      colour,
      x: state.x,
      y: state.y,
      rows: listing()?.selection ?? "",
    });
    return tab === "episodes" && view === "plot" && Boolean(listing()) && `plot?${query}`;
  }
  // The list says what is wrong with a filter.
  const update = feed.follow(route, ["tab", "view", "filter", "colour", "x", "y"], show, () => {});
  return {
    controls: el("div", "eb-tools", y.element, "against", x.element, note),
    element,
    draw() {
      update();
      plot.draw();
    },
  };
}
