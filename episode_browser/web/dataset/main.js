/** Builds the Dataset page. */

import { copyLinkButton } from "../shared/copy-link.js";
import { button, el, isDark, onceButton, setText } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { Notices } from "../shared/notices.js";
import { showOutbox } from "../shared/outbox.js";
import { placeOf, Reviewing } from "../shared/reviewing.js";
import { changeDetector, Store } from "../shared/store.js";
import { episodesPane } from "./episodes-pane.js";
import { evaluatePane } from "./evaluate/pane.js";
import { exportPane } from "./export/pane.js";
import { Feed } from "./feed.js";
import { firstView, Link } from "./link.js";
import { overviewPane } from "./overview/pane.js";
import { scanBar } from "./scan-bar.js";
import { statisticsPane } from "./statistics/pane.js";
import { suggestionsPane } from "./suggestions/pane.js";
import { shownTab } from "./tabs.js";

/** @import { Context, Given, State } from "./types.js" */

/** @type {Record<string, [string, (context: Context) => HTMLElement]>} */
const PANES = {
  overview: ["Overview", overviewPane],
  episodes: ["Episodes", episodesPane],
  statistics: ["Statistics", statisticsPane],
  export: ["Export", exportPane],
  evaluate: ["Evaluate", evaluatePane],
  suggestions: ["Suggested reviews", suggestionsPane],
};
/** A section that has a pane of its own is no tab. */
const TABS = Object.keys(PANES).filter((tab) => shownTab({ tab }) === tab);

/**
 * @param {Given} given
 * @param {HTMLElement} parent
 * @param {import("../shared/address.js").Router} router
 */
export function datasetPage(given, parent, router) {
  const [closing, root] = [new AbortController(), parent.appendChild(el("div", "eb eb-dataset"))];
  const closed = closing.signal;
  const notices = new Notices(closed);
  /** @type {State} */
  const state = { ...firstView(given), progress: null, version: "", overview: null, selected: [], dark: isDark(root) };
  const store = new Store(state);
  const [link, feed] = [new Link(given, store, closed, router), new Feed(given, store, notices, closed)];
  const reviewing = new Reviewing(placeOf(given.urls.dataset, given.address));
  /** @type {Context} */
  const context = { given, store, notices, link, feed, reviewing, closed };
  store.watch(["dark"], ({ dark }) => root.classList.toggle("eb-dark", dark));
  const copy = copyLinkButton(() => link.toThisPage(), given, notices);
  copy.classList.remove("eb-primary");
  const name = el("h1", { title: given.name }, given.name);
  const header = el("header", "eb-header", name, totals(context), copy, exportButton(context));
  root.append(header, notices.element, tabs(context));
  showOutbox(notices, closed);
  warnOfUnsettled(context);
  const close = () => {
    closing.abort();
    root.remove();
  };
  return { context, root, close };
}

/** @param {Context} context */
function warnOfUnsettled({ store, notices }) {
  const hasChanged = changeDetector();
  store.watch(["overview", "tab"], ({ overview, tab }) => {
    const text = (shownTab({ tab }) !== "export" && (overview?.reviews.warning ?? overview?.reviews.failure)) || "";
    if (!hasChanged(text)) return;
    const action = { label: "Go to Export", run: () => store.set({ tab: "export" }) };
    if (text) notices.post({ text, action, isLasting: true }, "unsettled");
    else notices.withdraw("unsettled");
  });
}

/** @param {Context} context */
function totals({ store }) {
  const element = el("p", "eb-task eb-muted");
  store.watch(["overview"], ({ overview }) => {
    if (!overview) return;
    const { count, unit, steps, duration, cameras, taskCount, tasksArePartial, success } = overview.about;
    const parts = [
      counted(count, unit),
      steps && counted(steps, "step"),
      duration,
      cameras.length ? counted(cameras.length, "camera") : "no camera",
      taskCount && `${tasksArePartial ? "at least " : ""}${counted(taskCount, "task")}`,
      success && `${success.yes.toLocaleString("en")} of ${success.of.toLocaleString("en")} succeeded`,
    ];
    // A line may break between the parts, but not between a number and its noun.
    const unbroken = parts.flatMap((part) => (part ? part.replaceAll(" ", "\u00a0") : []));
    setText(element, unbroken.join(" · "));
  });
  return element;
}

/**
 * Returns the page's main button. On the Export tab it gives way to the one that writes the export.
 * @param {Context} context
 */
function exportButton({ store }) {
  const element = onceButton("eb-button eb-primary", () => store.set({ tab: "export" }));
  store.watch(["overview", "only", "tab"], (state) => {
    const { keep = 0, none = 0 } = state.overview?.reviews ?? {};
    const count = state.only === "kept" ? keep : keep + none;
    setText(element, count ? `Export ${counted(count, state.overview?.about.unit ?? "episode")}` : "Export…");
    element.hidden = shownTab(state) === "export";
  });
  return element;
}

/** @param {Context} context */
function tabs(context) {
  const { store } = context;
  const buttons = TABS.map((tab) => button({ role: "tab", value: tab }, () => store.set({ tab }), PANES[tab][0]));
  const body = el("div", "eb-panes");
  /** @type {Map<string, HTMLElement>} */
  const built = new Map();
  store.watch(["tab"], (state) => {
    const tab = Object.hasOwn(PANES, state.tab) ? state.tab : shownTab(state);
    if (!Object.hasOwn(PANES, tab)) return store.set({ tab: "overview" });
    if (!built.has(tab)) {
      built.set(tab, body.appendChild(el("div", { class: "eb-pane", role: "tabpanel", "aria-label": PANES[tab][0] })));
      built.get(tab)?.append(PANES[tab][1](context));
    }
    for (const [name, pane] of built) pane.hidden = name !== tab;
    for (const each of buttons) each.ariaSelected = String(each.value === shownTab(state));
  });
  const bar = el("div", "eb-tab-bar", el("div", { role: "tablist" }, ...buttons), scanBar(context));
  return el("div", "eb-lower", bar, body);
}
