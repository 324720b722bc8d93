/** What the checks found in this episode. Each finding leads to its step. */

import { button, dialog, el, fill, onceButton, showOnce } from "../../shared/dom.js";
import { evidence } from "../../shared/evidence.js";
import { counted } from "../../shared/format.js";
import { marginField } from "../../shared/margin.js";
import { failureNotice, post } from "../../shared/request.js";
import { severityIcon } from "../../shared/severity.js";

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
  store.watch(["status"], ({ status }) => {
    const trim = status?.suggestions.trim;
    suggestion.hidden = !trim || Boolean(status?.cannotReview);
    fill(idle, [trim && `The robot moves only from step ${trim[0]} to ${trim[1]}.`]);
    /** @type {(found: Finding) => (HTMLElement | false)[]} */
    function fixes(found) {
      if (found.handled) return [el("span", "eb-handled", found.handled)];
      if (status?.cannotReview) return [];
      return found.fixes.map((fix) => onceButton("eb-chip", () => review.fix(found, fix), fix.label));
    }
    /** @type {(found: Finding, dismisses: boolean) => HTMLElement | false} */
    const toggle = ({ check, title, severity, isCommon }, dismisses) =>
      severity !== "error" &&
      !isCommon &&
      !status?.cannotReview &&
      onceButton("eb-chip", () => review.dismiss(check, title, dismisses), dismisses ? "Dismiss" : "Restore");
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
        el("p", {}, "Nothing was found that sets this episode apart."),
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
  const { severity, title, message, why, remedy, step } = finding;
  const go = step !== null && button("eb-chip", () => context.clock.goTo(step), `step ${step}`);
  const evidenceChip =
    !context.manifest.isReadOnly && button("eb-chip", () => showEvidence(context, finding), "Evidence");
  const chips = [go, evidenceChip, ...actions].flatMap((chip) => (chip ? [" ", chip] : []));
  const text = el("div", {}, el("b", {}, title), " ", message, ...chips, el("p", "eb-muted", `${why} ${remedy}`));
  return el("li", {}, severityIcon(severity), text);
}

/** @type {(context: Context, finding: Finding) => void} */
function showEvidence({ manifest, notices }, finding) {
  /** @type {import("../../shared/evidence.js").LinkTo} */
  function linkTo(episode, step, ...children) {
    const query = new URLSearchParams({ ...manifest.address, episode: String(episode), step: String(step ?? 0) });
    return el("a", { href: `${location.pathname}?${query}`, target: "_blank" }, ...children);
  }
  const pictures = evidence(manifest.urls.dataset, manifest.shown, finding, linkTo);
  const element = dialog(finding.title, el("p", {}, finding.message), pictures);
  element.classList.add("eb-widest");
  showOnce(element, notices.element);
}
