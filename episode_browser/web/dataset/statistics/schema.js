/** The dataset's meanings, tasks, parts and fields. */

import { button, el, fill, table } from "../../shared/dom.js";
import { changeDetector } from "../../shared/store.js";
import { listEpisodes } from "../controls.js";
import { meaningsPart } from "../meanings.js";
import { partialMark } from "../scan-bar.js";

/** @param {import("../types.js").Context} context */
export function schemaSection(context) {
  const { given, store, feed } = context;
  const [element, meanings] = [el("div", "eb-about"), meaningsPart(context)];
  const hasChanged = changeDetector();
  store.watch(["overview"], ({ overview }) => {
    if (!overview || !hasChanged(overview.about)) return;
    const { format, fps, subsets, splits, cameras, tasks, taskCount, tasksArePartial, schema } = overview.about;
    const { source, revision } = given.address;
    const lists = Object.entries({ subsets, splits, cameras }).map(([name, items]) => [name, items.join(", ")]);
    const facts = [
      ["location", given.folder ? `${feed.withoutFolder(source)}, on this machine` : source],
      ["commit", revision],
      ["format", format],
      ["rate", fps ? `${fps} fps` : "not stored"],
      ...lists,
    ].filter(([, value]) => value);
    const rows = tasks.map(([task, count]) => [
      button({ title: "List its episodes" }, () => listEpisodes(store, { exact_task: task }), task),
      count.toLocaleString("en"),
    ]);
    const title =
      tasks.length < taskCount ? `The ${tasks.length} most common of ${taskCount.toLocaleString("en")} tasks` : "Tasks";
    const fields = table(["Field", "Kind", "As declared", "Names and description"], schema);
    fields.classList.add("eb-schema");
    fill(element, [
      meanings,
      el("section", {}, el("h3", {}, "Dataset"), table([], facts)),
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
