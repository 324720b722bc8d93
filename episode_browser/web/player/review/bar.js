/** The verdict, the outcome, the tags, Note and Undo, and the warnings about the review of the episode on screen. */

import { el, icon, iconButton, onceButton } from "../../shared/dom.js";
import { changeDetector } from "../../shared/store.js";
import { outcomeMenu, tagMenu } from "./menus.js";

/** @import { Context } from "../types.js" */
/** @import { ReviewActions } from "./actions.js" */

/**
 * @param {Context} context
 * @param {ReviewActions} actions
 */
export function reviewBar(context, actions) {
  const { store } = context;
  const current = () => store.state.status?.review.verdict;
  /** @type {(verdict: string, caption: string, key: string) => HTMLButtonElement} */
  const verdictButton = (verdict, caption, key) => {
    const hint = `${caption} this episode (${key})`;
    const attributes = { class: `eb-button eb-${verdict}`, value: verdict, "data-hint": hint };
    return onceButton(attributes, () => actions.decide(current() === verdict ? null : verdict), caption);
  };
  const verdicts = [verdictButton("keep", "Keep", "K"), verdictButton("drop", "Drop", "D")];
  const note = iconButton("note", "Write a note", () => actions.addNote(), "N");
  const undoAttributes = { class: "eb-icon-button", "aria-label": "Undo", title: "Undo (U)" };
  const undo = onceButton(undoAttributes, () => actions.undo(), icon("undo"));
  store.watch(["status"], ({ status }) => {
    for (const each of verdicts) {
      each.ariaPressed = String(current() === each.value);
      each.title = status?.cannotReview ?? each.dataset.hint ?? "";
    }
    for (const each of [...verdicts, note, undo]) each.disabled = Boolean(status?.cannotReview);
  });
  warnOfChanges(context, actions);
  return el("div", "eb-review", ...verdicts, outcomeMenu(context, actions), tagMenu(context, actions), note, undo);
}

/**
 * @param {Context} context
 * @param {ReviewActions} actions
 */
function warnOfChanges({ manifest, store, notices }, actions) {
  const hasChanged = changeDetector();
  /** @type {string[]} */
  let topics = [];
  store.watch(["status"], ({ status }) => {
    if (!status || !hasChanged(status.isReplaced, status.unsettled)) return;
    topics.forEach((topic) => notices.withdraw(topic));
    topics = ["replaced", ...status.unsettled.map(({ recording }) => `unsettled ${recording}`)];
    if (status.isReplaced) {
      const text = `The dataset changed while you were looking. Episode ${manifest.id} may now be another recording than the one that you opened.`;
      notices.post({ text, isLasting: true }, "replaced");
    }
    for (const { recording, episode, summary, reason } of status.unsettled) {
      const text = `An earlier review of episode ${episode} (${summary}) is not applied. ${reason}`;
      const action = { label: "It is this episode", run: () => actions.settle(recording, true) };
      notices.post({ text, action: status.cannotReview ? undefined : action }, `unsettled ${recording}`);
    }
  });
}
