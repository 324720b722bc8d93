/** The buttons by which a review or the export's recipe answers a finding, or all of its kind. */

import { onceButton } from "../../shared/dom.js";
import { fixButton, nameOf } from "../../shared/finding-buttons.js";
import { fixDialog } from "../../shared/fix-dialog.js";
import { counted } from "../../shared/format.js";
import { failureNotice, post } from "../../shared/request.js";
import { openDialog, reportChange } from "../changes.js";

/** @import { Context, Finding } from "../types.js" */
/** @import { Group } from "../overview/types.js" */
/** @import { Fix } from "../../shared/types.js" */
/** @import { Target } from "../../shared/reviewing.js" */

/** @type {Record<string, string>} */
const DONE = { drop: "Dropped", "trim-start": "Trimmed", "trim-end": "Trimmed" };

/** @type {(context: Context) => boolean} */
const mayChange = ({ store }) => Boolean(store.state.overview?.reviews.mayChange);

/** @type {(context: Context, finding: Finding) => Target | undefined} */
const targetOf = ({ store: { state } }, { holders }) =>
  state.overview ? { episodes: holders, shown: state.overview.checks.shown } : undefined;

/** @type {(group: Group) => Target} */
const targetOfAll = ({ selection, filter }) => ({ selection, filter: { finding: filter } });

/** @type {(context: Context, target: Target | undefined, finding: Finding, fixes: Fix[], isBrief: boolean) => HTMLElement[]} */
function previewButtons(context, target, finding, fixes, isBrief) {
  if (!target || !mayChange(context)) return [];
  return fixes.map((fix) => {
    /** @type {(changed: number) => string} */
    const describe = (changed) =>
      `${DONE[fix.kind] ?? "Set the task of"} ${counted(changed, "episode")} for “${finding.title}”.`;
    const label = `${fix.action.toLowerCase()}, for “${finding.title}”`;
    /** @param {object} edit */
    const apply = (edit) => reportChange(context, context.reviewing.edit(target, edit, label), describe);
    const asked = { dataset: context.given.urls.dataset, target, finding, fix };
    return fixButton("eb-button", finding, fix, () => openDialog(context, fixDialog(asked, apply)), isBrief);
  });
}

/** @type {(context: Context, finding: Finding) => HTMLElement[]} */
export const fixButtons = (context, finding) =>
  previewButtons(context, targetOf(context, finding), finding, finding.fixes, true);

/** @type {(context: Context, group: Group, isBrief?: boolean) => HTMLElement[]} */
export const fixAllButtons = (context, group, isBrief = false) => [
  ...(isBrief ? [] : mendButtons(context, group)),
  ...previewButtons(context, targetOfAll(group), group.findings[0], group.fixes, isBrief),
];

/**
 * Each adds a line to the export's recipe, which a shared server does not have.
 * @type {(context: Context, group: Group) => HTMLElement[]}
 */
export function mendButtons({ given, store, notices }, { mends }) {
  return (given.isShared ? [] : mends).map(({ id, label }) => {
    const element = onceButton("eb-button eb-fix", add, `${label}, when exporting`);
    async function add() {
      try {
        await post(`${given.urls.dataset}/recipe`, { do: "mend", id });
        const action = { label: "Go to Export", run: () => store.set({ tab: "export" }) };
        notices.post({ text: `Added to the export's recipe: ${label}.`, severity: "info", action }, "recipe");
      } catch (error) {
        notices.post(failureNotice(error), "recipe");
      }
      element.closest("dialog")?.close(); // It would hide the notice.
    }
    return element;
  });
}

/** @type {(context: Context, finding: Finding, dismisses: boolean) => HTMLElement | false} */
export function dismissButton(context, finding, dismisses) {
  const [target, { dismissal, title, severity }] = [targetOf(context, finding), finding];
  const [verb, caption, done] = dismisses ? ["dismiss", "Dismiss", "Dismissed"] : ["restore", "Restore", "Restored"];
  if (!target || severity === "error" || !mayChange(context)) return false;
  const send = () => context.reviewing.edit(target, { [verb]: dismissal }, `${verb} “${title}”`);
  const attributes = { class: "eb-button", "aria-label": `${caption} ${nameOf(finding)}` };
  return onceButton(attributes, () => reportChange(context, send(), () => `${done} “${title}”.`), caption);
}

/** @type {(context: Context, group: Group) => HTMLElement | false} */
export function dismissAllButton(context, group) {
  const { findings, episodes } = group;
  const [{ check, title, severity }] = findings;
  const isOfDataset = findings.some(({ episode }) => episode === null);
  if (severity === "error" || episodes < 2 || isOfDataset || !mayChange(context)) return false;
  const send = () => context.reviewing.edit(targetOfAll(group), { dismiss: check }, `dismiss “${title}”`);
  /** @type {(changed: number) => string} */
  const describe = (changed) => `Dismissed “${title}” in ${counted(changed, "episode")}.`;
  const caption = `Dismiss in ${counted(episodes, "episode")}`;
  const attributes = { class: "eb-button", "aria-label": `${caption}: “${title}”` };
  return onceButton(attributes, () => reportChange(context, send(), describe), caption);
}
