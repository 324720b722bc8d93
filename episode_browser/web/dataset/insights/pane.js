/** How the robot moves, over all the scanned episodes. */

import { el, fill } from "../../shared/dom.js";
import { discretePart, subsetsPart } from "./discrete.js";
import { measuresPart, scatterPart } from "./episodes.js";
import { chunkPart, lagPart } from "./timing.js";

/** @param {import("../types.js").Context} context */
export function insightsPane(context) {
  const [scatter, measures] = [scatterPart(context), measuresPart(context)];
  const [lag, chunk, discrete, subsets] = [
    lagPart(context),
    chunkPart(context),
    discretePart(context),
    subsetsPart(context),
  ];
  const [left, right] = [el("div", "eb-stack", scatter.element, measures.element), el("div", "eb-stack")];
  const element = el("div", "eb-insights eb-halves", el("p", "eb-empty", "Waiting for the scan…"));
  /** @type {import("../statistics/types.js").Insights | undefined} */
  let found;
  let isDiscrete = false;
  function show() {
    if (!found?.scanned || !context.store.state.overview) return;
    // What the data supports comes first.
    if (!right.isConnected || isDiscrete !== !found.discrete_actions.absent) {
      isDiscrete = !found.discrete_actions.absent;
      const order = isDiscrete ? [discrete, subsets, lag, chunk] : [lag, chunk, subsets, discrete];
      right.replaceChildren(...order.map((each) => each.element));
      fill(element, [left, right]);
    }
    for (const each of [scatter, measures, lag, chunk, discrete, subsets]) each.update(found);
  }
  context.feed.follow(
    ({ tab, x, y }) => tab === "insights" && `insights?${new URLSearchParams({ x, y })}`,
    ["tab", "x", "y"],
    (answer) => {
      found = answer;
      show();
    },
  );
  context.store.watch(["overview"], () => right.isConnected || show());
  return element;
}
