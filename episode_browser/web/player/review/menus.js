/** The review bar's menus for the outcome and the tags. Their buttons have one size, so Keep and Drop stay in place. */

import { button, el, fill, icon, onceButton } from "../../shared/dom.js";
import { popoverMenu } from "../../shared/menu.js";
import { OUTCOMES } from "../../shared/review-marks.js";
import { changeDetector } from "../../shared/store.js";

/** @import { Context } from "../types.js" */
/** @import { ReviewActions } from "./actions.js" */

/** @type {(context: Context) => keyof typeof OUTCOMES | null} The review's outcome counts before the dataset's own. */
export const outcomeOf = ({ manifest, store }) => store.state.status?.review.outcome ?? storedOutcome(manifest);

/** @param {Context["manifest"]} manifest */
const storedOutcome = ({ success }) => (success === null ? null : success ? "success" : "failure");

/**
 * @param {Context} context
 * @param {ReviewActions} actions
 */
export function outcomeMenu(context, actions) {
  const attributes = { class: "eb-icon-button", "aria-label": "Outcome" };
  const { element, opener, menu, close } = popoverMenu("Outcomes", attributes, icon("outcome"));
  /** @type {(outcome: string | null, text: string, key?: string) => HTMLButtonElement} */
  const entry = (outcome, text, key) => {
    const choose = () => {
      close();
      actions.judge(outcome);
    };
    return onceButton("eb-review-entry", choose, text, key && el("kbd", {}, key));
  };
  const stored = storedOutcome(context.manifest);
  const isJudged = () => Boolean(context.store.state.status?.review.outcome);
  const entries = () => [
    entry("success", OUTCOMES.success, "Y"),
    entry("failure", OUTCOMES.failure, "F"),
    isJudged() && entry(null, stored ? `As the dataset says: ${stored}` : "No outcome"),
  ];
  menu.addEventListener("toggle", () => fill(menu, menu.hidden ? [] : entries()));
  context.store.watch(["status"], ({ status }) => {
    opener.classList.toggle("eb-is-set", isJudged());
    opener.title = status?.cannotReview ?? "Mark this episode as a success (Y) or a failure (F)";
    opener.disabled = Boolean(status?.cannotReview);
  });
  return element;
}

/**
 * @param {Context} context
 * @param {ReviewActions} actions
 */
export function tagMenu({ store }, actions) {
  const list = el("div");
  const attributes = { class: "eb-icon-button", "aria-label": "Tags" };
  const { element, opener, menu, close } = popoverMenu("Tags in use", attributes, icon("tag"));
  const addNew = () => {
    close();
    actions.addTag();
  };
  menu.append(list, button("eb-review-entry", addNew, "New tag…", el("kbd", {}, "G")));
  const ownTags = () => store.state.status?.review.tags ?? [];
  /** @type {Map<string, HTMLInputElement>} While the menu is open, an entry keeps its place. */
  const boxes = new Map();

  /** @param {string[]} tags */
  function listAlso(tags) {
    for (const tag of tags.filter((each) => !boxes.has(each))) {
      const box = el("input", { type: "checkbox" });
      box.addEventListener("change", async () => (await actions.tag(tag, box.checked)) || tick());
      boxes.set(tag, box);
      list.append(el("label", "eb-review-entry", box, tag));
    }
  }
  function tick() {
    listAlso(ownTags());
    for (const [tag, box] of boxes) box.checked = ownTags().includes(tag);
  }
  menu.addEventListener("toggle", async () => {
    if (menu.hidden) return;
    boxes.clear();
    fill(list, []);
    tick();
    listAlso(await actions.usedTags());
  });
  const hasChanged = changeDetector();
  store.watch(["status"], ({ status }) => {
    opener.classList.toggle("eb-is-set", ownTags().length > 0);
    opener.title = status?.cannotReview ?? "Tag this episode (G)";
    opener.disabled = Boolean(status?.cannotReview);
    if (hasChanged(ownTags())) tick();
  });
  return element;
}
