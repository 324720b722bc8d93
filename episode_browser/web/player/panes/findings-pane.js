/** What the checks found in this episode. Each finding leads to its step. */

import { button, dialog, el, fill, onceButton, showOnce } from "../../shared/dom.js";
import { evidence } from "../../shared/evidence.js";
import { evidenceButton, fixButton, handledMark } from "../../shared/finding-buttons.js";
import { counted } from "../../shared/format.js";
import { marginField } from "../../shared/margin.js";
import { failureNotice, post } from "../../shared/request.js";
import { findingIcon, severityIcon } from "../../shared/severity.js";
import { groupsInNewTab, linksInNewTab } from "../new-tab.js";
import { reasonItem } from "../reasons.js";

/** @import { Context, EpisodeStatus } from "../types.js" */
/** @import { Finding } from "../../shared/types.js" */

/**
 * @param {Context} context
 * @param {() => void} refresh
 * @param {import("../review/actions.js").ReviewActions} review
 */
export function findingsPane(context, refresh, review) {
  const { manifest, store, notices } = context;
  const checkFrames = button("eb-button", decodeFrames, "Check this episode's frames");
  async function decodeFrames() {
    Object.assign(checkFrames, { disabled: true, textContent: "Decoding every frame…" });
    await post(`${manifest.urls.episode}/check-frames`, {}).catch((error) => notices.post(failureNotice(error)));
    Object.assign(checkFrames, { disabled: false, textContent: "Check this episode's frames" });
    refresh();
  }
  /** @type {(title: string, items: HTMLElement[]) => HTMLElement | false} */
  const section = (title, items) => items.length > 0 && el("section", {}, el("h3", {}, title), el("ul", {}, ...items));
  /** @param {string} text */
  const warning = (text) => el("li", {}, severityIcon("warning"), el("span", {}, text));
  const [idle, list] = [el("span"), el("div", "eb-findings")];
  const accept = onceButton("eb-chip", () => review.acceptTrim(), "Trim it");
  const suggestion = el("div", "eb-tools eb-suggestion", idle, accept, "with a margin of", marginField(), "steps");
  store.watch(["status", "look"], ({ status, look }) => {
    const trim = status?.suggestions.trim;
    suggestion.hidden = !trim || Boolean(status?.cannotReview);
    fill(idle, [trim && `The robot moves only from step ${trim[0]} to ${trim[1]}.`]);
    /** @type {(found: Finding) => HTMLElement[]} */
    const fixes = (found) =>
      status?.cannotReview
        ? []
        : found.fixes.map((fix) => fixButton("eb-chip", found, fix, () => review.fix(found, fix)));
    /** @type {(found: Finding, dismisses: boolean) => HTMLElement | false} */
    function toggle({ check, title, severity, isCommon }, dismisses) {
      if (severity === "error" || isCommon || status?.cannotReview) return false;
      const caption = dismisses ? "Dismiss" : "Restore";
      const attributes = { class: "eb-chip", "aria-label": `${caption} “${title}”` };
      return onceButton(attributes, () => review.dismiss(check, title, dismisses), caption);
    }
    /** @param {boolean} isCommon */
    const items = (isCommon) =>
      (status?.findings ?? [])
        .filter((found) => found.isCommon === isCommon)
        .map((found) => item(context, found, [...fixes(found), toggle(found, true)]));
    const own = status?.isChecked ? items(false) : manifest.warnings.episode.map(warning);
    const dismissed = (status?.dismissed ?? []).map((found) => item(context, found, [toggle(found, false)]));
    fill(list, [
      section("This episode", own),
      status?.isChecked &&
        !own.length &&
        !dismissed.length &&
        !look.reasons.length &&
        el("p", {}, "Nothing was found that sets this episode apart."),
      section(
        "Why it needs a look",
        look.reasons.map((reason) => reasonItem(context, reason)),
      ),
      section("Dismissed", dismissed),
      section("The whole dataset", [...items(true), ...manifest.warnings.dataset.map(warning)]),
      el("p", "eb-muted", status?.isChecked ? extent(status, manifest.cameras.length > 0) : "Not checked yet."),
      status && !manifest.isReadOnly && !status.hasFrames && manifest.cameras.length > 0 && checkFrames,
    ]);
  });
  return { element: el("div", {}, suggestion, list) };
}

/**
 * @param {EpisodeStatus} status
 * @param {boolean} hasCameras
 */
function extent({ progress: { scanned, count }, hasFrames }, hasCameras) {
  const among = `${scanned.toLocaleString("en")} of ${counted(count, "episode")}`;
  const rows = scanned < count ? `Partial: compared with the ${among} scanned so far.` : `Compared with ${among}.`;
  return hasCameras ? `${rows} Its frames have ${hasFrames ? "been checked too" : "not been checked"}.` : rows;
}

/**
 * @param {Context} context
 * @param {Finding} finding
 * @param {(HTMLElement | false)[]} actions
 */
function item(context, finding, actions) {
  const { title, message, why, remedy, step } = finding;
  const go = step !== null && button("eb-chip", () => context.clock.goTo(step), `step ${step}`);
  const evidenceChip = !context.manifest.isReadOnly && evidenceButton(finding, () => showEvidence(context, finding));
  const chips = el("div", "eb-tools", go, evidenceChip, ...actions, handledMark(finding));
  const text = el("div", {}, el("b", {}, title), " ", message, el("p", "eb-muted", `${why} ${remedy}`), chips);
  return el("li", {}, findingIcon(finding), text);
}

/** @type {(context: Context, finding: Finding) => void} */
function showEvidence({ manifest, notices }, finding) {
  const pictures = evidence(
    manifest.urls.dataset,
    manifest.shown,
    finding,
    linksInNewTab(manifest),
    groupsInNewTab(manifest),
  );
  const element = dialog(finding.title, el("p", {}, finding.message), pictures);
  element.classList.add("eb-widest");
  showOnce(element, notices.element);
}
