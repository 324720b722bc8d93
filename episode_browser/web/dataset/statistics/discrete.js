/** Discrete actions: their shares and transitions, and these beside the returns for every subset. */

import { button, el, fill, table } from "../../shared/dom.js";
import { asPlotlyText, counted, formatMeasure } from "../../shared/format.js";
import { failureNotice, fetchJson, post } from "../../shared/request.js";
import { changeDetector } from "../../shared/store.js";
import { chart } from "../chart.js";
import { part } from "./part.js";

/** @import { Context } from "../types.js" */
/** @import { DiscreteActions, Insights, Subset } from "./types.js" */

const WHILE_SCANNING_MS = 1000;
const COMMONEST = 3;

/** @param {number} share */
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);

/** @param {Context} context */
export function discretePart(context) {
  /** @type {DiscreteActions | undefined} */
  let found;
  /** @param {(name: string) => string} colour */
  function figure(colour) {
    if (!found?.actions.length) return null;
    const [names, { shares, transitions }] = [found.actions.map(asPlotlyText), found];
    const total = (/** @type {number[]} */ row) => row.reduce((sum, count) => sum + count, 0);
    const z = transitions.map((row) => row.map((count) => (total(row) ? count / total(row) : null)));
    const axis = { type: "category", automargin: true, fixedrange: true, showgrid: false, dtick: 1 };
    const map = { type: "heatmap", x: names, y: names, z, zmin: 0, showscale: false, xgap: 1, ygap: 1, xaxis: "x2" };
    const colorscale = [
      [0, colour("card")],
      [1, colour("accent")],
    ];
    const bars = { type: "bar", orientation: "h", x: shares, y: names, marker: { color: colour("accent") } };
    return {
      data: [
        { ...bars, hovertemplate: "%{y}: %{x:.1%} of the steps<extra></extra>" },
        { ...map, colorscale, hovertemplate: "After %{y}: %{x} in %{z:.1%}<extra></extra>" },
      ],
      layout: {
        height: 130 + 18 * names.length,
        margin: { l: 40, r: 8, t: 6, b: 30 },
        xaxis: {
          domain: [0, 0.28],
          tickformat: ".0%",
          nticks: 4,
          gridcolor: colour("line"),
          fixedrange: true,
          automargin: true,
          title: { text: "Share" },
        },
        xaxis2: { ...axis, domain: [0.33, 1], title: { text: "The next action" } },
        yaxis: { ...axis, autorange: "reversed" },
      },
    };
  }
  const plot = chart(context, figure);
  const { element, show } = part("Discrete actions", plot.element);
  /** @param {Insights} insights */
  function update({ discrete_actions: discrete }) {
    found = discrete;
    show(discrete, `${discrete.actions.length} taken`);
    plot.draw();
  }
  return { element, update };
}

/** @param {Context} context */
export function subsetsPart({ given, notices, closed, link }) {
  const element = el("section", { class: "eb-subsets", "aria-label": "By subset", hidden: true });
  const hasChanged = changeDetector();
  let [timer, requests] = [0, 0];
  async function update() {
    clearTimeout(timer);
    const number = ++requests;
    /** @type {{rows: Subset[]} | undefined} */
    const answer = await fetchJson(`${given.urls.dataset}/subsets`, closed, notices);
    if (!answer || number !== requests) return;
    const { rows } = answer;
    if (rows.some(({ isRunning }) => isRunning)) timer = window.setTimeout(update, WHILE_SCANNING_MS);
    element.hidden = !rows.some(({ returns, actions }) => returns || actions?.length);
    if (!hasChanged(rows)) return;
    const headings = ["Subset", "Scanned", "Mean return", "Range", "Most common actions"];
    const lines = rows.map(cells);
    /** @type {(cell: unknown, column: number) => boolean} */
    const isUsed = (_, column) => lines.some((line) => line[column]);
    const usedCells = lines.map((line) => line.filter(isUsed));
    const title = rows.length > 1 ? "By subset" : "All episodes";
    fill(element, [el("h3", {}, title), table(headings.filter(isUsed), usedCells)]);
  }
  /** @param {Subset} row */
  function cells({ subset, episodes, scanned, returns, actions = [], shares = [], isRunning, failure }) {
    const scan = () =>
      post(`${given.urls.dataset}/scan-subset`, { subset }).then(update, (error) => notices.post(failureNotice(error)));
    const state = scanned
      ? `${scanned.toLocaleString("en")} of ${counted(episodes ?? 0, "episode")}`
      : isRunning
        ? "Scanning…"
        : button("eb-chip", scan, "Scan");
    const ranked = actions
      .map((action, at) => ({ action, share: shares[at] }))
      .sort((one, other) => other.share - one.share);
    const commonest = ranked.slice(0, COMMONEST).map(({ action, share }) => `${action} ${percent(share)}`);
    const query = new URLSearchParams({ ...given.address, subset: subset ?? "", tab: "insights" });
    query.delete("version");
    return [
      subset && subset !== given.address.subset
        ? link.anchor(link.fromRoot(`dataset?${query}`), {}, subset)
        : (subset ?? "All"),
      state,
      returns && formatMeasure(returns.mean),
      returns && `${formatMeasure(returns.min)} to ${formatMeasure(returns.max)}`,
      failure ? el("span", "eb-caution", failure) : commonest.join(", "),
    ];
  }
  return { element, update };
}
