/** What the Dataset page opens with: one sentence on the state of the data, and pictures of it. */

import { button, el, fill, icon, setText } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { severityIcon } from "../shared/severity.js";
import { changeDetector } from "../shared/store.js";
import { Thumbnail, thumbnailUrl } from "../shared/thumbnail.js";
import { exportButton } from "./export/dialog.js";
import { meaningsLine } from "./meanings.js";

/** @import { Context } from "./types.js" */
/** @import { Overview } from "./overview/types.js" */

/** @param {import("./overview/types.js").Group[]} groups */
export const datasetWide = (groups) =>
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
    failures && `${is(failures)} recorded as failed`,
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
  if (withoutFrames === scanned) return "No frames have been scanned.";
  return `The frames of ${counted(withoutFrames, unit)} have not been scanned.`;
}

/** @param {Context} context */
export function summary(context) {
  const { given, store, link } = context;
  const [sentence, pictures] = [el("h2", { role: "status" }), el("div", "eb-pictured")];
  const showGallery = () => store.set({ tab: "episodes", view: "gallery", filter: {}, page: 1 });
  const toGallery = button("eb-button", showGallery, "Review them in the gallery");
  const hasChanged = changeDetector();
  store.watch(["overview"], ({ overview }) => {
    toGallery.hidden = !overview?.about.cameras.length;
    if (!overview) return;
    setText(sentence, `${summarySentence(overview)} ${framesSentence(overview)}`.trim());
    const { pictured, edition } = overview;
    if (!hasChanged(pictured, edition)) return;
    const figures = pictured.map(({ id, step, severity, caption }) => {
      const still = new Thumbnail();
      still.show(thumbnailUrl(given.urls.dataset, id, { edition, step, at: 100 }));
      const label = el("span", caption ? "" : "eb-muted", caption || "last frame");
      const text = el("p", {}, el("b", {}, String(id)), severity && severityIcon(severity), label);
      const attributes = { "aria-label": `Picture of episode ${id}`, title: caption };
      return link.anchor(link.toEpisode(id, { step }), attributes, still.element, text);
    });
    fill(pictures, figures);
  });
  return el(
    "section",
    "eb-verdict",
    el("header", {}, sentence, toGallery),
    pictures,
    trainerLine(context),
    meaningsLine(context),
  );
}

/**
 * Says whether LeRobot will load the source, and offers an export if not.
 * @param {Context} context
 */
function trainerLine(context) {
  const text = el("p");
  const remedy = exportButton(context, "Export a copy that LeRobot can load…");
  const element = el("div", { class: "eb-trainer", hidden: true }, text, remedy);
  context.store.watch(["overview"], ({ overview }) => {
    const trainer = overview?.trainer;
    [element.hidden, remedy.hidden] = [!trainer, trainer?.loads !== false];
    if (!trainer) return;
    const mark = trainer.loads ? icon("check") : severityIcon(trainer.loads === false ? "warning" : "note");
    fill(text, [mark, " ", el("b", {}, trainer.sentence), " ", el("span", "eb-muted", trainer.reasons.join(" "))]);
  });
  return element;
}
