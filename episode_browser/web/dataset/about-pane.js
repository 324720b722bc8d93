/** The dataset's tasks, parts and fields. */

import { button, el, fill, table } from "../shared/dom.js";
import { partialMark } from "./scan-bar.js";

/** @param {import("./types.js").Context} context */
export function aboutPane({ given, store, feed }) {
  const element = el("div", "eb-about");
  let shown = "";
  store.watch(["overview"], ({ overview }) => {
    if (!overview || shown === (shown = JSON.stringify(overview.about))) return;
    const { format, fps, subsets, splits, cameras, tasks, taskCount, tasksArePartial, schema } = overview.about;
    const { source, revision } = given.address;
    const lists = Object.entries({ subsets, splits, cameras }).map(([name, items]) => [name, items.join(", ")]);
    const facts = [
      ["location", given.folder ? `${feed.withoutFolder(source)}, on this machine` : source],
      ["commit", revision],
      ["format", format],
      ["rate", fps ? `${fps} fps` : "not stored"],
      ...lists,
    ];
    const rows = tasks.map(([task, count]) => [
      button(
        { title: "List its episodes" },
        () => store.set({ filter: { exact_task: task }, page: 1, tab: "episodes" }),
        task,
      ),
      count.toLocaleString("en"),
    ]);
    const title =
      tasks.length < taskCount ? `The ${tasks.length} commonest of ${taskCount.toLocaleString("en")} tasks` : "Tasks";
    const fields = table(["Field", "Kind", "As declared", "Names and description"], schema);
    fields.classList.add("eb-schema");
    fill(element, [
      el(
        "section",
        {},
        el("h3", {}, "Dataset"),
        table(
          [],
          facts.filter(([, value]) => value),
        ),
      ),
      rows.length > 0 &&
        el(
          "section",
          {},
          el("h3", {}, title, tasksArePartial && partialMark()),
          table(["First task of the episode", "Episodes"], rows),
        ),
      el("section", {}, el("h3", {}, "Schema"), fields),
    ]);
  });
  return element;
}
