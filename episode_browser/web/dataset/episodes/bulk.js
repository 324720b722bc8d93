/** The buttons that review many episodes or moments at once: those selected, or else all that the filter lists. */

import { MOST_COMPARED } from "../../compare/link.js";
import { el, fill, icon, onceButton, setText } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { popoverMenu } from "../../shared/menu.js";
import { lastChangeIn } from "../../shared/reviewing.js";
import { changeDetector } from "../../shared/store.js";
import { changeInBulk, openDialog } from "../changes.js";
import { trimDialog } from "../trim-dialog.js";
import { confirming } from "../confirm.js";
import { cutDialog, segmentDialog, tagDialog, taskDialog } from "./bulk-dialogs.js";
import { exampleIn, exampleName } from "./like.js";
import { listedBy } from "./order.js";

/** @import { Context } from "../types.js" */
/** @import { Chosen, Listing } from "./types.js" */

const NO_SELECTION = "Nothing is selected any more, so this applies to every episode that is listed.";
const WHOLE_EPISODES = "This changes whole episodes, and not only these moments of them.";

/**
 * No likeness divides true matches from false ones, so a change to a whole list of them says what it covers.
 * @type {(listing: Listing, state: import("../types.js").State) => string}
 */
function scopeOfMatches({ total, areMoments, leastLikeness }, state) {
  const example = exampleIn(state);
  if (!example || leastLikeness === null) return "";
  const rows = counted(total, `listed ${areMoments ? "moment" : "episode"}`);
  return `It covers the ${rows} most like ${exampleName(example)}, down to a likeness of ${leastLikeness.toFixed(2)}, and not the example itself. The weakest may not be alike at all: select the true matches to change only those.`;
}

/**
 * @param {Context} context
 * @param {import("./picking.js").Picking} picking
 * @param {() => Listing | undefined} current It returns the listing, unless the filter has changed since it was fetched.
 */
export function bulkButtons(context, picking, current) {
  const { store, link } = context;
  /** @returns {Chosen | undefined} */
  function chosen() {
    const [listing, { selected }] = [current(), store.state];
    if (!listing?.total || (listing.isSearching && !selected.length)) return undefined;
    const { selection, matching, total, edition, rows } = listing;
    const listed = picking.targetOf(selected);
    if (!listed) return undefined;
    const since = rows.length === total ? lastChangeIn(rows) : undefined;
    const target = selected.length ? listed : { selection, filter: listedBy(store.state), since };
    const tasks = new Set(
      rows.filter(({ id }) => !selected.length || listed.episodes.includes(id)).map(({ task }) => task),
    );
    const stretches = selected.length ? selected.map(({ id, span }) => [id, ...(span ?? [])]) : true;
    const moments = { target: { ...target, stretches }, count: selected.length || total };
    return {
      target,
      count: listed.episodes.length || matching,
      edition,
      task: tasks.size === 1 ? [...tasks][0] : null,
      moments,
      scope: selected.length ? "" : scopeOfMatches(listing, store.state),
    };
  }
  const more = popoverMenu("More changes", "eb-button", "More", icon("down"));
  /** @type {(caption: string, act: (chosen: Chosen) => void) => HTMLButtonElement} */
  function action(caption, act) {
    const onClick = () => {
      const now = chosen();
      more.close();
      if (now) act(now);
    };
    return onceButton("eb-button", onClick, caption);
  }
  /** @type {(caption: string, make: (context: Context, chosen: Chosen) => HTMLDialogElement) => HTMLButtonElement} */
  const asking = (caption, make) => action(caption, (now) => openDialog(context, make(context, now)));
  // A change ends the selection, so a slow second click on its button would reach every listed episode.
  let lastWasSelection = false;
  store.watch(["filter"], () => (lastWasSelection = false));
  /** @type {(caption: string, edit: object, verb: string, done: string) => HTMLButtonElement} */
  const setting = (caption, edit, verb, done) =>
    action(caption, ({ target, count, scope }) => {
      const [label, isSelection] = [`${verb} ${counted(count, "episode")}`, store.state.selected.length > 0];
      const apply = () => {
        lastWasSelection = isSelection;
        changeInBulk(context, target, edit, { label, done });
      };
      const doubt = scope
        ? `${areMoments ? WHOLE_EPISODES : ""} ${scope}`
        : lastWasSelection && !isSelection && NO_SELECTION;
      if (doubt) openDialog(context, confirming("Change all listed episodes?", doubt.trim(), `Yes, ${label}`, apply));
      else apply();
    });
  const [keep, drop] = [
    setting("", { verdict: "keep" }, "keep", "Kept"),
    setting("", { verdict: "drop" }, "drop", "Dropped"),
  ];
  const [trim, tag] = [asking("Trim…", trimDialog), asking("Tag…", tagDialog)];
  const forMoments = [asking("Make segments…", segmentDialog), asking("Cut out…", cutDialog)];
  const rare = [
    setting("Mark as success", { outcome: "success" }, "mark as success", "Marked as success:"),
    setting("Mark as failure", { outcome: "failure" }, "mark as failure", "Marked as failure:"),
    setting("Clear outcomes", { outcome: null }, "clear the outcomes of", "Cleared the outcome of"),
    setting("Clear verdicts", { verdict: null }, "clear the verdicts of", "Cleared the verdict of"),
    asking("Set task…", taskDialog),
  ];
  const selectedIds = () => [...new Set(store.state.selected.map(({ id }) => id))];
  const compare = onceButton("eb-button", () => link.follow(link.toComparison(selectedIds())), "Compare");
  const changes = el("span", "eb-tools");
  const hasChanged = changeDetector();
  let areMoments = false;
  function update() {
    const [{ overview, selected }, now] = [store.state, chosen()];
    areMoments = current()?.areMoments ?? areMoments;
    if (hasChanged(areMoments)) {
      fill(changes, [...(areMoments ? forMoments : [keep, drop, trim]), tag, more.element]);
      fill(more.menu, areMoments ? [keep, drop, trim, ...rare] : rare);
    }
    const all = now?.scope ? `all ${now.count}` : "these";
    const whom = areMoments ? "their episodes" : selected.length ? `${selected.length} selected` : all;
    setText(keep, `Keep ${whom}`);
    setText(drop, `Drop ${whom}`);
    changes.hidden = !overview?.reviews.mayChange;
    for (const each of [keep, drop, trim, tag, more.opener, ...forMoments]) each.disabled = !now;
    const count = selectedIds().length;
    Object.assign(compare, { hidden: count < 2, disabled: count > MOST_COMPARED });
    compare.title = compare.disabled ? `Select 2 to ${MOST_COMPARED} episodes to compare them` : "";
  }
  store.watch(["overview", "selected", "filter"], update);
  return { element: el("span", "eb-tools eb-bulk", changes, compare), update };
}
