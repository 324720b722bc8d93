/** The questions that a change to many episodes or moments asks first. */

import { button, dialog, el, fill, onceButton } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { changeInBulk } from "../changes.js";
import { confirming } from "../confirm.js";

/** @import { Context } from "../types.js" */
/** @typedef {(context: Context, chosen: import("./types.js").Chosen) => HTMLDialogElement} BulkDialog */

/**
 * Asks for one line of text.
 * @param {{title: string, about: string, label: string, longest: number, value?: string | null}} words
 * @param {[string, (text: string) => void]} main The caption and the effect of the main button.
 * @param {[string, (text: string) => void, boolean]} [other] Those of another, and whether it needs the text too.
 */
function textDialog({ title, about, label, longest, value }, [caption, apply], other) {
  const field = el("input", {
    type: "text",
    "aria-label": label,
    placeholder: label,
    maxlength: longest,
    required: true,
    autofocus: true,
    value,
  });
  /** @type {(effect: (text: string) => void, needsText: boolean) => void} */
  function finish(effect, needsText) {
    field.value = field.value.trim();
    if (!modal.open || (needsText && !field.reportValidity())) return;
    effect(field.value);
    modal.close();
  }
  const second = other && onceButton("eb-button", () => finish(other[1], other[2]), other[0]);
  const offers = el("div", "eb-tools");
  const form = el(
    "form",
    "eb-form",
    field,
    offers,
    el("footer", {}, second, el("button", "eb-button eb-primary", caption)),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    finish(apply, true);
  });
  /** @type {HTMLDialogElement} */
  const modal = dialog(title, el("p", "eb-muted", about), form);
  /** @param {string[]} texts */
  const offer = (texts) =>
    fill(
      offers,
      texts.map((text) => button("eb-chip", () => (field.value = text), text)),
    );
  return { modal, offer };
}

/**
 * Offers the words that the column holds already, so that they are spelt alike.
 * @type {(context: Context, name: string, asked: ReturnType<typeof textDialog>) => HTMLDialogElement}
 */
function withUsedWords({ store }, name, { modal, offer }) {
  offer(store.state.names?.used[name] ?? []);
  return modal;
}

/** @type {BulkDialog} */
export function taskDialog(context, { target, count, task, scope }) {
  const whom = counted(count, "episode");
  const words = {
    title: `Set the task of ${whom}`,
    about: `The new text is kept in the reviews. The dataset is not changed. ${scope}`,
    label: "Task",
  };
  const set = (/** @type {string} */ text) =>
    changeInBulk(context, target, { task: text }, { label: `task “${text}” for ${whom}`, done: "Set the task of" });
  const restore = () =>
    changeInBulk(
      context,
      target,
      { task: null },
      { label: `restore the tasks of ${whom}`, done: "Restored the task of" },
    );
  return textDialog(
    { ...words, longest: 2000, value: task },
    ["Set the task", set],
    ["Restore the original task", restore, false],
  ).modal;
}

/** @type {BulkDialog} */
export function tagDialog(context, { target, count, scope }) {
  const whom = counted(count, "episode");
  const words = {
    title: `Tag ${whom}`,
    about: `A tag is a word of your own, by which you can filter and group. ${scope}`,
    label: "Tag",
    longest: 100,
  };
  const add = (/** @type {string} */ tag) =>
    changeInBulk(context, target, { tag }, { label: `tag “${tag}” for ${whom}`, done: "Tagged" });
  const remove = (/** @type {string} */ untag) =>
    changeInBulk(
      context,
      target,
      { untag },
      { label: `remove the tag “${untag}” from ${whom}`, done: "Removed the tag from" },
    );
  return withUsedWords(context, "tags", textDialog(words, ["Add the tag", add], ["Remove the tag", remove, true]));
}

/** @type {BulkDialog} */
export function segmentDialog(context, { count, moments, scope }) {
  const what = counted(moments.count, "moment");
  const about = `Each becomes a labelled segment in the review of its episode, in ${counted(count, "episode")}. ${scope}`;
  const add = (/** @type {string} */ label) =>
    changeInBulk(
      context,
      moments.target,
      { label },
      { label: `segments “${label}” of ${what}`, done: "Added segments to" },
    );
  return withUsedWords(
    context,
    "segments",
    textDialog({ title: `Make segments of ${what}`, about, label: "Label", longest: 200 }, ["Make segments", add]),
  );
}

/** @type {BulkDialog} */
export function cutDialog(context, { count, moments, scope }) {
  const what = counted(moments.count, "moment");
  const text = `An export leaves these steps out of ${counted(count, "episode")}. It joins the two sides of a cut if nothing moved during it, and otherwise makes an episode of each. ${scope}`;
  const cut = () =>
    changeInBulk(context, moments.target, { cut_out: true }, { label: `cut out ${what}`, done: "Made cuts in" });
  return confirming(`Cut out ${what}?`, text, "Cut them out", cut);
}
