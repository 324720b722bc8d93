/** The one box that filters. It offers names as they are typed, and whole conditions to those who would rather click. */

import { el, fill, iconButton } from "../../shared/dom.js";
import { fetchJson } from "../../shared/request.js";
import { beingTyped, joined, subjectOf, taskSearch } from "./completion.js";
import { askAbout } from "./question.js";

/** @import { Context } from "../types.js" */
/** @typedef {{text: string, hint: string, heading: string, choose: () => void}} Offer */

const MOST_OFFERED = 300;
const STEPS = "At each step: gives moments";

export class FilterBox {
  #input = el("input", {
    type: "text",
    role: "combobox",
    "aria-label": "Filter",
    "aria-autocomplete": "list",
    "aria-controls": "eb-offers",
    placeholder: "Filter episodes or steps: click to choose, or type steps > 100",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
  });
  #list = el("div", {
    id: "eb-offers",
    class: "eb-menu eb-completions",
    role: "listbox",
    "aria-label": "Suggestions",
    hidden: true,
  });
  #clear = iconButton("close", "Clear the filter", () => this.#apply(""));
  element = el("div", "eb-filter-box", this.#input, this.#clear, this.#list);
  /** @type {Offer[]} */
  #offers = [];
  #active = -1;
  #turn = 0;
  /** This is the text before a name was clicked. It comes back if no condition on that name is chosen. */
  #unfinished = { before: "", after: "" };
  /** @type {{key: string, answer: Promise<{conditions: [string, number | string][]} | undefined>} | undefined} */
  #fetched;
  #context;

  /** @param {Context} context */
  constructor(context) {
    this.#context = context;
    const input = this.#input;
    let shown = "";
    context.store.watch(["question"], ({ question }) => {
      if (question.where !== shown) input.value = shown = question.where;
      this.#clear.hidden = !question.where;
    });
    context.store.watch(["names"], () => document.activeElement === input && !this.#offers.length && this.#offer());
    input.addEventListener("input", () => (input.value ? this.#offer() : this.#apply("", true)));
    input.addEventListener("click", () => this.#offer());
    input.addEventListener("keydown", (event) => this.#onKey(event));
    input.addEventListener("blur", () => document.hasFocus() && this.#leave());
    for (const each of [this.#list, this.#clear]) each.addEventListener("mousedown", (event) => event.preventDefault());
  }

  /** @param {boolean} isInvalid */
  mark(isInvalid) {
    this.#input.ariaInvalid = String(isInvalid);
  }

  get #names() {
    return this.#context.store.state.names ?? { columns: [], dimensions: [], used: {} };
  }

  /** @type {(text: string, keepsFocus?: boolean) => void} */
  #apply(text, keepsFocus = false) {
    const { store } = this.#context;
    this.#input.value = text;
    if (text !== store.state.question.where) askAbout(store, { where: text });
    if (keepsFocus) return void this.#offer();
    this.#show([]);
    this.#input.blur(); // The keys then review the episodes.
  }

  #leave() {
    const text = this.#input.value === this.#unfinished.after ? this.#unfinished.before : this.#input.value.trim();
    this.#apply(text === this.#context.store.state.question.where ? text : (taskSearch(text, this.#names) ?? text));
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const [{ key }, count] = [event, this.#offers.length];
    const isCompleting = key === "Tab" && !event.shiftKey && this.#typed.word && !this.#typed.isApplied;
    const chosen = this.#offers[this.#active] ?? (isCompleting ? this.#offers[0] : undefined);
    if (event.isComposing) return;
    if (key === "ArrowDown" || key === "ArrowUp") {
      if (count)
        this.#activate((key === "ArrowDown" ? this.#active + 1 : Math.max(this.#active, 0) + count - 1) % count);
      else this.#offer();
    } else if ((key === "Enter" || key === "Tab") && chosen) chosen.choose();
    else if (key === "Enter") this.#leave();
    else if (key === "Escape") this.#apply(this.#context.store.state.question.where);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  get #typed() {
    const { value, selectionStart } = this.#input;
    const caret = selectionStart ?? value.length;
    const [head, tail] = [value.slice(0, caret), value.slice(caret)];
    const isApplied = head !== "" && !tail && head === this.#context.store.state.question.where;
    return { ...beingTyped(head), head, tail, isApplied };
  }

  async #offer() {
    const { before, clause, word, head, tail, isApplied } = this.#typed;
    const subject = isApplied || tail ? undefined : subjectOf(clause, this.#names);
    const search = tail || isApplied ? undefined : taskSearch(head, this.#names);
    /** @type {Offer[]} */
    const searches = search
      ? [{ text: `Tasks that mention “${head.trim()}”`, hint: "Enter", heading: "", choose: () => this.#apply(search) }]
      : [];
    if (isApplied) return this.#show(this.#nameOffers("", (sql) => joined(head, sql), ""));
    const stem = head.slice(0, head.length - word.length);
    const names = word || !clause ? this.#nameOffers(word, (sql) => stem + sql, tail) : [];
    this.#show([...names, ...searches]);
    if (!subject) return;
    const [turn, conditions] = [this.#turn, await this.#conditionsOn(subject.name)];
    if (turn !== this.#turn) return;
    const typed = clause
      .replace(/^("[^"]*"|[^\s<>=!]+)\s*/, "")
      .replace(/^=\s*'?|^'/, "")
      .trim()
      .toLowerCase();
    const offers = conditions
      .filter(([text]) => text.toLowerCase().includes(typed))
      .map(([text, hint]) => ({
        text,
        hint: hint.toLocaleString("en"),
        heading: "",
        choose: () => this.#apply(before + text),
      }));
    this.#show([...offers, ...names]);
  }

  /** @type {(word: string, withName: (sql: string) => string, tail: string) => Offer[]} */
  #nameOffers(word, withName, tail) {
    const [{ columns, dimensions }, wanted] = [this.#names, word.replaceAll('"', "").toLowerCase()];
    const all = [...columns, ...dimensions.map((each) => ({ ...each, family: STEPS }))];
    const begins = (/** @type {{name: string}} */ { name }) => Number(name.toLowerCase().startsWith(wanted));
    return all
      .filter(({ name, family, about }) =>
        (family === STEPS ? `${name} ${about}` : name).toLowerCase().includes(wanted),
      )
      .sort((one, other) => begins(other) - begins(one))
      .map(({ name, sql, family, about }) => ({
        text: name,
        hint: wanted && family === STEPS ? `${about} at each step`.trim() : about,
        heading: wanted ? "" : family,
        choose: () => this.#insert(withName(sql), tail, !word),
      }));
  }

  /** @type {(head: string, tail: string, wasClicked: boolean) => void} */
  #insert(head, tail, wasClicked) {
    const input = this.#input;
    const before = input.value.replace(/(\b(and|or|not)|\()?\s*$/i, "").trim();
    input.value = `${head} ${tail.trimStart()}`;
    this.#unfinished = wasClicked ? { before, after: input.value } : { before: "", after: "" };
    input.setSelectionRange(head.length + 1, head.length + 1);
    this.#offer();
  }

  /** @param {string} name */
  async #conditionsOn(name) {
    const { given, store, closed, notices } = this.#context;
    const key = `${store.state.version} ${name}`;
    const url = `${given.urls.dataset}/offers?${new URLSearchParams({ name })}`;
    if (this.#fetched?.key !== key) this.#fetched = { key, answer: fetchJson(url, closed, notices) };
    return (await this.#fetched.answer)?.conditions ?? [];
  }

  /** @param {Offer[]} offers */
  #show(offers) {
    this.#turn++;
    [this.#offers, this.#active] = [offers.slice(0, MOST_OFFERED), -1];
    const lines = this.#offers.flatMap(({ text, hint, heading, choose }, at) => {
      const option = el(
        "div",
        { role: "option", id: `eb-offer-${at}`, title: text },
        el("span", {}, text),
        el("span", "eb-muted", hint),
      );
      // The second click of a double click would choose whatever has come under the pointer.
      option.addEventListener("click", ({ detail }) => detail < 2 && choose());
      return [
        heading !== (offers[at - 1]?.heading ?? "") && heading && el("div", { role: "presentation" }, heading),
        option,
      ];
    });
    const rest = offers.length - this.#offers.length;
    fill(this.#list, [
      ...lines,
      rest > 0 && el("div", { role: "presentation" }, `Type to narrow down ${rest.toLocaleString("en")} more`),
    ]);
    Object.assign(this.#list, { hidden: !offers.length, scrollTop: 0 });
    this.#input.ariaExpanded = String(offers.length > 0);
    this.#input.removeAttribute("aria-activedescendant");
  }

  /** @param {number} index */
  #activate(index) {
    this.#active = index;
    this.#list.querySelectorAll("[role=option]").forEach((option, at) => {
      option.ariaSelected = String(at === index);
      if (at === index) option.scrollIntoView({ block: "nearest" });
    });
    this.#input.setAttribute("aria-activedescendant", `eb-offer-${index}`);
  }
}
