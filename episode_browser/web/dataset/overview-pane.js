/** What was found, beside the charts that show every episode at a glance. */

import { button, el, fill } from "../shared/dom.js";
import { dismissedFindings, findingGroup } from "./findings/group.js";
import { heatMap } from "./heat-map.js";
import { perEpisodeChart } from "./per-episode.js";
import { partialMark } from "./scan-bar.js";
import { verdict } from "./verdict.js";

/** @import { Context, Overview, QuietCheck } from "./types.js" */

/** @param {Context} context */
export function overviewPane(context) {
  const [figures, findings] = [el("dl", "eb-figures"), el("div", "eb-findings")];
  /** @type {Set<string>} */
  const unfolded = new Set();
  let shown = "";
  /** @param {Overview} overview */
  function show(overview) {
    const { checks, about } = overview;
    fill(figures, keyFigures(context, overview));
    if (shown === (shown = JSON.stringify([checks, about.notes, [...unfolded]]))) return; // or a click could miss
    /** @param {string} key */
    const unfold = (key) => unfolded.add(key) && show(context.store.state.overview ?? overview);
    fill(findings, [
      ...about.notes.map((note) => el("p", "eb-muted", note)),
      ...checks.groups.map((group) => findingGroup(context, group, unfolded, unfold)),
      !checks.groups.length &&
        !checks.dismissed.length &&
        overview.scanned > 0 &&
        el("p", {}, "Nothing was found in the episodes scanned."),
      dismissedFindings(context, checks.dismissed),
      quietChecks(
        "Passed",
        checks.quiet.filter(({ checked }) => checked),
        overview,
      ),
      quietChecks(
        "Not checked",
        checks.quiet.filter(({ checked }) => !checked),
        overview,
      ),
    ]);
  }
  context.store.watch(["overview"], ({ overview }) => overview && show(overview));
  const charts = [
    heatMap(context),
    perEpisodeChart(context, "lengths", "Length", "steps"),
    perEpisodeChart(context, "returns", "Return", "return"),
  ];
  return el(
    "div",
    "eb-overview",
    verdict(context),
    el("div", {}, figures, findings),
    el("div", "eb-charts", ...charts),
  );
}

/**
 * @param {Context} context
 * @param {Overview} overview
 */
function keyFigures({ store }, { checks, about: { success, count }, reviews, scanned }) {
  /** @type {(label: string, value: string, filter: Record<string, string>, tone: string, isPartial: boolean) => HTMLElement} */
  const figure = (label, value, filter, tone, isPartial) => {
    const list = button(tone, () => store.set({ filter, page: 1, tab: "episodes" }), value);
    return el("div", {}, el("dt", {}, label), el("dd", {}, list, isPartial && partialMark()));
  };
  const [isPartial, rate] = [scanned < count, success && `${Math.round((100 * success.yes) / success.of)}%`];
  const whole = checks.groups
    .flatMap(({ findings }) => findings)
    .filter(({ episode, severity }) => episode === null && severity !== "note");
  const wholeValue = el("span", whole.length ? `eb-is-${whole[0].severity}` : "", String(whole.length));
  return [
    figure(
      "Broken episodes",
      checks.broken.toLocaleString("en"),
      { finding: "error" },
      checks.broken ? "eb-is-error" : "",
      isPartial,
    ),
    figure(
      "Doubtful",
      checks.doubtful.toLocaleString("en"),
      { finding: "warning" },
      checks.doubtful ? "eb-is-warning" : "",
      isPartial,
    ),
    el(
      "div",
      { title: "Errors and warnings that hold for the dataset as a whole" },
      el("dt", {}, "Dataset-wide"),
      el("dd", {}, wholeValue, isPartial && partialMark()),
    ),
    success &&
      rate &&
      figure(`Success, of ${success.of.toLocaleString("en")}`, rate, { success: "yes" }, "", isPartial),
    figure("Dropped", reviews.drop?.toLocaleString("en") ?? "?", { review: "drop" }, "", false),
  ];
}

/**
 * @param {string} title
 * @param {QuietCheck[]} checks
 * @param {Overview} overview
 */
function quietChecks(title, checks, { about: { count }, scanned }) {
  const items = checks.map((check) => {
    const extent = check.checked
      ? check.checked < scanned && `in ${check.checked.toLocaleString("en")} of ${scanned.toLocaleString("en")}`
      : `needs ${check.needs}`;
    return el("li", { title: check.why }, check.title, extent && el("span", "eb-muted", ` (${extent})`));
  });
  return (
    items.length > 0 &&
    el("section", "eb-quiet", el("h3", {}, title, scanned < count && partialMark()), el("ul", {}, ...items))
  );
}
