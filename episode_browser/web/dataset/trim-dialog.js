/** Trims the ends of many episodes, after showing the steps that would go and the new first and last frames. */

import { cutBar, spansText } from "../shared/cut-bar.js";
import { button, dialog, el, fill, setText } from "../shared/dom.js";
import { counted, shortList } from "../shared/format.js";
import { post } from "../shared/request.js";
import { queryOf } from "../shared/reviewing.js";
import { Thumbnail, thumbnailUrl } from "../shared/thumbnail.js";
import { changeInBulk } from "./changes.js";
import { numberField, shownCamera } from "./controls.js";

/** @import { Chosen, Context } from "./types.js" */
/** @import { Effect, TrimPreview } from "../shared/review-types.js" */

const TYPING_MS = 200;

/** @type {(context: Context, chosen: Chosen) => HTMLDialogElement} */
export function trimDialog(context, { target, count, edition }) {
  const { given, store } = context;
  const hasRate = Boolean(store.state.overview?.about.fps);
  const [start, end] = [amount("first", hasRate), amount("last", hasRate)];
  const [outcome, list] = [
    el("p", { role: "status" }, "Type an amount to see what it would remove."),
    el("div", "eb-cuts"),
  ];
  const apply = el("button", { class: "eb-button eb-primary", disabled: true }, "Trim");
  const ends = () => ({ start: start.read(), end: end.read() });
  let timer = 0;

  async function preview() {
    const asked = ends();
    /** @type {TrimPreview | Error} */
    const answer = await post(`${given.urls.dataset}/preview-trim?${queryOf(target)}`, {
      ...target,
      ends: asked,
    }).catch((error) => error);
    if (JSON.stringify(asked) !== JSON.stringify(ends())) return;
    outcome.classList.toggle("eb-caution", answer instanceof Error);
    setText(outcome, answer instanceof Error ? answer.message : describe(answer));
    fill(list, answer instanceof Error ? [] : answer.rows.map((row) => trimLine(context, row, edition)));
    apply.disabled = answer instanceof Error || !answer.episodes;
  }
  /** @type {(edit: object, verb: string, done: string) => void} */
  function change(edit, verb, done) {
    changeInBulk(context, target, edit, { label: `${verb} ${counted(count, "episode")}`, done });
    modal.close();
  }
  const removeTrims = () => change({ trim: null }, "remove the trims of", "Removed the trim of");
  const remove = button("eb-button", removeTrims, "Remove their trims");
  const fields = el("div", "eb-tools", "Leave out the first", ...start.fields, "and the last", ...end.fields);
  const footer = el("footer", {}, remove, apply);
  const form = el("form", "eb-form", fields, outcome, list, footer);
  form.addEventListener("input", () => {
    apply.disabled = true;
    clearTimeout(timer);
    timer = window.setTimeout(preview, TYPING_MS);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    change({ trim_ends: ends() }, "trim", "Trimmed");
  });
  const modal = dialog(`Trim ${counted(count, "episode")}`, form);
  modal.classList.add("eb-wide");
  return modal;
}

/** @type {(end: string, hasRate: boolean) => {fields: HTMLElement[], read: () => [number | null, string]}} */
function amount(end, hasRate) {
  const field = numberField(`Leave out the ${end}`, "0", "decimal");
  field.autofocus = end === "first";
  const units = ["steps", ...(hasRate ? ["seconds"] : [])].map((name) => new Option(name, name));
  const unit = el("select", { "aria-label": `Unit of the ${end}` }, ...units);
  const read = () => (/^\s*\d*([.,]\d{0,2})?\s*$/.test(field.value) ? Number(field.value.replace(",", ".")) : null);
  return { fields: [field, unit], read: () => [read(), unit.value] };
}

/** @param {TrimPreview} preview */
function describe({ episodes, steps, tooShort, tooShortCount, rows }) {
  const named = shortList(tooShort, tooShortCount);
  return [
    episodes ? `This removes ${counted(steps, "step")} from ${counted(episodes, "episode")}.` : "This removes nothing.",
    tooShortCount && `It skips ${counted(tooShortCount, "episode")} that would become too short: ${named}.`,
    rows.length < episodes && `The first ${rows.length} are listed.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** @type {(context: Context, row: Effect, edition: string) => HTMLElement} */
function trimLine({ given, store }, row, edition) {
  const { id, kept, removed } = row;
  const hasPictures = Boolean(store.state.overview?.about.cameras.length) && !given.isRemote;
  const [first, last] = [kept[0][0], kept[kept.length - 1][1]].map((step) => {
    if (!hasPictures) return el("span");
    const still = new Thumbnail();
    still.show(thumbnailUrl(given.urls.dataset, id, { edition, step, height: 90, camera: shownCamera(store.state) }));
    return still.element;
  });
  const text = `Removes ${spansText(removed)}, keeps ${spansText(kept)}`;
  return el(
    "div",
    "eb-cut",
    el("b", {}, String(id)),
    first,
    el("div", {}, cutBar(row), el("span", "eb-muted", text)),
    last,
  );
}
