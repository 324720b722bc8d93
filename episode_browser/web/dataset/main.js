/** Builds the Dataset page. */

import { copyLinkButton } from "../shared/copy-link.js";
import { button, el, fill, isDark } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { Notices } from "../shared/notices.js";
import { showOutbox } from "../shared/outbox.js";
import { placeOf, Reviewing } from "../shared/reviewing.js";
import { changeDetector, Store } from "../shared/store.js";
import { aboutPane } from "./about-pane.js";
import { episodesPane } from "./episodes-pane.js";
import { Feed } from "./feed.js";
import { insightsPane } from "./insights/pane.js";
import { firstView, Link } from "./link.js";
import { pathsPane } from "./paths-pane.js";
import { overviewPane } from "./overview-pane.js";
import { reviewsPane } from "./reviews-pane.js";
import { scanBar } from "./scan-bar.js";
import { statisticsPane } from "./statistics-pane.js";

/** @import { Context, Given, State } from "./types.js" */

/** @type {Record<string, [string, (context: Context) => HTMLElement]>} */
const PANES = {
  overview: ["Overview", overviewPane],
  episodes: ["Episodes", episodesPane],
  insights: ["Insights", insightsPane],
  paths: ["Paths", pathsPane],
  statistics: ["Statistics", statisticsPane],
  reviews: ["Reviews", reviewsPane],
  about: ["Tasks and schema", aboutPane],
};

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
  const header = el("header", "eb-header", el("h1", { title: given.name }, given.name), totals(context), copy);
  root.append(header, notices.element, scanBar(context), tabs(context));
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
    const text = (tab !== "reviews" && (overview?.reviews.warning ?? overview?.reviews.failure)) || "";
    if (!hasChanged(text)) return;
    const action = { label: "Go to Reviews", run: () => store.set({ tab: "reviews" }) };
    if (text) notices.post({ text, action, isLasting: true }, "unsettled");
    else notices.withdraw("unsettled");
  });
}

/** @param {Context} context */
function totals({ store }) {
  const element = el("p", "eb-task eb-muted");
  store.watch(["overview"], ({ overview }) => {
    if (!overview) return;
    const { count, unit, steps, duration, cameras, taskCount, tasksArePartial } = overview.about;
    const tasks = taskCount && `${tasksArePartial ? "at least " : ""}${counted(taskCount, "task")}`;
    const length = steps && counted(steps, "step");
    const parts = [counted(count, unit), length, duration, counted(cameras.length, "camera"), tasks];
    fill(element, [parts.filter(Boolean).join(" · ")]);
  });
  return element;
}

/** @param {Context} context */
function tabs(context) {
  const { store } = context;
  const buttons = Object.entries(PANES).map(([tab, [caption]]) =>
    button({ role: "tab", value: tab }, () => store.set({ tab }), caption),
  );
  const body = el("div", "eb-panes");
  /** @type {Map<string, HTMLElement>} */
  const built = new Map();
  store.watch(["tab"], ({ tab }) => {
    if (!Object.hasOwn(PANES, tab)) return store.set({ tab: "overview" });
    if (!built.has(tab)) {
      built.set(tab, body.appendChild(el("div", { class: "eb-pane", role: "tabpanel", "aria-label": PANES[tab][0] })));
      built.get(tab)?.append(PANES[tab][1](context));
    }
    for (const [name, pane] of built) pane.hidden = name !== tab;
    for (const each of buttons) each.ariaSelected = String(each.value === tab);
  });
  return el("div", "eb-lower", el("div", "eb-tab-bar", el("div", { role: "tablist" }, ...buttons)), body);
}
