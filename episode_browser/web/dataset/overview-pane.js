/** What was found, beside the charts that show every episode at a glance. */

import { button, el, fill } from "../shared/dom.js";
import { changeDetector } from "../shared/store.js";
import { listEpisodes } from "./controls.js";
import { dismissedFindings, findingGroup } from "./findings/group.js";
import { heatMap } from "./heat-map.js";
import { perEpisodeChart } from "./per-episode.js";
import { partialMark } from "./scan-bar.js";
import { datasetWide, summary } from "./summary.js";

/** @import { Context } from "./types.js" */
/** @import { Overview, QuietCheck } from "./overview/types.js" */

/** @param {Context} context */
export function overviewPane(context) {
  const [figures, findings] = [el("dl", "eb-figures"), el("div", "eb-findings")];
  const charts = el(
    "div",
    "eb-charts",
    heatMap(context),
    perEpisodeChart(context, "lengths", "Length", "steps"),
    perEpisodeChart(context, "returns", "Return", "return"),
  );
  /** @type {Set<string>} */
  const unfolded = new Set();
  const notChecked = el("details", "eb-quiet"); // kept, so that it stays open while the scan goes on
  const hasChanged = changeDetector();
  /** @param {Overview} overview */
  function show(overview) {
    const { checks, about } = overview;
    fill(figures, keyFigures(context, overview));
    charts.hidden = about.count === 1; // every chart compares episodes
    // A needless redraw could swallow a click.
    if (!hasChanged(checks, about.notes, overview.scanned, overview.withoutFrames, [...unfolded])) return;
    /** @param {string} key */
    const unfold = (key) => unfolded.add(key) && show(context.store.state.overview ?? overview);
    const partial = () => overview.scanned < about.count && partialMark();
    const scope = partial() || (overview.withoutFrames > 0 && framesMark(overview));
    const passed = checks.quiet.filter(({ checked }) => checked);
    const lacking = checks.quiet.filter(({ checked }) => !checked);
    fill(notChecked, [el("summary", {}, `Not checked (${lacking.length})`, partial()), quietChecks(lacking, overview)]);
    fill(findings, [
      ...about.notes.map((note) => el("p", "eb-muted", note)),
      ...checks.groups.map((group) => findingGroup(context, group, unfolded, unfold)),
      !checks.groups.length &&
        !checks.dismissed.length &&
        overview.scanned > 0 &&
        el("p", {}, `Nothing was found in the ${overview.withoutFrames ? "rows" : "episodes"} scanned.`),
      dismissedFindings(context, checks.dismissed),
      passed.length > 0 && el("section", "eb-quiet", el("h3", {}, "Passed", scope), quietChecks(passed, overview)),
      lacking.length > 0 && notChecked,
    ]);
  }
  context.store.watch(["overview"], ({ overview }) => overview && show(overview));
  return el("div", "eb-overview", summary(context), el("div", {}, figures, findings), charts);
}

/** @param {Overview} overview */
const framesMark = ({ scanned, withoutFrames }) => partialMark(withoutFrames < scanned ? "partial" : "without frames");

/**
 * @param {Context} context
 * @param {Overview} overview
 */
function keyFigures({ store }, { checks, about: { success, count }, reviews, scanned, withoutFrames }) {
  /** @type {(label: string, value: string, filter: Record<string, string>, tone: string, isPartial: boolean) => HTMLElement} */
  const figure = (label, value, filter, tone, isPartial) => {
    const list = button(tone, () => listEpisodes(store, filter), value);
    return el("div", {}, el("dt", {}, label), el("dd", {}, list, isPartial && partialMark()));
  };
  const isPartial = scanned < count || (withoutFrames > 0 && withoutFrames < scanned);
  const rate = success && `${Math.round((100 * success.yes) / success.of)}%`;
  /** @type {(label: string, total: number, severity: string) => HTMLElement} */
  const flagged = (label, total, severity) =>
    figure(label, total.toLocaleString("en"), { finding: severity }, total ? `eb-is-${severity}` : "", isPartial);
  const whole = datasetWide(checks.groups);
  const wholeValue = el("span", whole.length ? `eb-is-${whole[0].severity}` : "", String(whole.length));
  return [
    flagged("Broken episodes", checks.broken, "error"),
    flagged("Doubtful", checks.doubtful, "warning"),
    el(
      "div",
      { title: "Errors and warnings that hold for the dataset as a whole" },
      el("dt", {}, "Dataset-wide"),
      el("dd", {}, wholeValue, isPartial && partialMark()),
    ),
    success &&
      rate &&
      figure(`Success, of ${success.of.toLocaleString("en")}`, rate, { success: "yes" }, "", scanned < count),
    figure("Dropped", reviews.drop?.toLocaleString("en") ?? "?", { review: "drop" }, "", false),
  ];
}

/**
 * @param {QuietCheck[]} checks
 * @param {Overview} overview
 */
function quietChecks(checks, { scanned }) {
  const items = checks.map((check) => {
    const extent = check.checked
      ? check.checked < scanned && `in ${check.checked.toLocaleString("en")} of ${scanned.toLocaleString("en")}`
      : `needs ${check.needs}`;
    return el("li", { title: check.why }, check.title, extent && el("span", "eb-muted", ` (${extent})`));
  });
  return el("ul", {}, ...items);
}
