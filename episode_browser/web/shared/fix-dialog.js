/** Shows what a finding's fix would do to each episode, and applies it to those that the user chooses. */

import { cautionLines, changeFrames, effectLines, isHarmless, showTickOfAll } from "./change-row.js";
import { stepsIn } from "./cut-bar.js";
import { button, dialog, el, fill, onceButton, setText } from "./dom.js";
import { counted } from "./format.js";
import { messageOf, post } from "./request.js";
import { queryOf } from "./reviewing.js";
import { thumbnailUrl } from "./thumbnail.js";

/** @import { FixPreview, FixRow } from "./review-types.js" */
/** @import { Finding, Fix } from "./types.js" */
/** @typedef {{dataset: string, target: import("./reviewing.js").Target, finding: Finding, fix: Fix}} Asked */

const ROWS_AT_ONCE = 100;
/** @type {Record<string, string>} */
const VERBS = { drop: "Drop", "trim-start": "Trim", "trim-end": "Trim" };

/** @type {(asked: Asked, apply: (edit: object) => void) => HTMLDialogElement} */
export function fixDialog(asked, apply) {
  const { dataset, finding, fix } = asked;
  const verb = VERBS[fix.kind] ?? "Set the task of";
  const [outcome, list] = [el("p", { role: "status" }, "Reading the episodes…"), el("ul", "eb-scrolling")];
  const everyBox = el("input", { type: "checkbox" });
  const every = el("label", { hidden: true }, everyBox, "All");
  const confirm = /** @type {HTMLButtonElement} */ (
    onceButton({ class: "eb-button eb-primary eb-confirm", disabled: true }, submit, verb)
  );
  const cancel = onceButton("eb-button", () => element.close(), "Cancel");
  const element = dialog(
    `${fix.action} for “${finding.title}”`,
    outcome,
    list,
    el("footer", {}, every, cancel, confirm),
  );
  element.classList.add("eb-widest", "eb-steady", "eb-fix-dialog");
  /** @type {Set<FixRow>} */
  const chosen = new Set();
  /** @type {Map<FixRow, HTMLInputElement>} */
  const boxes = new Map();
  /** @type {FixPreview | undefined} */
  let preview;

  function submit() {
    const except = preview?.rows.filter((row) => !chosen.has(row)).map(({ id }) => id);
    apply({ fix: { check: finding.check, kind: fix.kind, stamp: preview?.stamp, except } });
    element.close();
  }

  /** @type {(rows: FixRow[], isChosen: boolean) => void} */
  function choose(rows, isChosen) {
    for (const row of rows) {
      if (isChosen && row.isPossible) chosen.add(row);
      else chosen.delete(row);
    }
    for (const [row, box] of boxes) box.checked = chosen.has(row);
    const all = preview?.rows ?? [];
    showTickOfAll(everyBox, all, chosen);
    const isRisky = [...chosen].some((row) => !isHarmless(row));
    setText(confirm, `${verb} ${counted(chosen.size, "episode")}${isRisky ? " anyway" : ""}`);
    confirm.disabled = !chosen.size;
    setText(outcome, outcomeText(all, chosen));
  }

  /** @type {(preview: FixPreview, start: number) => void} */
  function listFrom(shown, start) {
    const { rows, edition, hasCameras } = shown;
    for (const row of rows.slice(start, start + ROWS_AT_ONCE)) {
      const box = el("input", { type: "checkbox", checked: chosen.has(row), disabled: !row.isPossible });
      box.addEventListener("change", () => choose([row], box.checked));
      boxes.set(row, box);
      /** @param {number} step */
      const pictureAt = (step) => thumbnailUrl(dataset, row.id, { edition, step, camera: row.camera });
      list.append(fixRow(row, rows.length > 1 && box, hasCameras && pictureAt));
    }
    const next = start + ROWS_AT_ONCE;
    if (next >= rows.length) return;
    function showMore() {
      more.remove();
      listFrom(shown, next);
    }
    const more = el("li", {}, button("eb-chip", showMore, `${(rows.length - next).toLocaleString("en")} more`));
    list.append(more);
  }

  /** @param {FixPreview} answer */
  function show(answer) {
    preview = answer;
    const { rows } = answer;
    rows.sort((one, other) => Number(isHarmless(one)) - Number(isHarmless(other)));
    const harmless = rows.filter(isHarmless);
    fill(every, [everyBox, harmless.length < rows.length ? "All without a caution" : "All"]);
    every.hidden = harmless.length < 2;
    everyBox.addEventListener("change", () => choose(everyBox.checked ? harmless : rows, everyBox.checked));
    choose(rows.length > 1 ? harmless : rows, true);
    listFrom(answer, 0);
  }

  const closed = new AbortController();
  element.addEventListener("close", () => closed.abort());
  readPreview(asked, closed.signal, (text) => setText(outcome, text)).then(show, (error) => {
    outcome.classList.add("eb-caution");
    setText(outcome, messageOf(error));
  });
  return element;
}

/**
 * @param {FixRow} row
 * @param {HTMLElement | false} box It chooses the episode.
 * @param {((step: number) => string) | false} pictureAt It gives the address of a frame.
 */
function fixRow(row, box, pictureAt) {
  const about = el(
    "div",
    {},
    el("label", {}, box, el("b", {}, `Episode ${row.id}`)),
    ...cautionLines(row),
    ...(row.task ? [el("p", {}, `Its task becomes “${row.task}”.`)] : effectLines(row)),
    el("p", "eb-muted", row.message),
  );
  return el("li", "eb-fix-row", about, pictureAt && changeFrames(row, pictureAt));
}

/** @type {(asked: Asked, closed: AbortSignal, report: (text: string) => void) => Promise<FixPreview>} */
async function readPreview({ dataset, target, finding: { check }, fix: { kind } }, closed, report) {
  /** @type {(start: number) => Promise<FixPreview>} */
  const from = (start) => post(`${dataset}/preview-fix?${queryOf(target)}`, { ...target, fix: { check, kind }, start });
  const preview = await from(0);
  const { rows, count, stamp } = preview;
  while (rows.length < count) {
    closed.throwIfAborted();
    report(`Reading the episodes: ${rows.length.toLocaleString("en")} of ${count.toLocaleString("en")}…`);
    const next = await from(rows.length);
    if (next.stamp !== stamp) throw new Error("The findings or reviews have changed meanwhile. Try again.");
    rows.push(...next.rows);
  }
  return preview;
}

/** @type {(rows: FixRow[], chosen: Set<FixRow>) => string} */
function outcomeText(rows, chosen) {
  const steps = [...chosen].reduce((sum, row) => sum + stepsIn(row.removed), 0);
  const held = rows.filter((row) => !isHarmless(row) && !chosen.has(row)).length;
  const episodes = counted(chosen.size, "episode");
  const effect = steps ? `This removes ${counted(steps, "step")} of ${episodes}.` : `This changes ${episodes}.`;
  const left = `${counted(held, "episode")} with a caution ${held === 1 ? "is" : "are"} left alone unless ticked.`;
  return [chosen.size ? effect : "No episode is chosen.", held && rows.length > 1 && left].filter(Boolean).join(" ");
}
