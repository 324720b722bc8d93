/** Decides which plots to draw, and how each curve in them looks. */

/** @import { Context, Dimension, Group, Series } from "../types.js" */

/**
 * @typedef {object} Curve
 * @property {string} name
 * @property {string} key Its entry in the legend; an action and its state share one in a grouped plot.
 * @property {number} colour A place in the palette.
 * @property {boolean} dotted
 * @property {import("../types.js").SignalSpec} signal
 * @property {() => Float64Array | undefined} values
 * @property {Series} [series] Where it is stored, unless it is worked out.
 * @property {(step: number) => number | bigint | undefined} [exact] As stored, to the last digit.
 * @property {(step: number) => number} time In seconds; NaN if there is no clock.
 * @property {(sample: number) => number} [stepOf] If its values come at a rate of their own.
 * @property {boolean} [isVelocity] Whether it is drawn beside its position.
 * @property {(step: number) => number} [place] Where a step lies on the axis, if not at its own number.
 * @property {() => {low: number[], high: number[]} | undefined} [band] At even shares of the episode.
 * @property {number[]} [bounds] The limits that the dataset sets for it.
 * @property {() => import("../predictions.js").Shown[]} [policies] Those that predict it.
 * @property {(step: number) => number} [timeOfStep] It is set with `policies`, since `time` may count samples.
 * @property {(values: Float64Array, first: number) => Float64Array} [shapePrediction] Changes the predictions for the steps
 * from `first` on as its own values were changed.
 *
 * @typedef {{title: string, subtitle: string, about?: string, isOfOneJoint?: boolean, hasLegend?: boolean, curves: Curve[]}} PlotSpec
 */

const MIN_SAMPLES = 3;

/** Okabe and Ito's colours for colour-blind readers, adjusted to show on each background. */
export const PALETTES = {
  light: ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a4fb3", "#4d5560"],
  dark: ["#4fa8e8", "#f58240", "#2fc49a", "#e595c2", "#f0d042", "#d3effc", "#a58cf0", "#aab2bd"],
};

/**
 * @param {Pick<Context, "manifest" | "signals" | "store">} context
 * @returns {PlotSpec[]}
 */
export function plotSpecs(context, { mergesVelocities = true } = {}) {
  const { signals, store } = context;
  const groups = signals.shownGroups();
  const plots = groups.flatMap((group) => {
    const isSplit = store.state.plots === "split" || group.dimensions.length === 1;
    const own = isSplit
      ? group.dimensions.map((dimension) => single(context, group, dimension))
      : [grouped(context, group)];
    const about = group.dimensions[0].series.map(({ signal }) => context.manifest.descriptions[signal]).filter(Boolean);
    for (const plot of own) plot.about = about.join(" ");
    const reward = signals.rewards.find(({ name }) => name === group.title);
    if (!reward) return own;
    const look = { name: "return so far", key: "return so far", colour: 2, dotted: false };
    const curve = { ...look, signal: reward, values: () => signals.returns(reward.name), time: () => NaN };
    return [...own, { title: "Return so far", subtitle: `sum of ${reward.name}`, curves: [curve] }];
  });
  const velocityColour = context.manifest.policies.length ? 7 : 2; // The first policy has the usual one.
  return mergesVelocities ? withVelocitiesInPlace(plots, groups, velocityColour) : plots;
}

/**
 * A velocity joins its position's plot if that is of one joint. Else it takes its position's colour.
 * @param {PlotSpec[]} plots
 * @param {Group[]} groups
 * @param {number} colour
 */
function withVelocitiesInPlace(plots, groups, colour) {
  const drawn = new Map(
    plots.flatMap((plot) => plot.curves.map((curve) => [JSON.stringify(curve.series), { plot, curve }])),
  );
  for (const { label, series, velocity_of } of groups.flatMap(({ dimensions }) => dimensions)) {
    const [own, position] = [series[0], velocity_of].map((each) => drawn.get(JSON.stringify(each ?? null)));
    if (!own || !position) continue;
    if (!position.plot.isOfOneJoint) own.curve.colour = own.plot.isOfOneJoint ? 0 : position.curve.colour;
    else {
      const name = /^[\d,]+$/.test(label) ? series[0].signal : label;
      position.plot.curves.push({ ...own.curve, name, key: name, colour, isVelocity: true });
      own.plot.curves.splice(own.plot.curves.indexOf(own.curve), 1);
    }
  }
  return plots.filter(({ curves }) => curves.length);
}

/**
 * @param {Pick<Context, "signals">} context
 * @param {Series} series
 * @returns {Omit<Curve, "name" | "key" | "colour" | "dotted">}
 */
export function source({ signals }, series) {
  const signal = signals.spec(series.signal);
  return {
    signal,
    series,
    bounds: signal.bounds?.flatMap((side) => side[series.column] ?? []),
    values: () => signals.values(series),
    exact: signal.isWide ? (step) => signals.valueAt(series, step) : undefined,
    time: (step) => signals.time(step),
    // Too few samples would make no line, so those are drawn as the steps hold them.
    ...((signal.samples ?? 0) >= MIN_SAMPLES && {
      values: () => signals.stream(signal.name)?.columns[series.column],
      time: (sample) => signals.stream(signal.name)?.times[sample] ?? NaN,
      stepOf: (sample) => signals.stream(signal.name)?.steps[sample] ?? NaN,
    }),
  };
}

/** @param {Dimension[]} dimensions */
function caveat(dimensions) {
  const count = dimensions.filter(({ inferred, series }) => inferred && series.length > 1).length;
  if (!count) return "";
  return count === dimensions.length ? "paired by their values" : "partly paired by their values";
}

/** @type {(words: string, title: string) => string} */
const unlessSaid = (words, title) => (title.includes(words) ? "" : words);

/** @param {string[]} parts */
export const joined = (...parts) => parts.filter(Boolean).join(" · ");

/**
 * @param {Pick<Context, "signals">} context
 * @param {Group} group
 * @param {Dimension} dimension
 * @returns {PlotSpec}
 */
function single(context, group, dimension) {
  const { label, series, rate = "" } = dimension;
  const isPair = series.length > 1;
  const curves = series.map((one, index) => {
    const isAction = isPair && index === 0;
    return { name: one.signal, key: one.signal, colour: isAction ? 1 : 0, dotted: isAction, ...source(context, one) };
  });
  const bounds = curves.length === 1 && curves[0].bounds ? "dashed: its bounds" : "";
  const title = /^[\d,]+$/.test(label) ? `${series[0].signal}[${label}]` : label;
  const groupTitle = isPair || title.startsWith(group.title) ? "" : group.title;
  const subtitle = joined(unlessSaid(rate, title), group.part, groupTitle, caveat([dimension]), bounds);
  return { title, subtitle, curves, isOfOneJoint: true };
}

/**
 * @param {Pick<Context, "signals">} context
 * @param {Group} group
 * @returns {PlotSpec}
 */
function grouped(context, group) {
  const curves = group.dimensions.flatMap(({ label, series }, colour) =>
    series.map((one, index) => ({
      name: `${label} (${one.signal})`,
      key: label,
      colour,
      dotted: series.length > 1 && index === 0,
      ...source(context, one),
    })),
  );
  const title = group.part || group.title;
  const signals = title.startsWith(group.title) ? "" : group.title;
  return { title, subtitle: joined(unlessSaid(group.rates ?? "", title), signals, caveat(group.dimensions)), curves };
}
