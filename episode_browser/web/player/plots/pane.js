/** The plots, one below another on the time axis. Only those in view are drawn, one at a time, and after the first frames. */

import { choice, el, fill, onResize, visibilityObserver } from "../../shared/dom.js";
import { loadPlotly } from "../../shared/plotly.js";
import { AXIS_KEYS, ticks, xRange } from "../timeline/axis.js";
import { trimShades } from "../timeline/trim.js";
import { Plot } from "./plot.js";
import { plotSpecs } from "./specs.js";

/** @param {import("../types.js").Context} context */
export function plotsPane(context) {
  const { manifest, store, playhead, closed } = context;
  const element = el("div", "eb-plots");
  /** @type {Plot[]} */
  let plots = [];
  /** @type {any} */
  let Plotly;
  let timer = 0;

  function drawSoon() {
    timer ||= window.setTimeout(() => {
      timer = 0;
      const plot = plots.find((other) => other.isVisible && other.isStale && other.hasValues);
      const isLeaving = element.closest('[aria-busy="true"]'); // drawing would hold up the next episode
      if (!plot || !Plotly || closed.aborted || isLeaving || !element.clientWidth) return;
      plot.draw(Plotly);
      drawSoon();
    });
  }
  function redraw() {
    for (const plot of plots) plot.isStale = true;
    drawSoon();
  }
  const observer = visibilityObserver(closed, (target, visible) => {
    const plot = plots.find((other) => other.element === target);
    if (plot) plot.isVisible = visible;
    drawSoon();
  });
  const sizes = new ResizeObserver(() => {
    for (const plot of plots) plot.isStale ||= plot.isResized;
    drawSoon();
  });
  const dispose = () => plots.forEach((plot) => plot.dispose(Plotly));

  const axis = choice("X axis", { step: "Step", time: "Time" }, (value) => store.set({ axis: value }));
  const layout = choice("Plot layout", { grouped: "Grouped", split: "One each" }, (value) =>
    store.set({ plots: value }),
  );
  const key = el("span", "eb-key eb-muted", el("i", "eb-dotted"), "action", el("i"), "state");
  store.watch(["signals", "plots"], (state) => {
    dispose();
    observer.disconnect();
    const specs = plotSpecs(context);
    plots = specs.map((spec) => new Plot(context, spec));
    sizes.disconnect();
    for (const plot of plots) for (const each of [observer, sizes]) each.observe(plot.element);
    fill(element, plots.length ? plots.map((plot) => plot.element) : [el("p", "eb-empty", "No signal is chosen.")]);
    layout.show(state.plots);
    key.hidden = state.plots === "split" || !specs.some(({ curves }) => curves.some((curve) => curve.dotted));
  });
  store.watch(["range", "axis", "dark"], (state) => {
    axis.show(state.axis);
    redraw();
  });
  store.watch(["solo"], () => {
    for (const plot of plots) plot.followSolo();
    drawSoon();
  });
  store.watch(["loaded", "status"], drawSoon);
  addEventListener("popstate", drawSoon, { signal: closed });
  store.watch(["step"], () => plots.forEach((plot) => plot.moveCursor()));
  closed.addEventListener("abort", () => {
    sizes.disconnect();
    dispose();
  });
  Promise.all([loadPlotly(manifest.urls.plotly), playhead.whenShown()]).then(([library]) => {
    Plotly = library;
    drawSoon();
  });

  const sheet = el("div", "eb-sheet", ruler(context), element, el("div", "eb-over-plots", ...trimShades(context)));
  return { element: sheet, tools: el("div", "eb-tools", key, layout.element, manifest.hasTimes && axis.element) };
}

/**
 * The labels of the axis, once for all plots.
 * @param {import("../types.js").Context} context
 */
function ruler(context) {
  const scale = el("div");
  function show() {
    const [from, to] = xRange(context);
    const unit = context.store.state.axis === "time" ? " s" : "";
    const labels = ticks(context, scale.clientWidth).map((x) => {
      const label = el("span", {}, `${x}${unit}`);
      label.style.left = `${(100 * (x - from)) / (to - from)}%`;
      return label;
    });
    fill(scale, labels);
  }
  context.store.watch([...AXIS_KEYS], show);
  onResize(scale, context.closed, show);
  return el("div", "eb-ruler", scale);
}
