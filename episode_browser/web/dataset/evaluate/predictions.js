/** The policies whose predictions are attached: their errors, their worst moments, and a field to add another. */

import { el, fill, fold, icon, onceButton } from "../../shared/dom.js";
import { counted, formatNumber } from "../../shared/format.js";
import { fetchJson, messageOf, post } from "../../shared/request.js";
import { changeDetector } from "../../shared/store.js";
import { errorCharts, policyColour } from "./error-charts.js";
import { fieldForm, keepUpdated, noteLine, problemLine, warningLine } from "./parts.js";

/** @import { Context } from "../types.js" */
/** @import { Policies, Policy } from "./types.js" */

const WORST_MOMENTS = 6;
const REFUSALS = 2;
const ABOUT =
  "Add the actions that a policy predicts for these episodes, to see where it goes wrong: a folder with episode_000003.npy and so on, each steps × horizon × dimensions.";

/** @param {Context} context */
export function predictionsSection(context) {
  const { given, store, notices, closed } = context;
  const [list, remarks, charts] = [el("div", "eb-policies"), el("div", "eb-lines"), errorCharts(context)];
  const caveat = noteLine("A low error does not mean that the robot succeeds. Only rollouts show that.");
  const legend = el("div", "eb-error-legend");
  const header = el("header", {}, el("h2", {}, "Predictions"));
  const section = el("section", { "aria-label": "Predictions" }, header);
  if (!given.address.predictions) {
    section.append(noteLine(ABOUT), adding(context));
    return section;
  }
  section.append(list, remarks, legend, charts.element, caveat, adding(context));
  remarks.append(noteLine("Reading the predictions…"));
  const hasChanged = changeDetector();
  /** @param {Policies | undefined} answer */
  function show(answer) {
    if (!answer) return undefined;
    const { policies, notes, working } = answer;
    if (hasChanged(policies, store.state.dark)) {
      fill(
        list,
        policies.map((policy, place) => described(context, policy, place)),
      );
      charts.show(policies);
      const drawn = policies.flatMap(({ name, figures }) =>
        figures ? el("span", {}, swatch(context, name), name) : [],
      );
      fill(legend, [
        ...drawn,
        drawn.length > 0 && el("span", "eb-muted", el("i", "eb-baseline"), "Repeating the last action"),
      ]);
    }
    fill(remarks, [...notes.map(warningLine), working && noteLine(working)]);
    return working || policies.some(({ figures, problem }) => !figures && !problem) ? "soon" : undefined;
  }
  const ask = () => fetchJson(`${given.urls.dataset}/predictions`, closed, notices);
  keepUpdated(context, ["dark"], ask, show, (message) => fill(remarks, [problemLine(message)]));
  return section;
}

/**
 * The predictions are a part of the dataset's address, so a change of them opens the page anew.
 * @type {(context: Context, predictions: string) => void}
 */
function reopenWith({ given, link }, predictions) {
  const parts = Object.entries({ ...given.address, predictions }).filter(([, value]) => value);
  // A filter or a column of the list may name the error of a policy that is now gone.
  const isFewer = predictions.length < (given.address.predictions ?? "").length;
  link.follow(
    link.toThisPage(isFewer ? { filter: {}, columns: [], colour: "", x: "", y: "" } : {}, Object.fromEntries(parts)),
  );
}

/** @type {(context: Context, name: string) => HTMLElement} */
function swatch(context, name) {
  const element = el("i", "eb-policy-line");
  element.style.color = policyColour(context, name);
  return element;
}

/** @type {(context: Context, policy: Policy, place: number) => HTMLElement} */
function described(context, { name, location, column, problem, figures }, place) {
  const { given, link } = context;
  const others = given.address.predictions.split("|").filter((_, at) => at !== place);
  const attributes = { class: "eb-icon-button", "aria-label": `Remove ${name}`, title: "Remove it from the link" };
  const remove = onceButton(attributes, () => reopenWith(context, others.join("|")), icon("close"));
  const extent = figures && `${counted(figures.episodes, "episode")} · ${counted(figures.horizon, "step")} a chunk`;
  const heading = el("h3", { title: location }, swatch(context, name), name, el("span", "eb-muted", extent), remove);
  const element = el("article", { class: "eb-lines", "aria-label": name }, heading);
  if (!figures) {
    element.append(problem ? problemLine(problem) : noteLine("Comparing it with the actions…"));
    return element;
  }
  const [own, repeating] = [figures.error, figures.repeating.error].map((error) => formatNumber(error, 3));
  const moments = figures.worst.slice(0, WORST_MOMENTS).map(({ episode, step, error }) => {
    const title = `An error of ${formatNumber(error, 3)}`;
    return link.anchor(
      link.toEpisode(episode, { step }),
      { class: "eb-chip", title },
      `Episode ${episode}, step ${step}`,
    );
  });
  const sorted = link.toThisPage({ filter: { sort: `${column} desc` }, tab: "episodes", from: 0 });
  const [refused, more] = [figures.refused.slice(0, REFUSALS), figures.refused.slice(REFUSALS)];
  element.append(
    ...figures.warnings.map(warningLine),
    el("p", {}, "Its mean error is ", el("b", {}, own), `, and that of repeating is ${repeating}. ${figures.sentence}`),
    el(
      "div",
      "eb-moments",
      moments.length > 0 && el("span", "eb-muted", "Worst moments"),
      ...moments,
      link.anchor(sorted, {}, "Episodes by error"),
    ),
    ...refused.map(problemLine),
    ...(more.length ? [fold(`${more.length.toLocaleString("en")} more refused`, ...more.map(noteLine))] : []),
    ...figures.notes.map(noteLine),
  );
  return element;
}

/** @param {Context} context */
function adding(context) {
  const refusal = el("div");
  /** @param {string} location */
  async function add(location) {
    if (!location || form.submit.disabled) return;
    form.submit.disabled = true;
    fill(refusal, []);
    try {
      const { predictions } = await post(`${context.given.urls.dataset}/with-predictions`, { location });
      if (!context.closed.aborted) reopenWith(context, predictions);
    } catch (error) {
      fill(refusal, [problemLine(messageOf(error))]);
    }
    form.submit.disabled = false;
  }
  const placeholder = "A folder of predictions, or NAME=FOLDER";
  const form = fieldForm({ label: "Folder of predictions", placeholder, action: "Add predictions" }, add);
  const { samples, address } = context.given;
  if (samples && !address.predictions)
    form.element.append(onceButton("eb-button", () => add(samples.predictions), "Add the sample's"));
  return el("div", "eb-lines", form.element, refusal);
}
