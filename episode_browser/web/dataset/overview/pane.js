/** What was found, beside the charts that show every episode at a glance. */

import { el, fill, fold } from "../../shared/dom.js";
import { changeDetector } from "../../shared/store.js";
import { otherReviewsLines, unusedSection } from "../files.js";
import { dismissedFindings, findingGroup } from "../findings/group.js";
import { meaningsLine } from "../meanings.js";
import { partialMark } from "../scan-bar.js";
import { firstFrames } from "./first-frames.js";
import { perEpisodeChart } from "./per-episode.js";
import { summary, trainerLine } from "./summary.js";

/** @import { Context } from "../types.js" */
/** @import { Overview, QuietCheck } from "./types.js" */

/** @param {Context} context */
export function overviewPane(context) {
  const findings = el("div", "eb-findings");
  const [passed, notChecked] = [quietChecks(), quietChecks()];
  const charts = el(
    "div",
    "eb-stack",
    firstFrames(context),
    perEpisodeChart(context, "lengths", "Length", "steps"),
    perEpisodeChart(context, "returns", "Return", "return"),
  );
  /** @type {Set<string>} */
  const unfolded = new Set();
  const hasChanged = changeDetector();
  /** @param {Overview} overview */
  function show(overview) {
    const { checks, about, scanned, withoutFrames } = overview;
    charts.hidden = about.count === 1; // every chart compares episodes
    // A needless redraw could swallow a click.
    if (!hasChanged(checks, about.notes, scanned, withoutFrames, [...unfolded])) return;
    /** @param {string} key */
    const unfold = (key) => unfolded.add(key) && show(context.store.state.overview ?? overview);
    fill(findings, [
      about.notes.length > 0 && el("p", "eb-muted", about.notes.join(" ")),
      ...checks.groups.map((group) => findingGroup(context, group, unfolded, unfold)),
      dismissedFindings(context, checks.dismissed),
    ]);
    const partial = () => scanned < about.count && partialMark();
    const frames = withoutFrames > 0 && partialMark(withoutFrames < scanned ? "partial" : "without frames");
    const quiet = scanned ? checks.quiet : [];
    const [run, lacking] = [quiet.filter(({ checked }) => checked), quiet.filter(({ checked }) => !checked)];
    passed.show(run, scanned, `Checks passed (${run.length})`, partial() || frames);
    notChecked.show(lacking, scanned, `Not checked (${lacking.length})`, partial());
  }
  context.store.watch(["overview"], ({ overview }) => overview && show(overview));
  return el(
    "div",
    "eb-overview",
    summary(context),
    el(
      "div",
      "eb-stack",
      otherReviewsLines(context),
      findings,
      unusedSection(context),
      passed.element,
      notChecked.element,
    ),
    el("div", "eb-stack", trainerLine(context), meaningsLine(context), charts),
  );
}

/** Returns a folded list of checks that found nothing. It is filled in place, so it stays open while the scan goes on. */
function quietChecks() {
  const [title, list] = [el("span"), el("ul", "eb-quiet")];
  const element = fold(title, list);
  element.hidden = true;
  /** @type {(checks: QuietCheck[], scanned: number, text: string, mark: HTMLElement | false) => void} */
  const show = (checks, scanned, text, mark) => {
    const items = checks.map((check) => {
      const extent = check.checked
        ? check.checked < scanned && `in ${check.checked.toLocaleString("en")} of ${scanned.toLocaleString("en")}`
        : `needs ${check.needs}`;
      return el("li", { title: check.why }, check.title, extent && el("span", "eb-muted", ` (${extent})`));
    });
    element.hidden = !checks.length;
    fill(title, [text, mark]);
    fill(list, items);
  };
  return { element, show };
}
