/** What the Dataset page opens with: one sentence on the state of the data, and pictures of it. */

import { button, el, fill, icon, onceButton, setText } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { severityIcon } from "../../shared/severity.js";
import { changeDetector } from "../../shared/store.js";
import { Thumbnail, thumbnailUrl } from "../../shared/thumbnail.js";
import { listEpisodes, suggestButton } from "../controls.js";

/** @import { Context } from "../types.js" */
/** @import { Overview } from "./types.js" */

/** @param {import("./types.js").Group[]} groups */
const datasetWide = (groups) =>
  groups
    .flatMap(({ findings }) => findings)
    .filter(({ episode, handled, severity }) => episode === null && !handled && severity !== "note");

/** @param {Pick<Overview, "checks" | "about" | "scanned" | "withoutFrames">} overview */
function summarySentence({ checks: { broken, doubtful, groups, hasHandled }, about, scanned, withoutFrames }) {
  const { count, unit, success } = about;
  if (!scanned) return "No episode has been checked yet.";
  const number = (/** @type {number} */ value) => value.toLocaleString("en");
  const is = (/** @type {number} */ value) => `${number(value)} ${value === 1 ? "is" : "are"}`;
  const whole = datasetWide(groups).length;
  const failures = success ? success.of - success.yes : 0;
  const among = `${counted(scanned, unit)}${scanned < count ? ` checked so far, of ${number(count)}` : ""}`;
  const own = [
    broken && `${is(broken)} broken`,
    doubtful && `${is(doubtful)} doubtful`,
    failures && `${number(failures)} failed`,
  ].filter(Boolean);
  const clean = withoutFrames ? "in the rows of the" : `with ${scanned === 1 ? "the" : "any one of the"}`;
  const first = own.length
    ? `Of ${among}, ${new Intl.ListFormat("en-GB").format(own.map(String))}`
    : `The checks find nothing ${hasHandled ? "else " : ""}wrong ${clean} ${among}`;
  if (broken === count && count > 1) return `All ${among} are broken.`;
  const shared = `${number(whole)} ${whole === 1 ? "problem concerns" : "problems concern"} the whole dataset`;
  return whole ? `${first}${own.length ? ";" : ", but"} ${shared}.` : `${first}.`;
}

/** @param {Pick<Overview, "about" | "scanned" | "withoutFrames">} overview */
function framesSentence({ about: { unit }, scanned, withoutFrames }) {
  if (!withoutFrames) return "";
  if (withoutFrames === scanned) return "Not every frame has been checked.";
  return `In ${counted(withoutFrames, unit)}, not every frame has been checked.`;
}

/**
 * Returns the condition that the episodes with problems meet, or an empty string if there are none.
 * @param {Overview} overview
 */
function problemCondition({ checks: { broken, doubtful }, about: { success } }) {
  const conditions = [
    broken + doubtful > 0 && "severity in ('error', 'warning')",
    success && success.yes < success.of && "outcome = 'failure'",
  ];
  return conditions.filter(Boolean).join(" or ");
}

/** @param {Context} context */
export function summary(context) {
  const { store } = context;
  const sentence = el("h2", { role: "status" }, "Loading…");
  function openEpisodes() {
    const { overview } = store.state;
    if (!overview) return;
    const where = problemCondition(overview);
    const view = overview.about.cameras.length ? "gallery" : "table";
    listEpisodes(store, where ? { where, sort: "severity desc" } : {}, view);
  }
  const toEpisodes = onceButton({ class: "eb-button", hidden: true }, openEpisodes);
  store.watch(["overview"], ({ overview }) => {
    if (!overview) return;
    setText(sentence, `${summarySentence(overview)} ${framesSentence(overview)}`.trim());
    setText(toEpisodes, problemCondition(overview) ? "Judge them" : "See all episodes");
    toEpisodes.hidden = overview.about.count === 1;
  });
  const header = el("header", {}, sentence, toEpisodes, suggestButton(store));
  return el("section", "eb-verdict", header, standingOut(context), pictures(context));
}

/**
 * What is only unusual is no problem, so it has a quieter line of its own.
 * @param {Context} context
 */
function standingOut({ store }) {
  const text = el("span");
  const seeThem = () =>
    listEpisodes(store, { sort: "needs_look desc" }, store.state.overview?.about.cameras.length ? "gallery" : "table");
  const element = el(
    "p",
    { style: "visibility: hidden" },
    text,
    " ",
    button("eb-link", seeThem, "See what needs a look"),
  );
  store.watch(["overview"], ({ overview }) => {
    // It keeps its place while it has nothing to say, or a review would move the buttons below it.
    element.style.visibility = overview?.standingOut ? "" : "hidden";
    if (!overview) return;
    const { standingOut: count, about } = overview;
    const subject = counted(count, problemCondition(overview) ? `other ${about.unit}` : about.unit);
    const how = about.cameras.length ? "pictures or motion" : "motion";
    setText(text, `${subject} ${count === 1 ? "stands out by its" : "stand out by their"} ${how}.`);
  });
  return element;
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
    if (!overview || !hasChanged(overview.pictured, overview.edition)) return;
    const figures = overview.pictured.map(({ id, step, camera, severity, caption }) => {
      const still = new Thumbnail(hideIfAllFailed);
      still.show(thumbnailUrl(given.urls.dataset, id, { edition: overview.edition, camera, step, at: 100 }));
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
