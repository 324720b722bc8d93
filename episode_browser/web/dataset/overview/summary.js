/** What the Dataset page opens with: one sentence on the state of the data, and pictures of it. */

import { button, el, fill, icon, onceButton, setText } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { severityIcon } from "../../shared/severity.js";
import { changeDetector } from "../../shared/store.js";
import { Thumbnail, thumbnailUrl } from "../../shared/thumbnail.js";
import { listEpisodes, suggestButton } from "../controls.js";
import { NEEDS_A_LOOK } from "../episodes/order.js";

/** @import { Context } from "../types.js" */
/** @import { Overview } from "./types.js" */

/** @param {import("./types.js").Group[]} groups */
const datasetWide = (groups) =>
  groups
    .flatMap(({ findings }) => findings)
    .filter(({ episode, handled, severity }) => episode === null && !handled && severity !== "note");

/** @param {number} value */
const number = (value) => value.toLocaleString("en");

/**
 * Says what is wrong with single episodes, so that one with a finding and a failure is not taken for two.
 * @param {Overview} overview
 */
function ownProblems({ checks: { broken, doubtful }, failed, failedAndFaulty: both }) {
  const is = (/** @type {number} */ value) => `${number(value)} ${value === 1 ? "is" : "are"}`;
  const faults = [broken && `${is(broken)} broken`, doubtful && `${is(doubtful)} doubtful`].filter(Boolean);
  if (!failed) return faults.join(" and ");
  if (!faults.length) return `${number(failed)} failed`;
  const all = both === 1 ? "it" : "all of these";
  const failures = [
    both && (both === broken + doubtful ? all : `${number(both)} of these`),
    failed > both && counted(failed - both, "other"),
  ];
  return `${faults.join(" and ")}, and ${failures.filter(Boolean).join(" and ")} failed`;
}

/** @param {Overview} overview */
function summarySentence(overview) {
  const { checks, about, scanned, withoutFrames } = overview;
  const [{ broken, groups, hasHandled }, { count, unit, success }] = [checks, about];
  if (!scanned) return "No episode has been checked yet.";
  const whole = datasetWide(groups).length;
  const among = `${counted(scanned, unit)}${scanned < count ? ` checked so far, of ${number(count)}` : ""}`;
  const [own, hasDroppedFailures] = [ownProblems(overview), success && success.yes < success.of];
  const clean = withoutFrames ? "in the rows of the" : `with ${scanned === 1 ? "the" : "any one of the"}`;
  const first = own
    ? `Of ${among}, ${own}`
    : `The checks find nothing ${hasHandled || hasDroppedFailures ? "else " : ""}wrong ${clean} ${among}`;
  if (broken === count && count > 1) return `All ${among} are broken.`;
  const shared = `${number(whole)} ${whole === 1 ? "problem concerns" : "problems concern"} the whole dataset`;
  return whole ? `${first}${own ? ";" : ", but"} ${shared}.` : `${first}.`;
}

/** @param {Pick<Overview, "about" | "scanned" | "withoutFrames">} overview */
function framesSentence({ about: { unit }, scanned, withoutFrames }) {
  if (!withoutFrames) return "";
  if (withoutFrames === scanned) return "Not every frame has been checked.";
  return `In ${counted(withoutFrames, unit)}, not every frame has been checked.`;
}

/** @param {Context} context */
export function summary(context) {
  const { store } = context;
  const [sentence, standingOut] = [el("h2", { role: "status" }, "Loading…"), el("p")];
  const seeThem = () =>
    listEpisodes(store, { sort: NEEDS_A_LOOK }, store.state.overview?.about.cameras.length ? "gallery" : "table");
  const toEpisodes = onceButton({ class: "eb-button", hidden: true }, seeThem, "See what needs a look");
  store.watch(["overview"], ({ overview }) => {
    if (!overview) return;
    setText(sentence, `${summarySentence(overview)} ${framesSentence(overview)}`.trim());
    setText(standingOut, standingOutSentence(overview));
    toEpisodes.hidden = overview.about.count === 1;
  });
  const header = el("header", {}, sentence, toEpisodes, suggestButton(store));
  return el("section", "eb-verdict", header, standingOut, pictures(context));
}

/**
 * What is only unusual is no problem, so it has a quieter line of its own.
 * @param {Overview} overview
 */
function standingOutSentence(overview) {
  const { standingOut: count, about } = overview;
  if (!count) return "";
  const subject = counted(count, ownProblems(overview) ? `other ${about.unit}` : about.unit);
  const how = about.cameras.length ? "pictures or motion" : "motion";
  return `${subject} ${count === 1 ? "stands out by its" : "stand out by their"} ${how}.`;
}

/** @param {Context} context */
function pictures({ given, store, link }) {
  const element = el("div", "eb-pictured");
  /** A row of empty frames would say nothing, and the findings say why there are no pictures. */
  function hideIfAllFailed() {
    const others = [...element.querySelectorAll(".eb-still:not([data-state=failed])")];
    if (element.clientWidth && !others.some((still) => still.clientWidth)) element.hidden = true;
  }
  const hasChanged = changeDetector();
  store.watch(["overview"], ({ overview }) => {
    if (!overview || !hasChanged(overview.pictured, overview.edition, overview.sceneCamera)) return;
    const figures = overview.pictured.map(({ id, step, camera, severity, caption }) => {
      const still = new Thumbnail(hideIfAllFailed);
      const wanted = { edition: overview.edition, camera: camera ?? overview.sceneCamera, step, at: 100 };
      still.show(thumbnailUrl(given.urls.dataset, id, wanted));
      const label = el("span", caption ? "eb-clamped" : "eb-muted", caption || "last frame");
      const text = el("p", {}, el("b", {}, String(id)), severity && severityIcon(severity), label);
      const attributes = { "aria-label": `Picture of episode ${id}`, title: caption };
      return link.anchor(link.toEpisode(id, { step }), attributes, still.element, text);
    });
    element.hidden = false;
    fill(element, figures);
  });
  return element;
}

/**
 * Says whether LeRobot will load the source, and leads to the export if not.
 * @param {Context} context
 */
export function trainerLine({ store }) {
  const element = el("p", { hidden: true });
  const remedy = button("eb-link", () => store.set({ tab: "export" }), "Export a copy that it can load");
  const hasChanged = changeDetector();
  store.watch(["overview"], ({ overview }) => {
    const trainer = overview?.trainer;
    element.hidden = !trainer;
    if (!trainer || !hasChanged(trainer)) return;
    const mark = trainer.loads ? icon("check") : severityIcon(trainer.loads === false ? "warning" : "note");
    const reasons = el("span", "eb-muted", trainer.reasons.join(" "));
    fill(element, [mark, " ", el("b", {}, trainer.sentence), " ", reasons, " ", trainer.loads === false && remedy]);
  });
  return element;
}
