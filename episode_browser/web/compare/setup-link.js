/** Turns a comparison's alignment and layout into link parameters and back. */

import { hasAnchors, METHODS, whyUnavailable } from "./methods.js";

/** @import { Setup } from "./stage.js" */

/** @type {Setup} */
const DEFAULTS = { align: "step", arrange: "side", mix: 50 };

/** @type {(setup: Setup, anchors: number[] | null | undefined) => string[][]} */
export function writeSetup(setup, anchors) {
  // Steps that were chosen say nothing about other episodes.
  const kept = setup.align === "moment" && !anchors ? { ...setup, align: DEFAULTS.align } : setup;
  const changed = Object.entries(kept).filter(([name, value]) => value !== Reflect.get(DEFAULTS, name));
  return [...changed, ...(anchors && hasAnchors(setup.align) ? [["at", anchors]] : [])].map((pair) => pair.map(String));
}

/**
 * @param {URLSearchParams} link
 * @param {import("./member.js").Member[]} members
 */
export function readSetup(link, members) {
  const align = link.get("align") || DEFAULTS.align;
  const problems = [];
  const steps = link.get("at")?.split(",").map(Number) ?? [];
  const fit =
    steps.length === members.length &&
    members.every((member, at) => member.within(Math.round(steps[at])) === steps[at]);
  const anchors = fit && hasAnchors(align) ? steps : null;
  let objection = "";
  if (!Object.hasOwn(METHODS, align)) objection = `it is not one of ${Object.keys(METHODS).join(", ")}`;
  else if (!anchors) objection = whyUnavailable(align, members);
  if (objection)
    problems.push(`The link's alignment, “${align}”, cannot be used: ${objection}. The episodes are aligned by step.`);
  else if (steps.length && !anchors)
    problems.push(`The link's steps to align at, “${link.get("at")}”, do not fit these episodes.`);
  const mix = Number(link.get("mix") || NaN);
  /** @type {Setup} */
  const setup = {
    align: objection ? DEFAULTS.align : align,
    arrange: link.get("arrange") === "over" ? "over" : DEFAULTS.arrange,
    mix: mix >= 0 && mix <= 100 ? mix : DEFAULTS.mix,
  };
  return { setup, anchors, problems };
}
