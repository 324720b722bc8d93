/** Hands the reviews on: as files, and as commands for training. */

import { copyButton } from "../shared/copy-link.js";
import { button, choice, el, fill, icon, table } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { download } from "../shared/request.js";

/** @import { Context } from "./types.js" */
/** @typedef {{keep: number, drop: number, changed: [number, string | null, string][], commands: {title: string, text: string, caution: string}[]}} KeepList */

const LONGEST_SHOWN = 600;
const NOTICED_MS = 400;

/**
 * Runs a change, says how it went, and offers to undo it.
 * @param {Context} context
 * @param {() => Promise<string>} change Resolves to what to say.
 */
export async function changeReviews(context, change) {
  const { notices, feed } = context;
  const action = { label: "Undo", run: () => undo(context) };
  const slow = setTimeout(() => notices.post({ text: "Saving…", severity: "info" }, "review"), NOTICED_MS);
  await change()
    .finally(() => clearTimeout(slow))
    .then(
      (text) => notices.post({ text, severity: "info", action: context.reviewing.last ? action : undefined }, "review"),
      (error) => notices.post({ text: error.message, severity: "error" }, "review"),
    );
  feed.refresh();
}

/** @param {Context} context */
function undo(context) {
  return changeReviews(context, async () => {
    const label = await context.reviewing.undo();
    return label ? `Undone: ${label}.` : "Nothing to undo.";
  });
}

/** @param {Context} context */
export function reviewsPane(context) {
  const { given, store, feed, notices } = context;
  let only = "";
  const [counts, result] = [el("p"), el("div", "eb-keep-list")];
  const scope = choice("Train on", { all: "All but the dropped", kept: "Only the kept" }, (value) => {
    only = value === "kept" ? "?only=kept" : "";
    scope.show(value);
    update();
  });
  scope.show("all");
  /** @param {string} kind */
  const exportButton = (kind) => {
    const save = () =>
      download(`${given.urls.dataset}/reviews.${kind}${only}`, `${given.fileStem}-reviews.${kind}`, notices);
    return button("eb-button", save, icon("save"), `Export ${kind.toUpperCase()}`);
  };
  const changing = [...importControls(context), button("eb-button", () => undo(context), icon("undo"), "Undo")];
  store.watch(["overview"], ({ overview }) => {
    if (!overview) return;
    const { keep = 0, drop = 0, none = 0, changed = 0, mayChange, failure } = overview.reviews;
    const numbers = Object.entries({
      kept: keep,
      dropped: drop,
      "not reviewed": none,
      ...(changed && { "changed since their review": changed }),
    });
    const hint = mayChange
      ? "In the player, K keeps an episode and D drops it."
      : "This server was started without --allow-reviews.";
    const summary = numbers.map(([label, count]) => `${count.toLocaleString("en")} ${label}`).join(" · ");
    fill(counts, failure ? [] : [el("b", {}, summary), " ", el("span", "eb-muted", hint)]);
    for (const each of changing.slice(1)) each.hidden = !mayChange;
  });
  const update = feed.follow(
    ({ tab }) => tab === "reviews" && `commands${only}`,
    ["tab"],
    (list) => fill(result, keepList(context, list)),
    (message) => fill(result, [el("p", { class: "eb-caution", role: "alert" }, message)]),
  );
  return el(
    "div",
    "eb-reviews-pane",
    counts,
    el("div", "eb-tools", "Train on", scope.element, exportButton("json"), exportButton("csv"), ...changing),
    result,
  );
}

/** @param {Context} context */
function importControls(context) {
  const field = el("input", { type: "file", accept: ".json,.csv", "aria-label": "File of reviews", hidden: true });
  field.addEventListener("change", async () => {
    const file = field.files?.[0];
    if (!file) return;
    await changeReviews(context, async () => {
      const route = `import?${new URLSearchParams({ name: file.name })}`;
      const { count, left } = await context.reviewing.change(route, file, `import of ${file.name}`);
      const rest = left ? ` Left out: ${left.toLocaleString("en")}, whose episodes are missing or different here.` : "";
      return `Imported ${counted(count, "review")}.${rest}`;
    });
    field.value = "";
  });
  return [field, button("eb-button", () => field.click(), "Import")];
}

/**
 * @param {Context} context
 * @param {KeepList} list
 */
function keepList({ notices, link }, { keep, drop, changed, commands }) {
  const stale = changed.map(([id, verdict, note]) => [
    link.anchor(link.toEpisode(id), {}, `Episode ${id}`),
    verdict,
    note,
  ]);
  return [
    el(
      "p",
      {},
      `The keep list has ${counted(keep, "episode")}, and leaves out ${drop.toLocaleString("en")}. The JSON file holds it as “keep”.`,
    ),
    stale.length > 0 &&
      el(
        "section",
        {},
        el("h3", "eb-caution", "Not applied: these episodes may have changed since they were reviewed"),
        table([], stale),
      ),
    ...commands.map(({ title, text, caution }) =>
      el(
        "section",
        {},
        el(
          "h3",
          {},
          title,
          copyButton("Copy", () => text, notices),
        ),
        el("pre", {}, text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}… (Copy takes all of it)` : text),
        el("p", "eb-muted", caution),
      ),
    ),
  ];
}
