/** The Statistics tab. It shows one section at a time, and a section fetches its numbers only while it is shown. */

import { button, el, fill, setText } from "../../shared/dom.js";
import { changeDetector } from "../../shared/store.js";
import { shownTab } from "../tabs.js";
import { insightsSection } from "./insights.js";
import { pathsSection } from "./paths.js";
import { rangesSection } from "./ranges.js";
import { schemaSection } from "./schema.js";

/** @param {import("../types.js").Context} context */
export function statisticsPane(context) {
  const { store } = context;
  /** @type {boolean | undefined} It is undefined while nothing is known that a path could be drawn from. */
  let hasPath;
  const paths = pathsSection(context, (isFound) => {
    hasPath = isFound;
    show();
  });
  /** @type {Record<string, HTMLElement>} Its keys are the values of a link's `tab`. */
  const sections = {
    statistics: rangesSection(context),
    insights: insightsSection(context),
    about: schemaSection(context),
    paths: paths.element,
  };
  const buttons = Object.keys(sections).map((tab) => button({ value: tab }, () => store.set({ tab })));
  const menu = el("div", { class: "eb-choice", role: "group", "aria-label": "Section" }, ...buttons);
  const absent = el("span", "eb-muted");
  function choosePath() {
    store.set({ tab: "paths" });
    paths.openSettings();
  }
  const choose = button("eb-link", choosePath, "Choose dimensions to draw…");
  const hasChanged = changeDetector();
  function show() {
    const { tab, overview } = store.state;
    if (shownTab(store.state) !== "statistics") return;
    const hasSignals = !overview?.scanned || overview.hasSignals;
    const shown = hasSignals ? tab : "about";
    /** @type {Record<string, string | false | undefined>} */
    const captions = {
      statistics: "Ranges",
      insights: "Insights",
      about: overview?.about.taskCount ? "Tasks and schema" : "Schema",
      paths: (hasPath || shown === "paths") && "Paths",
    };
    if (!hasChanged(shown, captions, hasSignals, hasPath)) return;
    for (const each of buttons) {
      setText(each, captions[each.value] || "");
      [each.hidden, each.ariaPressed] = [!captions[each.value], String(each.value === shown)];
      sections[each.value].hidden = each.value !== shown;
    }
    menu.hidden = !hasSignals;
    if (!hasSignals) fill(absent, ["The scan has found no signals, so there are no statistics."]);
    else fill(absent, hasPath === false && shown !== "paths" ? ["No path in space was found. ", choose] : []);
  }
  store.watch(["tab", "overview"], show);
  const body = el("div", "eb-sections", ...Object.values(sections));
  return el("div", "eb-statistics-pane", el("div", "eb-tools", menu, absent), body);
}
