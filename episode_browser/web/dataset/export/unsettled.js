/** The reviews whose recordings were not found for certain after the dataset changed, and the ways to settle them. */

import { el, onceButton } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { reportChange } from "../changes.js";
import { numberField } from "../controls.js";

/** @import { Context } from "../types.js" */
/** @import { KeepList, Unsettled } from "../../shared/review-types.js" */

const LISTED = 100;

/** @type {(context: Context, list: KeepList) => (HTMLElement | false)[]} */
export function unsettledSections(context, { unsettled, unsettledCount, warning, shown }) {
  const mayChange = Boolean(context.store.state.overview?.reviews.mayChange);
  /** @type {Settle} */
  const settle = (caption, choices) => {
    const [verb, done] = choices[0]?.[1] === null ? ["discard", "Discarded"] : ["apply", "Applied"];
    const sent = () => context.reviewing.settle(choices, shown, `${verb} ${counted(choices.length, "earlier review")}`);
    const act = () => reportChange(context, sent(), (changed) => `${done} ${counted(changed, "review")}.`);
    return mayChange && choices.length > 0 && onceButton("eb-button", act, caption);
  };
  const [doubtful, gone] = [false, true].map((wanted) => unsettled.filter(({ isGone }) => isGone === wanted));
  const sameNumber = doubtful.filter(({ episode, candidates }) => candidates.includes(episode));
  const applyAll = settle(
    `Apply ${sameNumber.length} to the same episode numbers`,
    sameNumber.map(({ recording, episode }) => [recording, episode]),
  );
  const discardAll = settle(
    "Discard all",
    gone.map(({ recording }) => [recording, null]),
  );
  /** @param {Unsettled[]} reviews */
  const lines = (reviews) => [
    ...reviews.slice(0, LISTED).map((each) => line(context, each, settle, mayChange)),
    reviews.length > LISTED &&
      el("p", "eb-muted", `There are ${unsettledCount.toLocaleString("en")} in all. Settle these to see more.`),
  ];
  const goneTitle = `${counted(gone.length, "review")} of recordings that are no longer in the dataset`;
  return [
    doubtful.length > 0 &&
      el(
        "section",
        "eb-unsettled",
        el("h3", { class: "eb-caution", role: "alert" }, warning, sameNumber.length > 1 && applyAll),
        ...lines(doubtful),
      ),
    gone.length > 0 && el("details", {}, el("summary", "eb-muted", goneTitle), ...lines(gone), discardAll),
  ];
}

/** @typedef {(caption: string, choices: [number, number | null][]) => HTMLElement | false} Settle */

/** @type {(context: Context, review: Unsettled, settle: Settle, mayChange: boolean) => HTMLElement} */
function line(context, { recording, episode, summary, reason, isGone, candidates }, settle, mayChange) {
  const { link } = context;
  const choices = candidates.map((id) =>
    el(
      "span",
      "eb-tools",
      settle(`It is episode ${id}`, [[recording, id]]),
      link.anchor(link.toEpisode(id), { "aria-label": `Look at episode ${id}` }, "view"),
    ),
  );
  const other = numberField("Another episode", "other", "numeric");
  const button = el("span");
  other.addEventListener("input", () => {
    const typed =
      /^\d{1,15}$/.test(other.value) && settle(`It is episode ${other.value}`, [[recording, Number(other.value)]]);
    button.replaceChildren(typed || "");
  });
  return el(
    "div",
    "eb-unsettled-line",
    el("p", {}, el("b", {}, `Was episode ${episode}: `), summary, " ", !isGone && el("span", "eb-muted", reason)),
    el("div", "eb-tools", ...choices, mayChange && other, button, settle("Discard", [[recording, null]])),
  );
}
