/** The compared curves: a plot for each dimension of the first episode, and a colour for each episode. */

import { curvesMenu } from "../player/plots/curves-menu.js";
import { plotsPane } from "../player/plots/pane.js";
import { joined, plotSpecs, source } from "../player/plots/specs.js";
import { signalPicker } from "../player/panes/signal-picker.js";
import { el } from "../shared/dom.js";

/** @import { Curve } from "../player/plots/specs.js" */
/** @import { Member } from "./member.js" */

/** @param {import("./stage.js").Stage} stage */
export function comparedPlots({ context, members, alignment }) {
  const [reference] = members;

  /** @type {(curve: Curve, member: Member) => Curve[]} */
  function asOf(curve, member) {
    const { signals, name, rank } = member;
    const base = { ...curve, name: `${name}, ${curve.name}`, key: name, colour: rank, bounds: undefined };
    const { place } = alignment.placings[rank];
    if (!curve.series) {
      const hasReward = signals.rewards.some((reward) => reward.name === curve.signal.name);
      return hasReward ? [{ ...base, values: () => signals.returns(curve.signal.name), place }] : [];
    }
    const series = member.counterpart(reference, curve.series);
    if (series) signals.load([series.signal]);
    return series ? [{ ...base, stepOf: undefined, ...source(member, series), bounds: undefined, place }] : [];
  }

  function specs() {
    reference.store.set({ signals: context.store.state.signals, plots: "split" });
    return plotSpecs(reference, { mergesVelocities: false }).map((spec) => {
      const curves = members.flatMap((member) => spec.curves.flatMap((curve) => asOf(curve, member)));
      const lacking = members
        .filter(({ rank }) => !curves.some(({ colour }) => colour === rank))
        .map(({ name }) => name);
      const isByPosition = spec.curves.some(
        ({ series }) => series && members.some((member) => member.counterpart(reference, series)?.isByPosition),
      );
      const subtitle = joined(
        spec.subtitle.replace(/( · )?dashed: its bounds/, ""),
        isByPosition ? "matched by position" : "",
        lacking.length ? `not in ${lacking.join(" or ")}` : "",
      );
      return { ...spec, subtitle, curves, hasLegend: false };
    });
  }
  const { sheet, key } = plotsPane(context, specs);
  const tools = el("div", "eb-tools", key, curvesMenu(context), signalPicker(context));
  return { element: el("div", "eb-panes", el("div", "eb-pane", sheet)), tools };
}
