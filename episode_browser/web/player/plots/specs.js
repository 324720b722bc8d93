/** Decides which plots to draw, and how each curve in them looks. */

/** @import { Channel, Context, Group, Series } from "../types.js" */

/**
 * @typedef {object} Curve
 * @property {string} name
 * @property {string} key Its entry in the legend; an action and its state share one in a grouped plot.
 * @property {number} colour A place in the palette.
 * @property {boolean} dotted
 * @property {import("../types.js").SignalSpec} signal
 * @property {() => Float64Array | undefined} values
 * @property {Series} [series] Where it is stored, unless it is worked out.
 * @property {number[]} [bounds] The limits that the dataset sets for it.
 *
 * @typedef {{title: string, subtitle: string, about?: string, curves: Curve[]}} PlotSpec
 */

/** Okabe and Ito's colours for colour-blind readers, adjusted to show on each background. */
export const PALETTES = {
  light: ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a4fb3", "#4d5560"],
  dark: ["#4fa8e8", "#f58240", "#2fc49a", "#e595c2", "#f0d042", "#d3effc", "#a58cf0", "#aab2bd"],
};

/**
 * @param {Context} context
 * @returns {PlotSpec[]}
 */
export function plotSpecs(context) {
  const { signals, store } = context;
  return signals.shownGroups().flatMap((group) => {
    const isSplit = store.state.plots === "split" || group.channels.length === 1;
    const plots = isSplit
      ? group.channels.map((channel) => single(context, group, channel))
      : [grouped(context, group)];
    const about = group.channels[0].series.map(({ signal }) => context.manifest.descriptions[signal]).filter(Boolean);
    for (const plot of plots) plot.about = about.join(" ");
    const reward = signals.rewards.find(({ name }) => name === group.title);
    if (!reward) return plots;
    const look = { name: "return so far", key: "return so far", colour: 2, dotted: false };
    const curve = { ...look, signal: reward, values: () => signals.returns(reward.name) };
    return [...plots, { title: "Return so far", subtitle: `sum of ${reward.name}`, curves: [curve] }];
  });
}

/**
 * @param {Context} context
 * @param {Series} series
 */
function source({ signals }, series) {
  const signal = signals.spec(series.signal);
  const bounds = signal.bounds?.flatMap((side) => side[series.column] ?? []);
  return { signal, series, bounds, values: () => signals.values(series) };
}

/** @param {Group} group */
const caveat = (group) => (group.inferred && group.channels[0].series.length > 1 ? "paired by position" : "");

/** @param {string[]} parts */
export const joined = (...parts) => parts.filter(Boolean).join(" · ");

/**
 * @param {Context} context
 * @param {Group} group
 * @param {Channel} channel
 * @returns {PlotSpec}
 */
function single(context, group, { label, series }) {
  const isPair = series.length > 1;
  const curves = series.map((one, index) => {
    const isAction = isPair && index === 0;
    return { name: one.signal, key: one.signal, colour: isAction ? 1 : 0, dotted: isAction, ...source(context, one) };
  });
  const bounds = curves.length === 1 && curves[0].bounds ? "dashed: its bounds" : "";
  const title = /^[\d,]+$/.test(label) ? `${series[0].signal}[${label}]` : label;
  const subtitle = joined(
    group.part,
    isPair || title.startsWith(group.title) ? "" : group.title,
    caveat(group),
    bounds,
  );
  return { title, subtitle, curves };
}

/**
 * @param {Context} context
 * @param {Group} group
 * @returns {PlotSpec}
 */
function grouped(context, group) {
  const curves = group.channels.flatMap(({ label, series }, colour) =>
    series.map((one, index) => ({
      name: `${label} (${one.signal})`,
      key: label,
      colour,
      dotted: series.length > 1 && index === 0,
      ...source(context, one),
    })),
  );
  return {
    title: group.part || group.title,
    subtitle: joined(!group.part || group.part.startsWith(group.title) ? "" : group.title, caveat(group)),
    curves,
  };
}
