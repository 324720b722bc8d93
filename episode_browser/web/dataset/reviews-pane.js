/** The reviews, what they leave to train on, and the ways to export them. */

import { nameButton } from "../shared/author.js";
import { button, choice, el, fill, icon, onceButton, table } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { download } from "../shared/request.js";
import { verdictMark } from "../shared/review-marks.js";
import { changeDetector } from "../shared/store.js";
import { undo } from "./changes.js";
import { reviewDetails } from "./episode-table.js";
import { commandSection } from "./commands.js";
import { exportButton } from "./export/dialog.js";
import { importButton } from "./import-dialog.js";
import { unsettledSections } from "./unsettled.js";

/** @import { Context, Listing } from "./types.js" */
/** @import { KeepList, Totals } from "../shared/review-types.js" */

/** @param {Context} context */
export function reviewsPane(context) {
  const { store, feed } = context;
  const [unsettled, totals, commands] = [el("div", "eb-stack"), el("div"), el("div", "eb-stack")];
  const [counts, list] = [el("h3"), el("div")];
  const scope = choice("Train on", { all: "All but the dropped", kept: "Only the kept" }, (only) =>
    store.set({ only }),
  );
  store.watch(["only"], ({ only }) => scope.show(only));
  store.watch(["overview"], ({ overview }) => {
    const { keep = 0, drop = 0, none = 0, failure } = overview?.reviews ?? { failure: "none yet" };
    const numbers = Object.entries({ kept: keep, dropped: drop, "with no verdict": none });
    fill(counts, [!failure && numbers.map(([label, count]) => `${count.toLocaleString("en")} ${label}`).join(" · ")]);
  });
  /** @type {KeepList | undefined} */
  let latest;
  let hasChanged = changeDetector();
  function showUnsettled() {
    const mayChange = store.state.overview?.reviews.mayChange;
    if (latest && hasChanged(latest.unsettled, latest.warning, latest.shown, mayChange))
      fill(unsettled, unsettledSections(context, latest));
  }
  store.watch(["overview"], showUnsettled);
  feed.follow(
    ({ tab, only }) => tab === "reviews" && `keep-list?only=${only}`,
    ["tab", "only"],
    (/** @type {KeepList} */ answer) => {
      latest = answer;
      showUnsettled();
      fill(totals, [totalsTable(answer)]);
      fill(commands, commandSections(context, answer));
    },
    (message) => {
      for (const stale of [commands, unsettled]) fill(stale, []);
      [latest, hasChanged] = [undefined, changeDetector()];
      fill(totals, [el("p", { class: "eb-caution", role: "alert" }, message)]);
    },
  );
  feed.follow(
    ({ tab }) => tab === "reviews" && "episodes?review=any",
    ["tab"],
    (listing) => fill(list, reviewList(context, listing)),
    () => fill(list, []),
  );
  const result = el(
    "section",
    "eb-stack",
    el("div", "eb-tools", el("h3", {}, "Train on"), scope.element),
    totals,
    el("div", {}, exportButton(context)),
    commands,
  );
  const reviews = el("section", "eb-stack", counts, fileTools(context), list);
  return el("div", "eb-reviews-pane", unsettled, el("div", "eb-halves", result, reviews));
}

/** @param {Context} context */
function fileTools(context) {
  const { given, store, notices, closed } = context;
  /** @param {string} kind */
  const saveButton = (kind) => {
    const url = () => `${given.urls.dataset}/reviews.${kind}?only=${store.state.only}`;
    const save = () => download(url(), `${given.fileStem}-reviews.${kind}`, notices);
    return button("eb-button", save, icon("save"), `Export ${kind.toUpperCase()}`);
  };
  const [undoButton, name] = [onceButton("eb-button", () => undo(context), icon("undo"), "Undo"), el("span")];
  const changing = el("span", "eb-tools", importButton(context), undoButton, name);
  store.watch(["overview"], ({ overview }) => {
    changing.hidden = !overview?.reviews.mayChange;
    if (overview?.reviews.signing && !name.firstChild) name.append(nameButton(overview.reviews.signing, closed));
  });
  return el("div", "eb-tools", saveButton("json"), saveButton("csv"), changing);
}

/** @param {KeepList} list */
function totalsTable({ before, after }) {
  const minutes = (/** @type {number} */ seconds) =>
    (seconds / 60).toLocaleString("en", { minimumFractionDigits: 1, maximumFractionDigits: 1 });
  /** @type {(title: string, totals: Totals) => string[]} */
  const row = (title, { episodes, steps, seconds }) => [
    title,
    episodes.toLocaleString("en"),
    steps?.toLocaleString("en") ?? "not scanned",
    seconds === null ? "unknown" : minutes(seconds),
  ];
  const totals = table(["", "Episodes", "Steps", "Minutes"], [row("As recorded", before), row("After review", after)]);
  totals.classList.add("eb-totals");
  return totals;
}

/** @type {(context: Context, listing: Listing) => (HTMLElement | false)[]} */
function reviewList({ store, link }, { rows, matching }) {
  if (!rows.length) {
    const isReadOnly = store.state.overview && !store.state.overview.reviews.mayChange;
    const hint = isReadOnly
      ? "Reviewing is switched off on this server."
      : "In the gallery and in the player, K keeps an episode and D drops it.";
    return [el("p", "eb-muted", `There are no reviews yet. ${hint}`)];
  }
  const lines = rows.map((row) => [
    link.anchor(link.toEpisode(row.id), { "aria-label": `Episode ${row.id}` }, String(row.id)),
    verdictMark(row),
    reviewDetails(row),
    el("span", { class: "eb-muted", title: row.review.time }, row.review.author),
  ]);
  const reviews = table(["Episode", "Verdict", "Edits and notes", "Last changed by"], lines);
  reviews.classList.add("eb-review-list");
  const showAll = () => store.set({ filter: { review: "any" }, page: 1, tab: "episodes", view: "table" });
  return [reviews, matching > rows.length && button("eb-chip", showAll, `List all ${matching.toLocaleString("en")}`)];
}

/** @type {(context: Context, list: KeepList) => (HTMLElement | false)[]} */
function commandSections(context, { commands, edited }) {
  const caution = `These commands only choose episodes. They ignore the trims, tasks and segments of ${counted(edited, "episode")}, which an export applies.`;
  const sections = commands.map((command) => commandSection(context, command, context.given.folder));
  const heading = el("p", edited ? "eb-caution" : "eb-muted", `Or use the source as it is. ${edited ? caution : ""}`);
  return [commands.length > 0 && heading, ...sections];
}
