/** Streamlit's entry to the Judge page. It calls `mount` again whenever its page runs or the theme changes. */

import { Judging } from "../../judge/judging.js";
import { router } from "./connection.js";
import { foldWhenNarrow } from "./folding.js";

/** @type {WeakMap<HTMLElement, Judging>} */
const pages = new WeakMap();

/** @param {import("../../judge/judging.js").Given} given */
const identity = ({ link, datasets }) => JSON.stringify([link, datasets]);

/** @param {{data: import("../../judge/judging.js").Given, parentElement: HTMLElement}} component */
export function mount({ data: given, parentElement }) {
  const before = pages.get(parentElement);
  if (before && !before.closed.aborted && identity(before.given) === identity(given)) before.refresh();
  else {
    before?.close();
    const page = new Judging(given, parentElement, router);
    foldWhenNarrow(page.closed);
    pages.set(parentElement, page);
  }
  return () => pages.get(parentElement)?.close();
}
