/** The findings of one kind, with what can be done about all of them. */

import { button, el } from "../../shared/dom.js";
import { evidenceButton, handledMark } from "../../shared/finding-buttons.js";
import { counted } from "../../shared/format.js";
import { findingIcon } from "../../shared/severity.js";
import { openDialog } from "../changes.js";
import { listEpisodes } from "../controls.js";
import { dismissButton, fixAllButtons } from "./actions.js";
import { evidenceDialog } from "./dialog.js";

/** @import { Context, Finding } from "../types.js" */
/** @import { Group } from "../overview/types.js" */

const SHOWN_AT_FIRST = 3;
const NAMED_IN_A_FOLD = 12;

/**
 * @param {Context} context
 * @param {Group} group
 * @param {Set<string>} unfolded
 * @param {(key: string) => void} unfold
 */
export function findingGroup(context, group, unfolded, unfold) {
  const { findings, count, episodes, filter, isOpen } = group;
  const [{ severity, check, title, why, remedy, handled }] = findings;
  const isUnfolded = unfolded.has(severity + check);
  const folds = isUnfolded ? findings.map((finding) => [finding]) : groupAlike(findings).slice(0, SHOWN_AT_FIRST);
  const shown = folds.flatMap((fold) => fold.slice(0, 1 + NAMED_IN_A_FOLD));
  const list = () => listEpisodes(context.store, { finding: filter });
  const more = isUnfolded ? list : () => unfold(severity + check);
  /** @param {Finding} finding */
  function row(finding) {
    const evidence = evidenceButton(finding, () => openDialog(context, evidenceDialog(context, finding)));
    return el("div", "eb-finding-row", findingLine(context, finding), handledMark(finding), evidence);
  }
  const among = counted(episodes, "episode");
  const listButton = button(
    { class: "eb-chip", title: "List them", "aria-label": `${among} with “${title}”` },
    list,
    among,
  );
  const progress =
    isOpen && group.handled > 0 && el("span", "eb-handled", `${group.handled.toLocaleString("en")} done`);
  return el(
    "section",
    {},
    el(
      "h3",
      {},
      findingIcon({ severity, handled: isOpen ? null : handled }),
      title,
      episodes > 0 && listButton,
      progress,
    ),
    el("p", "eb-muted", why),
    el("ul", {}, ...folds.map(([first, ...others]) => el("li", {}, row(first), likewise(context, others)))),
    shown.length < count && button("eb-chip", more, `${(count - shown.length).toLocaleString("en")} more`),
    el("div", "eb-remedy", el("p", {}, remedy), el("div", "eb-tools", ...fixAllButtons(context, group))),
  );
}

/**
 * Groups the findings whose messages differ only in their numbers.
 * @param {Finding[]} findings
 */
function groupAlike(findings) {
  /** @type {Map<string, Finding[]>} */
  const folds = new Map();
  for (const finding of findings) {
    const pattern = finding.episode === null ? finding.message : finding.message.replace(/-?\d[\d.,e+-]*/g, "#");
    folds.set(pattern, [...(folds.get(pattern) ?? []), finding]);
  }
  return [...folds.values()];
}

/** @type {(context: Context, findings: Finding[]) => HTMLElement | false} */
function likewise({ link }, findings) {
  const links = findings.slice(0, NAMED_IN_A_FOLD).map(({ episode, step, check, message, handled }) => {
    const href = link.toEpisode(episode ?? 0, { finding: check, step });
    const title = handled ? `${message} It is ${handled}.` : message;
    const attributes = { class: handled && "eb-is-handled", title, "aria-label": `Episode ${episode} ${title}` };
    return link.anchor(href, attributes, String(episode));
  });
  return links.length > 0 && el("p", "eb-likewise eb-muted", "Also in", ...links);
}

/**
 * @param {Context} context
 * @param {Finding} finding
 */
function findingLine({ link }, { episode, place, check, message }) {
  const parts = [el("b", {}, episode === null ? "Dataset" : `Episode ${episode}`), " ", el("span", {}, message)];
  if (!place) return el("div", "eb-finding", ...parts);
  const href = link.toEpisode(place[0], { finding: episode === null ? null : check, step: place[1] });
  return link.anchor(href, { class: "eb-finding" }, ...parts);
}

/** @type {(context: Context, findings: Finding[]) => HTMLElement | false} */
export function dismissedFindings(context, findings) {
  const items = findings.map((finding) =>
    el("li", {}, el("div", "eb-finding-row", findingLine(context, finding), dismissButton(context, finding, false))),
  );
  return items.length > 0 && el("section", "eb-muted", el("h3", {}, "Dismissed"), el("ul", {}, ...items));
}
