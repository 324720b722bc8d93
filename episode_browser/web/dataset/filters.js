/** The controls that pick episodes. Their values live in the link. */

import { button, el, fill, icon } from "../shared/dom.js";
import { numberField } from "./controls.js";
import { motionFilter } from "./motion-filter.js";

const TYPING_MS = 250;

/** @param {import("./types.js").Context} context */
export function filters({ given, store }) {
  /** @type {(name: string, value: string) => void} */
  const set = (name, value) => {
    const entries = Object.entries({ ...store.state.filter, [name]: value });
    store.set({ filter: Object.fromEntries(entries.filter(([, kept]) => kept)), page: 1 });
  };
  /** @type {(field: HTMLInputElement, apply: () => void) => void} */
  const whenTyped = (field, apply) => {
    let timer = 0;
    field.addEventListener("input", () => {
      clearTimeout(timer);
      timer = window.setTimeout(apply, TYPING_MS);
    });
  };
  const task = el("input", { type: "search", "aria-label": "Search tasks", placeholder: "Search tasks" });
  whenTyped(task, () => set("task", task.value.trim()));
  const bounds = [numberField("Shortest", "min", "numeric"), numberField("Longest", "max", "numeric")];
  const typedLength = () =>
    bounds
      .map(({ value }) => value.replace(/\D/g, "").slice(0, 12))
      .join("-")
      .replace(/^-$/, "");
  for (const field of bounds) whenTyped(field, () => set("length", typedLength()));

  /** @type {(name: string, label: string, options: Record<string, string>) => HTMLSelectElement} */
  const menu = (name, label, options) => {
    const items = Object.entries(options).map(([value, text]) => new Option(text, value));
    const select = el("select", { "aria-label": label }, ...items);
    select.addEventListener("change", () => set(name, select.value));
    store.watch(["filter"], ({ filter }) => {
      const value = filter[name] ?? "";
      const [check, severity] = value.split(":");
      select.querySelector(".eb-passing")?.remove();
      if (severity) select.append(el("option", { value, class: "eb-passing" }, `${options[check]} (${severity}s)`));
      select.value = value;
    });
    return select;
  };
  const kinds = {
    "": "Any findings",
    any: "Broken or doubtful",
    error: "Broken",
    warning: "Doubtful",
    none: "Nothing found",
  };
  const exact = button({ class: "eb-chip eb-selected eb-exact-task" }, () => set("exact_task", ""));
  const clear = button("eb-button", () => store.set({ filter: {}, page: 1 }), "Clear");
  store.watch(["filter"], ({ filter }) => {
    if (document.activeElement !== task) task.value = filter.task ?? "";
    for (const [side, field] of bounds.entries())
      if (document.activeElement !== field) field.value = filter.length?.split("-")[side] ?? "";
    exact.hidden = !filter.exact_task;
    exact.title = `Only this task: ${filter.exact_task}. Click to clear it.`;
    fill(exact, [el("span", {}, `Task: ${filter.exact_task}`), icon("close")]);
    clear.hidden = !Object.keys(filter).length;
  });
  return el(
    "div",
    "eb-tools",
    task,
    exact,
    el("span", "eb-tools eb-muted", "Steps", ...bounds),
    menu("success", "Outcome", { "": "Any outcome", yes: "Success", no: "Failure", unknown: "Outcome unknown" }),
    menu("finding", "Finding", { ...kinds, ...given.checks }),
    menu("review", "Review", {
      "": "Any review",
      keep: "Kept",
      drop: "Dropped",
      none: "No verdict",
      trimmed: "Trimmed",
      noted: "With notes",
      any: "Reviewed in any way",
      changed: "To settle",
    }),
    motionFilter({ given, store }, (value) => set("motion", value)),
    clear,
  );
}
