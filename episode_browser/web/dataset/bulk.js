/** The buttons that review many episodes at once: those selected, or else all that the filter lists. */

import { MOST_COMPARED } from "../compare/link.js";
import { button, dialog, el, onceButton, setText } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { lastChangeIn } from "../shared/reviewing.js";
import { ask, changeInBulk } from "./changes.js";
import { trimDialog } from "./trim-dialog.js";

/** @import { Chosen, Context, Listing } from "./types.js" */

/**
 * @param {Context} context
 * @param {() => Listing | undefined} current The listing, unless the filter has changed since it was fetched.
 */
export function bulkButtons(context, current) {
  const { store } = context;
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
  const action = (caption, act) =>
    onceButton(
      "eb-button",
      () => {
        const now = chosen();
        if (now) act(now);
      },
      caption,
    );
  /** @type {(verdict: string | null, done: string) => (chosen: Chosen) => void} */
  const decide =
    (verdict, done) =>
    ({ target, count }) => {
      const label = `${verdict ?? "clear the verdicts of"} ${counted(count, "episode")}`;
      changeInBulk(context, target, { verdict }, { label, done });
    };
  const [keep, drop] = [action("", decide("keep", "Kept")), action("", decide("drop", "Dropped"))];
  const buttons = [
    keep,
    drop,
    action("Clear verdicts", decide(null, "Cleared the verdict of")),
    action("Trim…", (now) => ask(context, trimDialog(context, now))),
    action("Set task…", (now) => ask(context, taskDialog(context, now))),
  ];
  const compare = onceButton(
    "eb-button",
    () => context.link.follow(context.link.toComparison(store.state.selected)),
    "Compare",
  );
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
    asking.close();
  }
  const buttons = [
    button("eb-button", () => apply(null), "Restore the dataset's own"),
    el("button", "eb-button eb-primary", "Set the task"),
  ];
  const form = el("form", "eb-form", field, el("footer", {}, ...buttons));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (field.value.trim()) apply(field.value.trim());
  });
  const asking = dialog(
    `Set the task of ${whom}`,
    el("p", "eb-muted", "The new text is kept in the reviews. The dataset is not changed."),
    form,
  );
  return asking;
}
