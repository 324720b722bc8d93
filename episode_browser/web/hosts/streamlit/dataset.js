/** Streamlit's entry to the Dataset page. It calls `mount` again whenever its page runs or the theme changes. */

import { datasetPage } from "../../dataset/main.js";
import { isDark } from "../../shared/dom.js";
import { router } from "./connection.js";
import { foldWhenNarrow } from "./folding.js";
import { leavePickersAfterChoice } from "./pickers.js";

/** @type {WeakMap<HTMLElement, ReturnType<typeof datasetPage>>} */
const pages = new WeakMap();

/** @param {{data: import("../../dataset/types.js").Given, parentElement: HTMLElement}} component */
export function mount({ data: given, parentElement }) {
  let page = pages.get(parentElement);
  if (page?.context.given.urls.dataset !== given.urls.dataset || page.context.closed.aborted) {
    page?.close();
    page = datasetPage(given, parentElement, router);
    pages.set(parentElement, page);
    leavePickersAfterChoice(page.context.closed);
    foldWhenNarrow(page.context.closed);
  }
  page.context.given.count = given.count;
  page.context.link.write();
  page.context.store.set({ dark: isDark(page.root) });
  return () => pages.get(parentElement)?.close();
}
