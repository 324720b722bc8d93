/** What was found, beside the charts that show every episode at a glance. */

import { button, el, fill } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { severityIcon } from "../shared/severity.js";
import { heatMap } from "./heat-map.js";
import { perEpisodeChart } from "./per-episode.js";
import { partialMark } from "./scan-bar.js";
import { verdict } from "./verdict.js";

/** @import { Context, Finding, Group, Overview, QuietCheck } from "./types.js" */

const SHOWN_AT_FIRST = 3;
const NAMED_IN_A_FOLD = 12;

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
      !checks.groups.length && overview.scanned > 0 && el("p", {}, "Nothing was found in the episodes scanned."),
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
 * @param {Context} context
 * @param {Group} group
 * @param {Set<string>} unfolded
 * @param {(key: string) => void} unfold
 */
function findingGroup(context, { findings, count, episodes, filter }, unfolded, unfold) {
  const [{ severity, check, title, why }] = findings;
  const isUnfolded = unfolded.has(severity + check);
  const folds = isUnfolded ? findings.map((finding) => [finding]) : alike(findings).slice(0, SHOWN_AT_FIRST);
  const shown = folds.flatMap((fold) => fold.slice(0, 1 + NAMED_IN_A_FOLD));
  const list = () => context.store.set({ filter: { finding: filter }, page: 1, tab: "episodes" });
  const more = isUnfolded ? list : () => unfold(severity + check);
  return el(
    "section",
    {},
    el(
      "h3",
      {},
      severityIcon(severity),
      title,
      episodes > 0 && button({ class: "eb-chip", title: "List them" }, list, counted(episodes, "episode")),
    ),
    el("p", "eb-muted", why),
    el(
      "ul",
      {},
      ...folds.map(([first, ...others]) => el("li", {}, findingLine(context, first), likewise(context, others))),
    ),
    shown.length < count && button("eb-chip", more, `${(count - shown.length).toLocaleString("en")} more`),
  );
}

/**
 * Those whose messages differ only in their numbers.
 * @param {Finding[]} findings
 */
function alike(findings) {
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
  const links = findings.slice(0, NAMED_IN_A_FOLD).map(({ episode, step, check, message }) => {
    const href = link.toEpisode(episode ?? 0, { finding: check, step });
    return link.anchor(href, { title: message, "aria-label": `Episode ${episode} ${message}` }, String(episode));
  });
  return links.length > 0 && el("p", "eb-likewise eb-muted", "Likewise in", ...links);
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
