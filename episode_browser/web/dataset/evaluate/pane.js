/** The Evaluate tab: how often the rollouts succeeded, and how far policies' predictions are from the actions. */

import { el } from "../../shared/dom.js";
import { predictionsSection } from "./predictions.js";
import { ratesSection } from "./rates.js";

/** @param {import("../types.js").Context} context */
export function evaluatePane(context) {
  const sections = [ratesSection(context), predictionsSection(context)];
  // Whoever has attached predictions has come for them.
  return el("div", "eb-evaluate", ...(context.given.address.predictions ? sections.toReversed() : sections));
}
