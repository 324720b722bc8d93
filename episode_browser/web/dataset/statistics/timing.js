/** How far the state lags behind the action, and for how long an action predicts the later ones. */

import { el, fill, table } from "../../shared/dom.js";
import { chart, gridAxis } from "../chart.js";
import { inSteps, part } from "./part.js";

/** @import { Context } from "../types.js" */
/** @import { Insights } from "./types.js" */

export function lagPart() {
  const joints = el("div", "eb-lags");
  const { element, show } = part("Lag from action to state", joints);
  /** @param {Insights} insights */
  function update({ lag, fps }) {
    show(lag, inSteps(lag.steps ?? 0, fps));
    const longest = Math.max(...lag.joints.map(({ steps }) => Math.abs(steps)), 1);
    const rows = lag.joints.map(({ action, state, kind, steps, quartiles: [low, high], episodes }) => {
      const bar = el("i", "eb-share");
      bar.style.width = `${(100 * Math.abs(steps)) / longest}%`;
      const asRate = kind === "rate" && el("span", "eb-muted", " as a rate");
      const name = el("span", { title: `Followed by ${state}` }, action, asRate);
      const middleHalf = low === high ? String(low) : `${low} to ${high}`;
      return [name, String(steps), bar, middleHalf, episodes.toLocaleString("en")];
    });
    fill(joints, [table(["Action", "Steps", "", "Middle half", "Episodes"], rows)]);
  }
  return { element, update };
}

/** @param {Context} context */
export function chunkPart(context) {
  /** @type {Insights["autocorrelation"] | undefined} */
  let found;
  /** @param {(name: string) => string} colour */
  function figure(colour) {
    if (!found?.values.length) return null;
    const { values, chunk_steps: chunk } = found;
    const y = values.slice(0, chunk ? Math.max(4 * chunk, 12) : undefined);
    const axis = { ...gridAxis(colour), fixedrange: true };
    const dotted = { type: "line", line: { color: colour("muted"), width: 1, dash: "dot" } };
    const half = { ...dotted, xref: "paper", x0: 0, x1: 1, y0: 0.5, y1: 0.5 };
    const hovertemplate = "After %{x} steps: %{y:.2f}<extra></extra>";
    return {
      data: [{ type: "scatter", mode: "lines", y, line: { color: colour("accent") }, hovertemplate }],
      layout: {
        height: 170,
        margin: { l: 40, r: 8, t: 6, b: 34 },
        xaxis: { ...axis, showgrid: false, title: { text: "Steps later" } },
        yaxis: { ...axis, title: { text: "Autocorrelation" } },
        shapes: [half, ...(chunk ? [{ ...dotted, yref: "paper", x0: chunk, x1: chunk, y0: 0, y1: 1 }] : [])],
      },
    };
  }
  const plot = chart(context, figure);
  const { element, show } = part("Suggested chunk length", plot.element);
  /** @param {Insights} insights */
  function update({ autocorrelation, fps }) {
    found = autocorrelation;
    show(found, inSteps(found.chunk_steps ?? 0, fps), found.values.length > 0);
    plot.draw();
  }
  return { element, update };
}
