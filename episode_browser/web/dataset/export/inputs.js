/** Controls that show the server's recipe, and leave alone what the user is in the middle of. */

import { el, icon, onceButton } from "../../shared/dom.js";

const TYPING_MS = 700;

/**
 * Its text is committed by Enter or by leaving it. Escape takes back what was typed.
 * @param {Parameters<typeof el>[1] & object} attributes
 * @param {(text: string) => void} commit
 * @param {() => void} [onTyping] With this, a pause in the typing commits too.
 */
export function textInput(attributes, commit, onTyping) {
  const element = el("input", { type: "text", spellcheck: "false", autocomplete: "off", ...attributes });
  let [isUncommitted, wasTypedIn, shown, timer] = [false, false, "", 0];
  function send() {
    clearTimeout(timer);
    if (isUncommitted) commit(element.value.trim());
    isUncommitted = false;
  }
  element.addEventListener("input", () => {
    isUncommitted = wasTypedIn = true;
    if (!onTyping) return;
    onTyping();
    clearTimeout(timer);
    timer = window.setTimeout(send, TYPING_MS);
  });
  element.addEventListener("keydown", ({ key }) => {
    if (key === "Escape") element.value = shown;
    if (key === "Enter" || key === "Escape") send();
  });
  element.addEventListener("blur", () => {
    send();
    wasTypedIn = false;
  });
  /** @type {(text: string, placeholder?: string) => void} */
  function show(text, placeholder = "") {
    [shown, element.placeholder] = [text, placeholder];
    if (!wasTypedIn && element.value !== text) element.value = text;
  }
  return { element, show };
}

/** @type {(commit: (isOn: boolean) => void) => HTMLInputElement} */
export function tickBox(commit) {
  const element = el("input", { type: "checkbox" });
  element.addEventListener("change", () => commit(element.checked));
  return element;
}

/** @type {(label: string, options: [string, string][], commit: (value: string) => void) => HTMLSelectElement} */
export function dropDown(label, options, commit) {
  const items = options.map(([value, caption]) => Object.assign(el("option", {}, caption), { value }));
  const element = el("select", { "aria-label": label }, ...items);
  element.addEventListener("change", () => commit(element.value));
  return element;
}

/** @type {(caption: string, names: string[], add: (name: string) => void) => HTMLSelectElement} */
export function adder(caption, names, add) {
  const options = names.map((name) => /** @type {[string, string]} */ ([name, name]));
  return dropDown(caption, [["", `${caption}…`], ...options], (name) => name && add(name));
}

/** @type {(name: string, remove: () => void) => HTMLElement} */
export const removableChip = (name, remove) =>
  onceButton({ class: "eb-chip", "aria-label": `Remove ${name}`, title: "Remove it" }, remove, name, icon("close"));
