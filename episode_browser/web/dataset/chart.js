/** A Plotly chart that follows the theme and its own width, and whose points lead to episodes. */

import { el, onResize } from "../shared/dom.js";
import { loadPlotly } from "../shared/plotly.js";

/** @import { Context } from "./types.js" */
/** @typedef {{data: object[], layout: Record<string, any>}} Figure */

const LEVELS = ["", "", "<br>doubtful", "<br>broken"];
const CONFIG = { displayModeBar: false, scrollZoom: false, showTips: false };

/** @param {(name: string) => string} colour */
export const gridAxis = (colour) => ({ gridcolor: colour("line"), zeroline: false, automargin: true });

/**
 * @param {Context} context
 * @param {(colour: (name: string) => string) => Figure | null} figure It is given the page's colours by name.
 * @param {(point: any) => number | undefined} [episodeAt]
 */
export function chart({ given, store, link, closed }, figure, episodeAt) {
  const element = /** @type {HTMLDivElement & {on: Function}} */ (el("div", "eb-chart"));
  let isListening = false;
  async function draw() {
    const Plotly = await loadPlotly(given.urls.plotly);
    const style = getComputedStyle(element);
    const colour = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();
    const drawn = !closed.aborted && element.clientWidth && figure(colour);
    if (!drawn) return;
    const common = {
      width: element.clientWidth,
      paper_bgcolor: "transparent",
      plot_bgcolor: "transparent",
      font: { family: style.fontFamily, size: 11, color: colour("muted") },
      hoverlabel: { bgcolor: colour("page"), bordercolor: colour("line"), font: { color: colour("text") } },
      hovermode: "closest",
      showlegend: false,
      uirevision: "kept",
    };
    await Plotly.react(element, drawn.data, { ...common, ...drawn.layout }, CONFIG);
    if (isListening) return;
    isListening = true;
    closed.addEventListener("abort", () => Plotly.purge(element));
    element.on("plotly_click", (/** @type {{points: any[]}} */ { points }) => {
      const id = episodeAt?.(points[0]);
      if (id !== undefined) link.follow(link.toEpisode(id));
    });
  }
  store.watch(["dark"], draw);
  onResize(element, closed, draw);
  return { element, draw };
}

/**
 * Returns a trace with a point for each episode, whose shape, colour and `text` tell its worst finding.
 * @param {number[]} levels
 * @param {(name: string) => string} colour
 */
export function episodePoints(levels, colour) {
  const marker = {
    size: levels.length > 300 ? 4 : 8,
    color: levels.map((level) => colour(["accent", "accent", "caution", "fault"][level])),
    symbol: levels.map((level) => ["circle", "circle", "triangle-up", "x"][level]),
  };
  return { type: "scatter", mode: "markers", marker, text: levels.map((level) => LEVELS[level]) };
}
