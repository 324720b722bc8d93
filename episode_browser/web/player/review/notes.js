/** The episode's tags, and its notes, each with its step and author. */

import { button, el, fill, iconButton } from "../../shared/dom.js";
import { changeDetector } from "../../shared/store.js";

/**
 * @param {import("../types.js").Context} context
 * @param {import("./actions.js").ReviewActions} actions
 */
export function noteList({ store, clock }, actions) {
  const element = el("ul", { class: "eb-notes", "aria-label": "Notes" });
  const hasChanged = changeDetector();
  store.watch(["status"], ({ status }) => {
    if (!status || !hasChanged(status.review.notes, status.review.tags, status.cannotReview)) return;
    const inOrder = status.review.notes.toSorted((one, other) => (one.step ?? -1) - (other.step ?? -1));
    const items = inOrder.map((note) => {
      const { step, text, author, time } = note;
      const written = new Date(time);
      const title = Number.isNaN(written.getTime()) ? time : written.toLocaleString();
      return el(
        "li",
        {},
        step !== null && button("eb-chip", () => clock.goTo(step), `step ${step}`),
        el("p", {}, el("span", {}, text), " ", el("span", { class: "eb-muted", title }, author && `— ${author}`)),
        !status.cannotReview &&
          actions.mayEdit(note) &&
          iconButton("note", "Edit the note", () => actions.editNote(note)),
        !status.cannotReview && iconButton("close", "Remove the note", () => actions.removeNote(note)),
      );
    });
    const tags = status.review.tags.map((tag) => el("span", "eb-chip", `# ${tag}`));
    fill(element, [tags.length > 0 && el("li", { class: "eb-tag-list", "aria-label": "Its tags" }, ...tags), ...items]);
  });
  return element;
}
