/** Shows what an export would write, or what stops it and what can be done about that. */

import { el, fold, onceButton } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { unusedCount, unusedTable } from "../../shared/unused.js";

/** @import { Context } from "../types.js" */
/** @import { Plan } from "./types.js" */
/** @typedef {{edit: (edit: object) => void, allow: (check: string) => void, drop: (episodes: number[]) => void}} Remedies */

/** @type {(context: Context, plan: Plan, remedies: Remedies) => (HTMLElement | false)[]} */
export function planView(context, plan, remedies) {
  const leftOut = plan.leftOut.map(([name, reason]) => el("li", {}, el("b", {}, "Left out: "), `${name}. ${reason}`));
  return [
    el("h3", {}, plan.headline),
    plan.problemCount > 0 && problems(context, plan, remedies),
    el("ul", "eb-effects", ...plan.notes.map((note) => el("li", {}, note)), ...leftOut),
    plan.unused.length > 0 && fold(unusedCount(plan.unused), unusedTable(plan.unused)),
  ];
}

/** @type {(context: Context, plan: Plan, remedies: Remedies) => HTMLElement} */
function problems({ given, feed, link }, plan, { edit, allow, drop }) {
  const lines = plan.problems.map(([episode, message]) => {
    const anchor = episode !== null && link.anchor(link.toEpisode(episode), {}, `Episode ${episode}`);
    return el("li", {}, anchor, " ", feed.withoutFolder(message));
  });
  const more = plan.problemCount - lines.length;
  /** @type {(caption: string, act: () => void) => HTMLElement} */
  const remedy = (caption, act) => onceButton("eb-button", act, caption);
  const despite = (/** @type {string} */ check) => `Export despite “${given.checks[check] ?? "Unsettled reviews"}”`;
  return el(
    "section",
    { class: "eb-unsettled eb-stack", role: "alert" },
    el(
      "b",
      "eb-caution",
      `${counted(plan.problemCount, "error")} ${plan.problemCount > 1 ? "stop" : "stops"} the export.`,
    ),
    el("ul", "eb-effects eb-problems", ...lines, more > 0 && el("li", {}, `and ${more.toLocaleString("en")} more`)),
    el(
      "div",
      "eb-tools",
      plan.faulty.length > 0 && remedy(`Drop ${counted(plan.faulty.length, "episode")}`, () => drop(plan.faulty)),
      plan.canCut && remedy("Cut the rows that have no frame", () => edit({ do: "set", keys: { cut_missing: true } })),
      ...plan.culprits.map((name) => remedy(`Leave out ${name}`, () => edit({ do: "leave-out", field: name }))),
      ...plan.allowable.map((check) => remedy(despite(check), () => allow(check))),
    ),
  );
}
