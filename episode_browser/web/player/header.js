/** The episode's name, its task at the current step, and the buttons to navigate, review and share. */

import { shareButtons } from "./share/menu.js";
import { copyButton } from "../shared/copy-link.js";
import { button, el, fill, icon, iconButton, setText } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { compareMenu } from "./compare-menu.js";
import { likenessMenu } from "./more-like-this.js";
import { outcomeOf } from "./review/menus.js";
import { OUTCOMES } from "../shared/review-marks.js";

const HELP = "Keyboard shortcuts";
const FOLLOW = { class: "eb-button eb-starts-following", title: "While recording: check and show each new episode" };

/**
 * @param {import("./types.js").Context} context
 * @param {import("./types.js").Host} host
 * @param {() => void} showHelp
 * @param {import("./review/actions.js").ReviewActions} actions
 * @param {HTMLElement} review
 */
export function header(context, host, showHelp, actions, review) {
  const { manifest, store, notices } = context;
  const { id, position, count, tasks, unit } = manifest;
  const previous = iconButton("back", "Previous episode", () => host.goToNeighbour(-1), "[");
  const next = iconButton("forward", "Next episode", () => host.goToNeighbour(1), "]");
  const filter = button({ class: "eb-chip eb-selected", "aria-label": "Clear the filter" }, () => host.dropFilter());
  const terms = Object.entries(manifest.filter).map(([name, value]) => `${name.replace("_", " ")}: ${value}`);
  filter.title = `Previous and next follow this filter (${terms.join(", ")}). Click to clear it.`;
  let hasWarned = false;
  store.watch(["status"], ({ status }) => {
    const { neighbours } = manifest;
    [previous.disabled, next.disabled] = [neighbours[0] === id, neighbours.at(-1) === id];
    filter.hidden = !status?.selection;
    if (!status?.selection) return;
    const { rank, count, isPartial, problem } = status.selection;
    if (problem && !hasWarned) notices.post({ text: `The link's filter is not applied. ${problem}` }, "filter");
    hasWarned ||= Boolean(problem);
    const text = `${rank === null ? "not one" : rank + 1} of ${count.toLocaleString("en")} matching${isPartial ? " so far" : ""}`;
    fill(filter, [problem ? "filter not applied" : text, icon("close")]);
  });
  const total = count.toLocaleString("en");
  const place = id === position ? ` of ${total}` : ` (${position + 1} of ${total})`;
  const task = manifest.isReadOnly ? el("p", "eb-task") : button("eb-task", () => actions.editTask());
  const edited = el("span", { class: "eb-chip", hidden: true }, "edited");
  store.watch(["step", "status"], ({ step, status }) => {
    const stored = tasks.findLast((run) => run.step <= step)?.text;
    const text = status?.review.task ?? stored;
    setText(task, text || manifest.address.subset || (manifest.error ? "" : "No task text"));
    task.title = `${text ?? ""}\n${manifest.isReadOnly ? "" : "Click, or press E, to edit the task."}`.trim();
    task.classList.toggle("eb-muted", !text);
    edited.hidden = !status?.review.task;
    edited.title = stored ? `The dataset says: ${stored}` : "The dataset has no task here.";
  });

  const broken = button({ class: "eb-chip eb-is-error eb-broken-count", title: "See them on the Dataset page" }, () =>
    host.goToDataset({ finding: "error" }),
  );
  store.watch(["status"], ({ status }) => {
    broken.hidden = !status?.broken || Boolean(status.selection || manifest.isReadOnly);
    fill(broken, [icon("error"), counted(status?.broken ?? 0, `broken ${unit}`).replace(" ", "\u00a0")]);
  });
  return el(
    "header",
    "eb-header",
    (!manifest.isReadOnly || manifest.neighbours.length > 1) && el("div", "eb-pager", previous, next),
    el("h1", {}, `${unit[0].toUpperCase()}${unit.slice(1)} ${id}`, el("span", "eb-muted", place)),
    filter,
    broken,
    outcomeLabel(context),
    el("div", "eb-task-line", task, edited),
    host.follow && !manifest.address.revision && button(FOLLOW, () => host.follow?.(), "Follow"),
    button({ class: "eb-icon-button", "aria-label": HELP, title: `${HELP} (?)` }, showHelp, "?"),
    manifest.isReadOnly ? el("span", "eb-muted eb-origin", manifest.name) : review,
    !manifest.isReadOnly && manifest.length > 0 && likenessMenu(context, host),
    host.compare && manifest.length > 0 && compareMenu(context, host),
    manifest.isReadOnly
      ? !host.hasNoLinks && copyButton("Copy link", () => host.link(), notices)
      : shareButtons(() => host.link(), [manifest], notices),
  );
}

/** @param {import("./types.js").Context} context */
function outcomeLabel(context) {
  const element = el("span");
  context.store.watch(["status"], ({ status }) => {
    const outcome = outcomeOf(context);
    const title = status?.review.outcome ? "As marked in the review" : "As the dataset says";
    Object.assign(element, { hidden: !outcome, className: `eb-outcome eb-${outcome}`, title });
    if (outcome) setText(element, OUTCOMES[outcome]);
  });
  return element;
}
