/** The buttons that review many episodes at once: those selected, or else all that the filter lists. */

import { MOST_COMPARED } from "../compare/link.js";
import { button, dialog, el, onceButton, setText } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { lastChangeIn } from "../shared/reviewing.js";
import { openDialog, changeInBulk } from "./changes.js";
import { trimDialog } from "./trim-dialog.js";

/** @import { Chosen, Context, Listing } from "./types.js" */

/**
 * @param {Context} context
 * @param {() => Listing | undefined} current It returns the listing, unless the filter has changed since it was fetched.
 */
export function bulkButtons(context, current) {
  const { store, link } = context;
  /** @returns {Chosen | undefined} */
  function chosen() {
    const [listing, { selected, filter }] = [current(), store.state];
    if (!listing) return undefined;
    const { selection, shown, matching, edition, rows } = listing;
    const since = listing.pages === 1 || selected.length ? lastChangeIn(rows) : undefined;
    const target = selected.length ? { episodes: selected, shown, since } : { selection, filter, since };
    const tasks = rows.filter(({ id }) => !selected.length || selected.includes(id)).map(({ task }) => task);
    return { target, count: selected.length || matching, edition, task: new Set(tasks).size === 1 ? tasks[0] : null };
  }
  /** @type {(caption: string, act: (chosen: Chosen) => void) => HTMLButtonElement} */
  function action(caption, act) {
    const onClick = () => {
      const now = chosen();
      if (now) act(now);
    };
    return onceButton("eb-button", onClick, caption);
  }
  // A verdict ends the selection, so a slow second click on its button would reach every listed episode.
  let lastWasSelection = false;
  store.watch(["filter"], () => (lastWasSelection = false));
  /** @type {(verdict: string | null, verb: string, done: string) => (chosen: Chosen) => void} */
  function decide(verdict, verb, done) {
    return ({ target, count }) => {
      const label = `${verb} ${counted(count, "episode")}`;
      const isSelection = store.state.selected.length > 0;
      const apply = () => {
        lastWasSelection = isSelection;
        changeInBulk(context, target, { verdict }, { label, done });
      };
      if (lastWasSelection && !isSelection) openDialog(context, confirmDialog(label, apply));
      else apply();
    };
  }
  const keep = action("", decide("keep", "keep", "Kept"));
  const drop = action("", decide("drop", "drop", "Dropped"));
  const buttons = [
    keep,
    drop,
    action("Clear verdicts", decide(null, "clear the verdicts of", "Cleared the verdict of")),
    action("Trim…", (now) => openDialog(context, trimDialog(context, now))),
    action("Set task…", (now) => openDialog(context, taskDialog(context, now))),
  ];
  const compare = onceButton("eb-button", () => link.follow(link.toComparison(store.state.selected)), "Compare");
  function update() {
    const { overview, selected } = store.state;
    compare.disabled = selected.length < 2 || selected.length > MOST_COMPARED;
    compare.title = compare.disabled ? `Select 2 to ${MOST_COMPARED} episodes to compare them` : "";
    const whom = selected.length ? `${selected.length} selected` : "these";
    setText(keep, `Keep ${whom}`);
    setText(drop, `Drop ${whom}`);
    for (const each of buttons)
      Object.assign(each, { hidden: !overview?.reviews.mayChange, disabled: !chosen()?.count });
  }
  store.watch(["overview", "selected", "filter"], update);
  return { buttons: [...buttons, compare], update };
}

/** @type {(label: string, apply: () => void) => HTMLDialogElement} */
function confirmDialog(label, apply) {
  const confirm = () => {
    apply();
    modal.close();
  };
  const cancel = button({ class: "eb-button", autofocus: true }, () => modal.close(), "Cancel");
  const footer = el("footer", {}, cancel, onceButton("eb-button eb-primary", confirm, `Yes, ${label}`));
  const text = el("p", {}, "Nothing is selected any more, so this applies to every episode that is listed.");
  const modal = dialog("Change all listed episodes?", text, footer);
  return modal;
}

/** @type {(context: Context, chosen: Chosen) => HTMLDialogElement} */
function taskDialog(context, { target, count, task }) {
  const whom = counted(count, "episode");
  const field = el("input", {
    type: "text",
    "aria-label": "Task",
    maxlength: 2000,
    required: true,
    autofocus: true,
    value: task,
  });
  /** @param {string | null} text */
  function apply(text) {
    const label = text ? `task “${text}” for ${whom}` : `restore the tasks of ${whom}`;
    const done = text ? "Set the task of" : "Restored the task of";
    changeInBulk(context, target, { task: text }, { label, done });
    modal.close();
  }
  const buttons = [
    button("eb-button", () => apply(null), "Restore the original task"),
    el("button", "eb-button eb-primary", "Set the task"),
  ];
  const form = el("form", "eb-form", field, el("footer", {}, ...buttons));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (field.value.trim()) apply(field.value.trim());
  });
  const modal = dialog(
    `Set the task of ${whom}`,
    el("p", "eb-muted", "The new text is kept in the reviews. The dataset is not changed."),
    form,
  );
  return modal;
}
