/** The plots, one below another on the time axis. Only those in view are drawn, a few at a time. */

import { el, fill, onResize, visibilityObserver } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { AXIS_KEYS, ticks, xRange } from "../timeline/axis.js";
import { Plot } from "./plot.js";
import { isShapeable, shapeCaption, shaped } from "./shaping.js";
import { joined } from "./specs.js";

const MAX_AT_ONCE = 4;
const TURN_MS = 8; // so that a frame is never kept waiting

/**
 * @param {import("../types.js").Timed} context
 * @param {() => import("./specs.js").PlotSpec[]} specsNow
 */
export function plotsPane(context, specsNow) {
  const { manifest, store, closed } = context;
  const element = el("div", "eb-plots");
  /** @type {Plot[]} */
  let plots = [];
  let timer = 0;

  function drawSoon() {
    timer ||= window.setTimeout(() => {
      timer = 0;
      if (closed.aborted || !element.clientWidth) return;
      const until = performance.now() + TURN_MS;
      for (const plot of plots.filter((each) => each.isVisible && each.isStale && each.hasValues)) {
        if (performance.now() > until) return drawSoon();
        plot.draw();
      }
    });
  }
  /** New plots whose values are at hand go into the next paint, so that no switch or new episode shows them empty. */
  function drawAtOnce() {
    if (closed.aborted || !plots.some((plot) => plot.hasValues)) return;
    const view = element.closest(".eb-pane")?.getBoundingClientRect();
    const inView = plots.filter((plot) => {
      const { top, bottom } = plot.element.getBoundingClientRect();
      return view && plot.hasValues && top < Math.min(view.bottom, innerHeight) && bottom > view.top;
    });
    for (const plot of inView.slice(0, MAX_AT_ONCE)) if (plot.isStale) plot.draw();
  }
  function redraw() {
    for (const plot of plots) plot.isStale = true;
    drawSoon();
  }
  const observer = visibilityObserver(closed, (target, visible) => {
    const plot = plots.find((other) => other.element === target);
    if (plot) plot.isVisible = visible;
    plot?.moveCursor();
    drawSoon();
  });
  const sizes = new ResizeObserver(() => {
    for (const plot of plots) plot.isStale ||= plot.isResized;
    drawSoon();
  });

  const key = el("span", "eb-key eb-muted", el("i", "eb-dotted"), "action", el("i"), "state");
  store.watch(["signals", "groups", "plots", "curves", "normalise"], (state) => {
    observer.disconnect();
    const caption = shapeCaption(state, manifest.hasTimes);
    const specs = specsNow().map((spec) => ({
      ...spec,
      subtitle: joined(spec.curves.some(isShapeable) ? caption : "", spec.subtitle),
      curves: spec.curves.map((curve) => shaped(curve, state)),
    }));
    plots = specs.map((spec) => new Plot(context, spec));
    sizes.disconnect();
    for (const plot of plots) for (const each of [observer, sizes]) each.observe(plot.element);
    fill(element, plots.length ? plots.map((plot) => plot.element) : [el("p", "eb-empty", "No signal is chosen.")]);
    // A plot of one joint says so in its own legend.
    const needKey = specs.filter(({ isOfOneJoint, hasLegend = true }) => !isOfOneJoint || !hasLegend);
    key.hidden = !needKey.some(({ curves }) => curves.some((curve) => curve.dotted));
    queueMicrotask(drawAtOnce);
  });
  const padding = el("p", "eb-muted eb-padding-note");
  store.watch(["signals", "groups"], ({ signals, groups }) => {
    const zeros = groups.filter(({ is_padding, title }) => is_padding && signals.includes(title));
    const named = zeros.map(({ title, dimensions }) => `${counted(dimensions.length, "dimension")} of ${title}`);
    padding.hidden = !zeros.length;
    fill(padding, [`Always zero, and not drawn: ${named.join(", ")}.`]);
  });
  store.watch(["range", "axis", "dark", "band", "lag", "policies", "hasPredictions"], redraw);
  store.watch(["solo"], () => {
    for (const plot of plots) plot.followSolo();
    drawSoon();
  });
  store.watch(["loaded", "status"], drawSoon);
  store.watch(["step"], () => plots.forEach((plot) => plot.moveCursor()));
  closed.addEventListener("abort", () => sizes.disconnect());

  return { sheet: el("div", "eb-sheet", ruler(context), element, padding), key, redraw };
}

/**
 * The labels of the axis, once for all plots.
 * @param {import("../types.js").Timed} context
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
