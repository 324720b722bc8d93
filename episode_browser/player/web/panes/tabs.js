/** The lower half of the page: plots, statistics and what is known about the episode. */

import { button, el, icon } from "../dom.js";
import { plotsPane } from "../plots/pane.js";
import { stepFields } from "../step-fields.js";
import { metadataPane, schemaPane, warningsPane } from "./about.js";
import { signalPicker } from "./signal-picker.js";
import { statisticsPane } from "./statistics-pane.js";

/**
 * @typedef {import("../types.js").Context} Context
 * @typedef {{element: HTMLElement, tools?: HTMLElement}} Pane
 */

/** @param {Context} context */
export function tabs(context) {
  const { manifest, store } = context;
  const warnings = manifest.warnings.episode.length + manifest.warnings.dataset.length;
  const hasSignals = manifest.groups.length > 0;
  const hasStepData = manifest.length > 0 && manifest.fields.some(({ places }) => places.includes("data"));
  /** @type {{name: string, caption: string, offered: boolean, build: (context: Context) => Pane}[]} */
  const all = [
    { name: "plots", caption: "Plots", offered: hasSignals, build: plotsPane },
    { name: "statistics", caption: "Statistics", offered: hasSignals, build: statisticsPane },
    { name: "step", caption: "Texts and extras", offered: hasStepData, build: () => stepFields(context, "data") },
    { name: "metadata", caption: "Metadata", offered: true, build: metadataPane },
    { name: "schema", caption: "Schema", offered: true, build: schemaPane },
    { name: "warnings", caption: "Warnings", offered: true, build: warningsPane },
  ];
  const offered = all.filter((tab) => tab.offered);
  const buttons = offered.map(({ name, caption }) => {
    const badge = name === "warnings" && warnings > 0 && el("span", "eb-badge", String(warnings));
    return button({ role: "tab", value: name }, () => store.set({ tab: name }), caption, badge);
  });
  const tools = el("div", "eb-tools");
  if (hasSignals) {
    const file = { href: `${manifest.urls.episode}/signals.csv`, download: `episode-${manifest.id}-signals.csv` };
    const link = { class: "eb-button", title: "Download every signal of this episode", "aria-label": "Download CSV" };
    tools.append(signalPicker(context), el("a", { ...link, ...file }, icon("save"), "CSV"));
  }
  const body = el("div", "eb-panes");

  /** @type {Map<string, Pane>} */
  const built = new Map();
  store.watch(["tab"], ({ tab }) => {
    const { name, caption, build } = offered.find((other) => other.name === tab) ?? offered[0];
    if (!built.has(name)) {
      const pane = build(context);
      const element = body.appendChild(
        el("div", { class: "eb-pane", role: "tabpanel", "aria-label": caption }, pane.element),
      );
      built.set(name, { ...pane, element });
      if (pane.tools) tools.prepend(pane.tools);
    }
    for (const [other, pane] of built) {
      pane.element.hidden = other !== name;
      if (pane.tools) pane.tools.hidden = other !== name;
    }
    for (const tabButton of buttons) tabButton.ariaSelected = String(tabButton.value === name);
  });
  return el("div", "eb-lower", el("div", "eb-tab-bar", el("div", { role: "tablist" }, ...buttons), tools), body);
}
