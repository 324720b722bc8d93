/** More like this: asks for the matches of an episode or a moment, and says what the list is like. */

import { choice, el, fill, onceButton } from "../../shared/dom.js";
import { Thumbnail } from "../../shared/thumbnail.js";
import { askAbout, hrefAt, pictureOf, toldReason } from "./question.js";

/** @import { Context, State } from "../types.js" */
/** @import { Row } from "./types.js" */
/** @typedef {Pick<Row, "id" | "span">} Example */

/** @type {WeakMap<Context["store"], Pick<State, "filter" | "from">>} The list that the user came from. */
const listsBefore = new WeakMap();

/**
 * Returns undefined if there is none, or if it is misspelt, which the server explains.
 * @param {State} state
 * @returns {Example | undefined}
 */
export function exampleIn({ filter }) {
  const [, id, first, last] = /^(\d+)(?::(\d+)(?:[-–](\d+))?)?$/.exec(filter.like?.replace(/\s/g, "") ?? "") ?? [];
  return id ? { id: Number(id), span: first ? [Number(first), Number(last ?? first)] : null } : undefined;
}

/** @param {Example} example */
export const exampleName = ({ id, span }) => `episode ${id}${span ? `, steps ${span.join("–")}` : ""}`;

/**
 * The matches come from all episodes, since the filter that found the example seldom holds for them.
 * @type {(store: Context["store"], example: Example) => void}
 */
export function listMatches(store, { id, span }) {
  const { filter, from } = store.state;
  if (!filter.like) listsBefore.set(store, { filter, from });
  const like = span ? `${id}:${span.join("-")}` : String(id);
  store.set({ filter: filter.by ? { by: filter.by, like } : { like }, from: 0 });
}

/**
 * The example is what the row shows: its moment if it has one, or else the episode.
 * @type {(store: Context["store"], row: Row) => void}
 */
export const moreLike = (store, row) =>
  listMatches(store, { id: row.id, span: row.span ?? toldReason(store.state, row)?.span ?? null });

/** @param {Context} context */
export function likeBar(context) {
  const { store, link } = context;
  const still = new Thumbnail();
  const name = el("span", "eb-like-example");
  const ways = { pictures: "Pictures", motion: "Motion", both: "Both" };
  const by = choice("Alike by", ways, (way) => askAbout(store, { by: way === "both" ? "" : way }));
  const widen = () => askAbout(store, { like: String(exampleIn(store.state)?.id) });
  const whole = onceButton("eb-button", widen, "Whole episode");
  function leave() {
    const before = listsBefore.get(store);
    if (before) store.set(before);
    else askAbout(store, { like: "", by: "" });
  }
  const element = el(
    "section",
    { class: "eb-tools eb-like", "aria-label": "More like this" },
    name,
    whole,
    el("span", "eb-captioned", el("span", "eb-muted", "by"), by.element),
    el("span", "eb-last", onceButton("eb-button", leave, "Leave the matches")),
  );
  store.watch(["filter", "ranking"], (state) => {
    const example = exampleIn(state);
    element.hidden = !example;
    if (!state.filter.like) listsBefore.delete(store);
    if (!example) return;
    const href = hrefAt(context, example.id, { step: null, span: example.span });
    const caption = el("b", {}, `Like ${exampleName(example)}`);
    fill(name, [link.anchor(href, { title: "Open the example" }, still.element, caption)]);
    whole.hidden = !example.span;
    by.show(state.filter.by ?? "both");
  });

  /** @type {string | undefined} */
  let edition;
  function draw() {
    const [example, { at, camera, overview }] = [exampleIn(store.state), store.state];
    still.element.hidden = !edition || !overview?.about.cameras.length;
    if (example && edition) still.show(pictureOf(context, example, { edition, camera, at, height: 180 }));
  }
  store.watch(["filter", "at", "camera", "overview"], draw);
  /** @param {string | undefined} name That of the scan, or undefined while no picture may be fetched. */
  function showPicture(name) {
    edition = name;
    draw();
  }
  return { element, showPicture };
}
