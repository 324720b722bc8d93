/** The steps that are rewarded, where most are not: marks on the timeline, and the way from one to the next. */

import { el, fill } from "../../shared/dom.js";
import { formatNumber, withoutPadding } from "../../shared/format.js";
import { AXIS_KEYS, fractionOf, placeOnAxis } from "./axis.js";

/** @import { Context } from "../types.js" */

const DENSE = 0.5; // of the steps
const PLACES = 300; // on the axis, each with at most one mark of each sign

/** @param {Context} context */
function rewardsOf({ signals }) {
  const [main] = signals.rewards.toSorted((one, other) => one.name.length - other.name.length);
  const values = (main && signals.values({ signal: main.name, column: 0 })) ?? [];
  const found = [];
  for (let step = 0; step < values.length; step++) if (values[step]) found.push({ step, value: values[step] });
  return found.length > Math.max(DENSE * values.length, 1) ? [] : found;
}

/** @type {(context: Context, direction: 1 | -1) => void} */
export function goToReward(context, direction) {
  const { store, clock } = context;
  const ahead = rewardsOf(context).filter(({ step }) => (step - store.state.target) * direction > 0);
  const next = ahead.at(direction > 0 ? 0 : -1);
  if (next) clock.goTo(next.step);
}

/** @param {Context} context */
export function rewardMarks(context) {
  const element = el("div", "eb-rewards");
  context.store.watch([...AXIS_KEYS], () => {
    const [first, last] = context.signals.span();
    const shown = rewardsOf(context).filter(({ step }) => step >= first && step <= last);
    const byPlace = new Map(
      shown.map((each) => [`${Math.round(PLACES * fractionOf(context, each.step))} ${each.value > 0}`, each]),
    );
    const marks = [...byPlace.values()].map(({ step, value }) => {
      const title = `Step ${step}: reward ${withoutPadding(formatNumber(value))}. R goes to the next, and Shift+R back.`;
      const mark = el("button", { class: value > 0 ? "eb-gain" : "eb-loss", title, tabindex: -1 });
      mark.addEventListener("click", () => context.clock.goTo(step));
      return placeOnAxis(context, mark, step);
    });
    fill(element, marks);
  });
  return element;
}
