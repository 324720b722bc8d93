/**
 * The line in which a note, a label, a tag or a task is typed. It belongs to the tab, not to one episode's player, and only
 * Enter or Esc closes it: otherwise the rest of the typing would be taken for shortcuts.
 */

import { button, el, fill, iconButton, setText } from "../../shared/dom.js";
import { Reviewing } from "../../shared/reviewing.js";
import { SessionValue, randomId } from "../../shared/session.js";

/**
 * @typedef {object} Draft
 * @property {"note" | "segment" | "tag" | "task"} kind
 * @property {string} caption
 * @property {string} text
 * @property {import("../../shared/reviewing.js").Place} place
 * @property {import("../../shared/reviewing.js").Listed} target
 * @property {Record<string, unknown>} fields The rest of the note or segment; for a task, the `stored` one.
 * @property {string[]} [offered] Texts to choose from.
 */

const KINDS = {
  note: { label: "Note", longest: 10000 },
  segment: { label: "Label", longest: 200 },
  tag: { label: "Tag", longest: 100 },
  task: { label: "Task", longest: 2000 },
};
const MAX_OFFERED = 10;

const draft = new SessionValue("draft", /** @type {Draft | null} */ (null));
const field = el("input", { type: "text", autocomplete: "off" });
const [caption, offers] = [el("span", "eb-muted"), el("div", "eb-offers")];
const tools = [button("eb-button eb-primary", save, "Save"), iconButton("close", "Cancel", close, "Esc")];
const element = el("div", { class: "eb-editor", hidden: true }, el("div", {}, caption, field, ...tools), offers);
/** @type {string[]} */
let matching = [];

export const isEditing = () => draft.value !== null;

/** @param {Element} parent */
export function placeEditor(parent) {
  parent.append(element);
  if (!draft.value) return;
  if (element.hidden) show(draft.value);
  field.focus();
}

/**
 * A draft that is still open is saved first.
 * @param {Draft} given
 */
export function openEditor(given) {
  save();
  draft.value = given;
  show(given);
  field.focus();
  if (given.kind !== "note") field.select();
}

/**
 * Gives the texts to choose from, once they have come. By then another kind of draft may be open.
 * @type {(kind: Draft["kind"], offered: string[]) => void}
 */
export function offerInEditor(kind, offered) {
  if (draft.value?.kind !== kind) return;
  draft.value = { ...draft.value, offered };
  offer(field.value);
}

/**
 * After a refusal, a changed note or segment comes back as a new one, which overwrites nobody's.
 * @param {Draft} refused
 * @param {Draft["target"]} onScreen
 */
export function reopenEditor(refused, onScreen) {
  const target =
    refused.target.episodes[0] === onScreen.episodes[0] ? onScreen : { ...refused.target, since: undefined };
  openEditor({ ...refused, target, fields: { ...refused.fields, id: randomId(), before: null } });
}

/**
 * Handles a key that was pressed before the editor had opened, or while it had lost the focus.
 * @param {string} key
 */
export function typeIntoEditor(key) {
  field.focus();
  const [start, end] = [field.selectionStart ?? 0, field.selectionEnd ?? 0];
  if (key === "Backspace") field.setRangeText("", start === end ? Math.max(start - 1, 0) : start, end, "end");
  else if ([...key].length === 1) field.setRangeText(key, start, end, "end");
  else return void command(key);
  onInput();
}

/** @param {Draft} shown */
function show({ kind, caption: text, text: typed }) {
  setText(caption, text);
  Object.assign(field, { value: typed, ariaLabel: KINDS[kind].label, maxLength: KINDS[kind].longest });
  field.placeholder = kind === "task" ? "Leave empty to restore the dataset's task" : "Enter saves, Esc cancels";
  element.hidden = false;
  offer("");
}

/** @param {string} typed */
function offer(typed) {
  const all = draft.value?.offered ?? [];
  matching = all.filter((text) => text.toLowerCase().includes(typed.toLowerCase())).slice(0, MAX_OFFERED);
  /** @param {string} text */
  const choose = (text) => {
    field.value = text;
    save();
  };
  const chips = matching.map((text) => button("eb-chip", () => choose(text), text));
  fill(offers, chips.length ? [...chips, el("span", "eb-muted", "↓ selects the next one")] : []);
}

function onInput() {
  if (draft.value) draft.value = { ...draft.value, text: field.value };
  offer(field.value);
}

/**
 * @param {string} key
 * @returns {boolean} Whether the key was a command.
 */
function command(key) {
  if (key === "Enter") save();
  else if (key === "Escape") close();
  else if (matching.length && (key === "ArrowDown" || key === "ArrowUp")) {
    const at = matching.indexOf(field.value);
    field.value = matching.at(key === "ArrowDown" ? (at + 1) % matching.length : Math.max(at, 0) - 1) ?? "";
  } else return false;
  return true;
}

function save() {
  if (!draft.value) return;
  const saved = { ...draft.value, text: field.value.trim() };
  const { kind, text, fields, place, target } = saved;
  close();
  if (!text && kind !== "task" && !fields.before) return;
  const edits = {
    note: { ...fields, text },
    segment: { ...fields, label: text },
    tag: text,
    task: text === fields.stored ? null : text,
  };
  const what = text ? `${kind} “${text}” of` : `removing the ${kind} of`;
  new Reviewing(place).edit(target, { [kind]: edits[kind] }, `${what} episode ${target.episodes[0]}`, saved);
}

function close() {
  draft.value = null;
  field.blur();
  element.hidden = true;
}

field.addEventListener("input", onInput);
field.addEventListener("keydown", (event) => !event.isComposing && command(event.key) && event.preventDefault());
