/** One list of suggestions, a page at a time, with the boxes that tick them and the button that accepts them. */

import { isHarmless, showTickOfAll } from "../../shared/change-row.js";
import { button, el, fill, onceButton, setText } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { reportChange } from "../changes.js";
import { pager } from "../controls.js";
import { suggestionRow } from "./row.js";
import { outcomeText, stepsRemovedBy, timeText } from "./totals.js";

/** @import { Context } from "../types.js" */
/** @import { Row, Rows, Status } from "./types.js" */
/** @typedef {{list: string, page: number, top: number, hasPictures: boolean}} Place Where the user is in which list. */

const ROWS_A_PAGE = 40;

export class SuggestionList {
  element = el("div", "eb-suggestion-list");
  #scroller = el("div", { class: "eb-suggestion-rows", tabindex: 0, role: "region", "aria-label": "Suggestions" });
  #outcome = el("p", { role: "status" });
  #accept = onceButton("eb-button eb-primary eb-confirm", () => this.#send());
  #paging = pager("page", (by) => this.#turnTo(this.#place.page + by));
  /** @type {Map<Row, string>} It has the rows that are no longer open. */
  #standings = new Map();
  /** @type {Map<Row, ReturnType<typeof suggestionRow>>} */
  #onPage = new Map();
  #isSending = false;
  #context;
  #answer;
  #ticks;
  #place;
  #groups;

  /**
   * @param {Context} context
   * @param {Rows} answer
   * @param {import("./ticks.js").Ticks} ticks
   * @param {Place} place It is kept up to date.
   * @param {HTMLElement} remarks
   */
  constructor(context, answer, ticks, place, remarks) {
    this.#context = context;
    this.#answer = answer;
    this.#ticks = ticks;
    this.#place = place;
    const { rows } = answer;
    const titles = new Map(rows.map(({ kind, title }) => [kind, title]));
    const kinds = [...titles].map(([kind, title]) =>
      this.#group(
        title,
        rows.filter((row) => row.kind === kind),
      ),
    );
    this.#groups = [this.#group("All", rows), ...kinds];
    const table = el("ul", { class: "eb-kinds", "aria-label": "Kinds" }, ...this.#groups.map(({ element }) => element));
    const footer = el("footer", "eb-tools", this.#outcome, this.#accept);
    this.#paging.element.hidden = rows.length <= ROWS_A_PAGE;
    this.element.append(el("aside", {}, table, remarks), footer, this.#scroller, this.#paging.element);
    this.#scroller.addEventListener("scroll", () => (place.top = this.#scroller.scrollTop));
  }

  /** Shows the page at which the user was. The element must be on screen. */
  resume() {
    const { page, top } = this.#place;
    this.#turnTo(page);
    this.#scroller.scrollTop = top;
  }

  /** @param {Status} status */
  follow({ accepted = [], stale = [] }) {
    const { rows } = this.#answer;
    this.#standings = new Map();
    for (const index of accepted) this.#standings.set(rows[index], "accepted");
    for (const index of stale) this.#standings.set(rows[index], "stale");
    this.update();
  }

  /** Nothing moves, so that a review made elsewhere cannot put another box under the pointer. */
  update() {
    const { rows } = this.#answer;
    const { about = { fps: null, steps: null }, reviews } = this.#context.store.state.overview ?? {};
    const [ticked, mayChange] = [new Set(this.#ticked()), Boolean(reviews?.mayChange)];
    for (const [row, { show }] of this.#onPage) show(this.#standings.get(row) ?? "open", ticked.has(row), mayChange);
    for (const { show } of this.#groups) show(ticked, about.fps, mayChange);
    const accepted = rows.filter((row) => this.#standings.get(row) === "accepted");
    const held = rows.filter((row) => !isHarmless(row) && !ticked.has(row) && !this.#standings.has(row)).length;
    const sentences = [
      accepted.length && `Accepted: ${accepted.length.toLocaleString("en")} of ${counted(rows.length, "suggestion")}.`,
      ticked.size ? outcomeText([...ticked], accepted, about) : this.#standings.size < rows.length && "None is ticked.",
      mayChange && held && `${held.toLocaleString("en")} with a caution ${held > 1 ? "are" : "is"} not ticked.`,
      reviews && !mayChange && (reviews.failure ?? "Reviews cannot be changed on this server."),
    ];
    setText(this.#outcome, sentences.filter(Boolean).join(" "));
    setText(this.#accept, `Accept ${counted(ticked.size, "suggestion")}`);
    Object.assign(this.#accept, { disabled: !ticked.size || this.#isSending, hidden: !mayChange });
  }

  #ticked() {
    return this.#answer.rows.filter((row) => !this.#standings.has(row) && this.#ticks.has(row));
  }

  /** @type {(title: string, rows: Row[]) => {element: HTMLElement, show: (ticked: Set<Row>, fps: number | null, mayChange: boolean) => void}} */
  #group(title, rows) {
    const box = el("input", { type: "checkbox", "aria-label": title });
    box.addEventListener("change", () => this.#ticks.setKinds(rows, box.checked));
    const [count, time] = [el("span", "eb-muted"), el("span", "eb-muted")];
    const name = button({ class: "eb-link", title: "Go to the first of these" }, () => this.#reveal(rows[0]), title);
    return {
      element: el("li", {}, box, name, count, time),
      show: (ticked, fps, mayChange) => {
        const open = rows.filter((row) => !this.#standings.has(row));
        const own = open.filter((row) => ticked.has(row));
        showTickOfAll(box, open, ticked);
        Object.assign(box, { disabled: !own.length && !open.some(isHarmless), hidden: !mayChange });
        setText(count, `${own.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")}`);
        const isDone = rows.every((row) => this.#standings.get(row) === "accepted");
        setText(time, own.length ? timeText(stepsRemovedBy(own), fps) : isDone ? "✓ Accepted" : "");
      },
    };
  }

  /** @param {Row} row */
  #reveal(row) {
    this.#turnTo(Math.floor(this.#answer.rows.indexOf(row) / ROWS_A_PAGE));
    const section = this.#onPage.get(row)?.element.closest("section");
    this.#scroller.scrollTop = section?.offsetTop ?? 0;
  }

  /** @param {number} page */
  #turnTo(page) {
    const [{ rows, edition }, start] = [this.#answer, page * ROWS_A_PAGE];
    const shown = rows.slice(start, start + ROWS_A_PAGE);
    const hasPictures = this.#place.hasPictures && Boolean(this.#context.store.state.overview?.about.cameras.length);
    /** @param {Row} row */
    const build = (row) => suggestionRow(this.#context, row, hasPictures && edition, (is) => this.#ticks.set(row, is));
    this.#onPage = new Map(shown.map((row) => [row, build(row)]));
    const sections = [...new Set(shown.map(({ title }) => title))].map((title) => {
      const own = [...this.#onPage].flatMap(([row, { element }]) => (row.title === title ? element : []));
      return el("section", { "aria-label": title }, el("h3", {}, title), el("ul", {}, ...own));
    });
    const rest = rows.length - start - shown.length;
    const onward = onceButton("eb-button", () => this.#turnTo(page + 1), `${rest.toLocaleString("en")} more`);
    fill(this.#scroller, [...sections, rest > 0 && el("div", {}, onward)]);
    Object.assign(this.#place, { page, top: 0 });
    this.#scroller.scrollTop = 0;
    const [first, last, all] = [start + 1, start + shown.length, rows.length].map((each) => each.toLocaleString("en"));
    this.#paging.show(`${first}–${last} of ${all}`, page + 1, Math.ceil(rows.length / ROWS_A_PAGE));
    this.update();
  }

  async #send() {
    const [context, ticked] = [this.#context, new Set(this.#ticked())];
    const accept = runsOf(this.#answer.rows.flatMap((row, index) => (ticked.has(row) ? index : [])));
    const label = `accept ${counted(ticked.size, "suggestion")}`;
    this.#isSending = true;
    this.update();
    const sent = context.reviewing.edit({ suggestions: this.#place.list }, { accept }, label);
    await reportChange(context, sent, (changed) => `Accepted the suggestions for ${counted(changed, "episode")}.`);
    this.#isSending = false;
    this.update();
  }
}

/**
 * Returns the first and last of each run of rising numbers, which keeps a request for thousands of rows small.
 * @param {number[]} numbers
 */
function runsOf(numbers) {
  /** @type {number[][]} */
  const runs = [];
  for (const number of numbers) {
    const last = runs.at(-1);
    if (last?.[1] === number - 1) last[1] = number;
    else runs.push([number, number]);
  }
  return runs;
}
