/** Success rates by dataset or by a column, each with its interval, and what can be said of their differences. */

import { readable } from "../../shared/address.js";
import { el, fill, fold, iconButton, table } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { post } from "../../shared/request.js";
import { changeDetector } from "../../shared/store.js";
import { joined } from "../episodes/completion.js";
import { fieldForm, keepUpdated, noteLine, problemLine, warningLine } from "./parts.js";

/** @import { Context } from "../types.js" */
/** @import { Group, Rates, Trials } from "./types.js" */

const BY_DATASET = "-";
const LETTERS = [..."bcdefgh"];
const OUTCOMES = [
  { heading: "Successes", condition: "outcome = 'success'" },
  { heading: "Failures", condition: "outcome = 'failure'" },
  { heading: "No outcome", condition: "outcome is null" },
];
const HOW_TO_JUDGE =
  "An episode is a trial once it has an outcome: from its review, from a column of yours named success, or from the dataset.";

/** @param {Context} context */
export function ratesSection(context) {
  const { given, store, link } = context;
  const per = el("select", { "aria-label": "Success rates by" });
  per.addEventListener("change", () => store.set({ per: per.value }));
  const among = fieldForm(
    { label: "Count only", placeholder: "Count only, such as: task like '%cube%'", action: "Apply" },
    (text) => store.set({ among: text }),
  );
  const title = "Mark each rollout as a success or a failure, in random order and with the policy's name hidden";
  const judge = link.anchor("", { class: "eb-button", title }, "Judge blind");
  const heading = el("h2", {}, "Success rates");
  const header = el("header", {}, heading, el("label", "eb-tools", "by", per), among.element, judge);
  const [body, datasets] = [el("div", "eb-lines", noteLine("Counting the outcomes…")), otherDatasets(context)];
  const pairs = fold("");
  store.watch(["among"], (state) => (among.field.value = state.among));
  store.watch(["among", "others", "progress"], (state) => {
    const query = new URLSearchParams({ ...given.address, ...state.others });
    if (state.among) query.set("where", state.among);
    judge.href = link.fromRoot(`judge?${readable(query)}`);
    judge.hidden = !state.progress?.maySteer;
  });
  store.watch(["per", "among", "others"], () => (body.ariaBusy = "true"));

  const [hasChanged, haveColumnsChanged] = [changeDetector(), changeDetector()];
  /** @param {Trials} trials */
  function show(trials) {
    const { rates, problem, columns } = trials;
    if (haveColumnsChanged(columns, trials.per)) offer(per, trials);
    per.value = trials.per;
    if (hasChanged(trials, store.state.among, store.state.per, store.state.others)) {
      fill(body, rates ? described(context, trials, rates, pairs) : [problemLine(problem ?? "")]);
      datasets.show(trials);
    }
    body.ariaBusy = "false";
    return trials.isRunning ? "soon" : trials.others.length ? "later" : undefined;
  }
  const ask = () =>
    post(`${given.urls.dataset}/rates`, { per: store.state.per, among: store.state.among, ...store.state.others });
  keepUpdated(context, ["per", "among", "others"], ask, show, (message) => {
    hasChanged(message);
    fill(body, [problemLine(message)]);
  });
  return el("section", { "aria-label": "Success rates" }, header, body, sampleOffer(context), datasets.element);
}

/** @type {(select: HTMLSelectElement, trials: Trials) => void} */
function offer(select, { columns, per }) {
  const option = (/** @type {string} */ value, text = value) => el("option", { value }, text);
  const families = [...new Set(["Yours", "Metadata", ...columns.map(({ family }) => family)])].map((label) => {
    const options = columns.filter(({ family }) => family === label).map(({ name }) => option(name));
    return options.length > 0 && el("optgroup", { label }, ...options);
  });
  const isOffered = per === BY_DATASET || columns.some(({ name }) => name === per);
  fill(select, [option(BY_DATASET, "dataset"), !isOffered && option(per), ...families]);
}

/**
 * @param {Context} context
 * @param {Trials} trials
 * @param {Rates} rates
 * @param {HTMLDetailsElement} pairs It is kept from one answer to the next, so that it stays open.
 */
function described(context, trials, rates, pairs) {
  const hasTrials = rates.groups.some((group) => group.trials);
  const part = rates.pairs.length < rates.pairCount ? `${rates.pairs.length} of the` : "All";
  const summary = el("summary", {}, `${part} ${counted(rates.pairCount, "pair")}`);
  fill(pairs, [summary, el("div", "eb-lines", ...rates.pairs.map((text) => el("p", {}, text)))]);
  const isAwaited = !hasTrials && trials.isRunning;
  return [
    rates.groups.length > 0 && plot(context, trials, rates.groups),
    ...rates.warnings.map(warningLine),
    ...(isAwaited ? ["Looking for outcomes…"] : rates.sentences).map((text, at) => el("p", at ? {} : "eb-lead", text)),
    rates.pairCount > 1 && pairs,
    !hasTrials && noteLine(HOW_TO_JUDGE),
    rates.assumption && noteLine(rates.assumption),
    ...rates.notes.map(noteLine),
  ];
}

/** @type {(context: Context, trials: Trials, groups: Group[]) => HTMLElement} */
function plot(context, trials, groups) {
  const rows = groups.map((group) => {
    const [rate, low, high] = group.figures;
    const figures = group.trials ? el("span", {}, el("b", {}, rate), el("span", "eb-muted", `${low} to ${high}`)) : "–";
    const name = el("span", { title: group.name }, group.name);
    return [name, intervalBar(group), figures, ...OUTCOMES.map((_, kind) => countCell(context, trials, group, kind))];
  });
  const first = trials.per === BY_DATASET ? "Dataset" : trials.per;
  const element = table([first, "", "Rate, 95% interval", ...OUTCOMES.map(({ heading }) => heading)], rows);
  element.classList.add("eb-rates");
  const ticks = ["0%", "50%", "100%"].map((text) => el("span", {}, text));
  element.querySelector("th:nth-child(2)")?.append(el("div", "eb-rate-axis", ...ticks));
  return element;
}

/** @param {Group} group */
function intervalBar({ rate, interval: [low, high], figures }) {
  if (rate === null) return el("div", "eb-interval");
  const label = `${figures[0]}, likely between ${figures[1]} and ${figures[2]}`;
  const element = el("div", { class: "eb-interval", role: "img", "aria-label": label }, el("i"), el("b"));
  for (const [name, share] of Object.entries({ low, high, rate }))
    element.style.setProperty(`--${name}`, `${100 * share}%`);
  return element;
}

/**
 * A list shows one dataset, so a count that several share is written as a sum, with a link for each.
 * @type {(context: Context, trials: Trials, group: Group, kind: number) => HTMLElement}
 */
function countCell({ store, link }, { datasets }, group, kind) {
  const { heading, condition } = OUTCOMES[kind];
  const where = joined(store.state.among, [group.condition, condition].filter(Boolean).join(" and "));
  const links = group.outcomes.flatMap((counts, place) => {
    if (!counts[kind]) return [];
    const { name, address } = datasets[place];
    const href = place
      ? link.fromRoot(`dataset?${readable(new URLSearchParams({ ...address, where, view: store.state.view }))}`)
      : link.toThisPage({ filter: { where }, tab: "episodes", from: 0 });
    const title = `${heading} of ${group.name}${group.condition && datasets.length > 1 ? ` in ${name}` : ""}`;
    return [" + ", link.anchor(href, { title }, counts[kind].toLocaleString("en"))];
  });
  return links.length ? el("span", {}, ...links.slice(1)) : el("span", "eb-muted", "0");
}

/**
 * Lists the link's further datasets, with a field to add one.
 * @param {Context} context
 */
function otherDatasets({ store, link }) {
  const freeLetter = () => LETTERS.find((letter) => !store.state.others[`${letter}.source`]);
  const without = (/** @type {string} */ letter) =>
    Object.fromEntries(Object.entries(store.state.others).filter(([name]) => !name.startsWith(`${letter}.`)));
  /** @param {string} source */
  function add(source) {
    const letter = freeLetter();
    if (!source || !letter) return;
    form.field.value = "";
    store.set({ others: { ...without(letter), [`${letter}.source`]: source } });
  }
  const placeholder = "Compare with another dataset: a folder, org/name or address";
  const form = fieldForm({ label: "Another dataset", placeholder, action: "Add dataset" }, add);
  const full = noteLine(`A link holds up to ${LETTERS.length + 1} datasets. The evaluate command takes more.`);
  store.watch(["others"], () => ([form.element.hidden, full.hidden] = [!freeLetter(), Boolean(freeLetter())]));
  const list = el("div", "eb-lines");
  /** @param {Trials} trials */
  function show({ datasets, others }) {
    let named = store.state.others;
    const lines = others.map(({ letter, place, problem }) => {
      const source = named[`${letter}.source`];
      const { name, address } = place === null ? { name: source, address: null } : datasets[place];
      const remove = iconButton("close", `Remove ${name}`, () => store.set({ others: without(letter) }));
      if (!address) return el("div", "eb-source", remove, problemLine(problem ?? ""));
      // The link takes the whole address, which depends on no working directory and no moving branch.
      for (const [key, value] of Object.entries(address)) named = { ...named, [`${letter}.${key}`]: value };
      const href = link.fromRoot(`dataset?${readable(new URLSearchParams(address))}`);
      return el(
        "div",
        "eb-source",
        remove,
        el("span", "eb-muted", "With"),
        link.anchor(href, { title: address.source }, name),
      );
    });
    fill(list, lines);
    store.set({ others: named });
  }
  return { element: el("div", "eb-lines", list, form.element, full), show };
}

/** @param {Context} context */
function sampleOffer({ given, link }) {
  if (!given.samples) return null;
  const query = readable(new URLSearchParams({ source: given.samples.rollouts, tab: "evaluate" }));
  const open = link.anchor(link.fromRoot(`dataset?${query}`), {}, "Open the sample's rollouts");
  return el("p", "eb-muted", "These are demonstrations. ", open, " to compare a policy's checkpoints.");
}
