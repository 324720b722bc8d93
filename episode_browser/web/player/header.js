/** The episode's name, its task at the current step, and the ways to another episode or person. */

import { copyLinkButton } from "./copy-link.js";
import { button, el, fill, icon, iconButton, setText } from "./dom.js";

/**
 * @param {import("./types.js").Context} context
 * @param {import("./address-bar.js").AddressBar} addressBar
 * @param {() => void} showHelp
 * @param {HTMLElement} review
 */
export function header({ manifest, store, notices }, addressBar, showHelp, review) {
  const { id, position, count, tasks, unit, success } = manifest;
  const previous = iconButton("back", "Previous episode", () => addressBar.goToNeighbour(-1), "[");
  const next = iconButton("forward", "Next episode", () => addressBar.goToNeighbour(1), "]");
  const filter = button({ class: "eb-chip eb-selected", "aria-label": "Clear the filter" }, () =>
    addressBar.dropFilter(),
  );
  const terms = Object.entries(manifest.filter).map(([name, value]) => `${name.replace("_", " ")}: ${value}`);
  filter.title = `Previous and next follow this filter (${terms.join(", ")}). Click to clear it.`;
  store.watch(["judged"], ({ judged }) => {
    const { neighbours } = manifest;
    [previous.disabled, next.disabled] = [neighbours[0] === id, neighbours.at(-1) === id];
    filter.hidden = !judged?.selection;
    if (!judged?.selection) return;
    const { rank, count, isPartial } = judged.selection;
    const text = `${rank === null ? "not one" : rank + 1} of ${count.toLocaleString("en")} matching${isPartial ? " so far" : ""}`;
    fill(filter, [text, icon("close")]);
  });
  const total = count.toLocaleString("en");
  const place = id === position ? ` of ${total}` : ` (${position + 1} of ${total})`;
  const task = el("p", "eb-task");
  store.watch(["step"], ({ step }) => {
    const text = tasks.findLast((run) => run.step <= step)?.text;
    setText(task, text || manifest.address.subset || (manifest.error ? "" : "No task text"));
    task.title = text ?? "";
    task.classList.toggle("eb-muted", !text);
  });

  const broken = button({ class: "eb-chip eb-is-error", title: "See them on the Dataset page" }, () =>
    addressBar.goToDataset({ finding: "error" }),
  );
  store.watch(["judged"], ({ judged }) => {
    broken.hidden = !judged?.broken || Boolean(judged.selection);
    fill(broken, [icon("error"), `${judged?.broken.toLocaleString("en")} broken`]);
  });
  return el(
    "header",
    "eb-header",
    el("div", "eb-pager", previous, next),
    el("h1", {}, `${unit[0].toUpperCase()}${unit.slice(1)} ${id}`, el("span", "eb-muted", place)),
    filter,
    broken,
    success !== null &&
      el("span", `eb-outcome eb-${success ? "success" : "failure"}`, success ? "✓ Success" : "✕ Failure"),
    task,
    button(
      { class: "eb-icon-button", "aria-label": "Keyboard shortcuts", title: "Keyboard shortcuts (?)" },
      showHelp,
      "?",
    ),
    review,
    copyLinkButton(() => addressBar.link(), manifest, notices),
  );
}
