/** How the robot moves, over all the scanned episodes. */

import { el, fill } from "../../shared/dom.js";
import { toMeanings } from "../meanings.js";
import { discretePart, subsetsPart } from "./discrete.js";
import { measuresPart } from "./measures.js";
import { chunkPart, lagPart } from "./timing.js";

/** @import { Context } from "../types.js" */
/** @import { Insights } from "./types.js" */

/** A correction of the meanings may make these available. */
const NEED_MEANINGS = ["lag", "grasps", "path_length", "smoothness", "distance"];

/** @param {Context} context */
export function insightsSection(context) {
  const parts = [discretePart, measuresPart, lagPart, chunkPart, subsetsPart].map((make) => make(context));
  const [waiting, absent] = [el("p", "eb-empty", "Waiting for the scan…"), el("section")];
  context.feed.follow(
    ({ tab, overview }) => tab === "insights" && Boolean(overview?.scanned) && "insights",
    ["tab", "overview"],
    (/** @type {Insights} */ insights) => {
      waiting.hidden = true;
      for (const each of parts) each.update(insights);
      fill(absent, absences(context, insights));
    },
  );
  return el("div", "eb-insights eb-halves", waiting, ...parts.map((each) => each.element), absent);
}

/**
 * Names what the data cannot support, with each reason once.
 * @type {(context: Context, insights: Insights) => HTMLElement[]}
 */
function absences(context, { measures, lag, autocorrelation, discrete_actions: discrete }) {
  const lacking = Object.entries({
    ...measures,
    lag: { ...lag, title: "Lag" },
    chunk: { ...autocorrelation, title: "Chunk length" },
    // Nobody looks for them where the actions are continuous.
    ...(!autocorrelation.values.length && { discrete: { ...discrete, title: "Discrete actions" } }),
  }).filter(([, { absent }]) => absent);
  const lines = [...new Set(lacking.map(([, { absent }]) => absent))].map((reason) => {
    const alike = lacking.filter(([, { absent }]) => absent === reason);
    const titles = alike.map(([, { title }]) => title).join(", ");
    const way = alike.some(([name]) => NEED_MEANINGS.includes(name)) && toMeanings(context);
    return el("p", {}, `${titles}: `, el("span", "eb-muted", reason), " ", way);
  });
  return lines.length ? [el("h3", {}, "Not measured"), ...lines] : [];
}
