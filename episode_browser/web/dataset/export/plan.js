/** Shows what an export would write, or what stops it and what can be done about that. */

import { button, el, onceButton, table } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";

/** @import { Context } from "../types.js" */
/** @import { Options, Plan } from "./types.js" */
/** @typedef {{change: (changes: Partial<Options>) => void, drop: (episodes: number[]) => void}} Remedies */

/** @type {(context: Context, plan: Plan, options: Options, remedies: Remedies) => (HTMLElement | false)[]} */
export function planView(context, plan, options, remedies) {
  const leaveOut = (/** @type {string[]} */ names) => remedies.change({ leave_out: [...options.leave_out, ...names] });
  const fields = plan.fields.map(([name, origin, how]) => [
    name,
    origin === name ? el("span", "eb-muted", "the same name") : origin,
    how,
  ]);
  const leftOut = plan.leftOut.map(([name, reason]) => {
    const restore = () => remedies.change({ leave_out: options.leave_out.filter((other) => other !== name) });
    return el(
      "li",
      {},
      el("b", {}, "Left out: "),
      `${name}. ${reason} `,
      options.leave_out.includes(name) && button("eb-chip", restore, "Include it"),
    );
  });
  return [
    el("h3", {}, plan.headline),
    plan.problemCount > 0 && problems(context, plan, options, remedies, leaveOut),
    el("ul", "eb-effects", ...plan.notes.map((note) => el("li", {}, note)), ...leftOut),
    table(["Field", "From", "Written as"], fields),
  ];
}

/** @type {(context: Context, plan: Plan, options: Options, remedies: Remedies, leaveOut: (names: string[]) => void) => HTMLElement} */
function problems({ given, feed, link }, plan, options, { change, drop }, leaveOut) {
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
    el("b", "eb-caution", "These errors stop the export."),
    el("ul", "eb-effects eb-problems", ...lines, more > 0 && el("li", {}, `and ${more.toLocaleString("en")} more`)),
    el(
      "div",
      "eb-tools",
      plan.faulty.length > 0 && remedy(`Drop ${counted(plan.faulty.length, "episode")}`, () => drop(plan.faulty)),
      plan.canCut && remedy("Cut the rows that have no frame", () => change({ cut_missing: true })),
      ...plan.culprits.map((name) => remedy(`Leave out ${name}`, () => leaveOut([name]))),
      ...plan.allowable.map((check) => remedy(despite(check), () => change({ allow: [...options.allow, check] }))),
    ),
  );
}
