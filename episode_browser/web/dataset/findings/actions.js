/** The buttons by which a review answers a finding, or all of its kind. */

import { onceButton } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { reportChange } from "../changes.js";

/** @import { Context, Finding, Group } from "../types.js" */
/** @import { Fix } from "../../shared/types.js" */
/** @import { Target } from "../../shared/reviewing.js" */

/** @type {(context: Context, caption: string, target: Target, edit: object, label: string, done: string) => HTMLElement | false} */
function change(context, caption, target, edit, label, done) {
  const describe = (/** @type {number} */ changed) => done.replace("#", counted(changed, "episode"));
  const run = () => reportChange(context, context.reviewing.edit(target, edit, label), describe);
  return Boolean(context.store.state.overview?.reviews.mayChange) && onceButton("eb-button", run, caption);
}

/** @type {(context: Context, caption: string, target: Target, finding: Finding, fix: Fix) => HTMLElement | false} */
function fixButton(context, caption, target, { check, title }, { kind, label }) {
  const done =
    { drop: "Dropped #.", "trim-start": "Trimmed #.", "trim-end": "Trimmed #." }[kind] ?? "Set the task of #.";
  return change(context, caption, target, { fix: { check, kind } }, `${label.toLowerCase()}, for “${title}”`, done);
}

/** @type {(context: Context, finding: Finding) => Target | undefined} */
const targetOf = ({ store: { state } }, { holders }) =>
  state.overview ? { episodes: holders, shown: state.overview.checks.shown } : undefined;

/** @type {(context: Context, finding: Finding) => (HTMLElement | false)[]} */
export function fixButtons(context, finding) {
  const target = targetOf(context, finding);
  const open = finding.handled ? [] : finding.fixes;
  return target ? open.map((fix) => fixButton(context, fix.label, target, finding, fix)) : [];
}

/** @type {(context: Context, group: Group) => (HTMLElement | false)[]} */
export function fixAllButtons(context, { findings: [first], fixes, selection, filter, episodes }) {
  const target = { selection, filter: { finding: filter } };
  return fixes
    .filter(({ count }) => count > 0)
    .map((fix) => {
      const all = episodes === 2 ? "both" : `all ${episodes.toLocaleString("en")}`;
      const whom = fix.count === episodes ? all : counted(fix.count, "episode");
      const caption = episodes === 1 ? fix.label : `${fix.label}${fix.kind === "drop" ? "" : " in"} ${whom}`;
      return fixButton(context, caption, target, first, fix);
    });
}

/** @type {(context: Context, finding: Finding, dismisses: boolean) => HTMLElement | false} */
export function dismissButton(context, finding, dismisses) {
  const [target, { dismissal, title, severity }] = [targetOf(context, finding), finding];
  const [verb, caption, done] = dismisses ? ["dismiss", "Dismiss", "Dismissed"] : ["restore", "Restore", "Restored"];
  if (!target || severity === "error") return false;
  return change(context, caption, target, { [verb]: dismissal }, `${verb} “${title}”`, `${done} “${title}”.`);
}

/** @type {(context: Context, group: Group) => HTMLElement | false} */
export function dismissAllButton(context, { findings, selection, filter, episodes }) {
  const [{ check, title, severity }] = findings;
  if (severity === "error" || episodes < 2 || findings.some(({ episode }) => episode === null)) return false;
  const target = { selection, filter: { finding: filter } };
  const caption = `Dismiss all ${episodes.toLocaleString("en")}`;
  return change(context, caption, target, { dismiss: check }, `dismiss “${title}”`, `Dismissed “${title}” in #.`);
}
