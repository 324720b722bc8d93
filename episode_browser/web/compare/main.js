/** Streamlit's entry to the Compare page. It calls `mount` again whenever its page runs or the theme changes. */

import { Comparison } from "./comparison.js";

/** @import { Given } from "./comparison.js" */

/** @type {WeakMap<HTMLElement, Comparison>} */
const comparisons = new WeakMap();

/** @param {Given} given */
const identity = ({ members, problems }) =>
  JSON.stringify([members.map(({ manifest }) => [manifest.urls.episode, manifest.filter]), problems]);

/** @param {{data: Given, parentElement: HTMLElement}} component */
export function mount({ data: given, parentElement }) {
  const before = comparisons.get(parentElement);
  if (before && !before.isClosed && identity(before.given) === identity(given)) before.refresh(given);
  else {
    before?.close();
    comparisons.set(parentElement, new Comparison(given, parentElement));
  }
  return () => comparisons.get(parentElement)?.close();
}
