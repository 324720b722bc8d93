/** Streamlit's entry to the Compare page. It calls `mount` again whenever its page runs or the theme changes. */

import { currentLink, FILTER_KEYS } from "../../shared/address.js";
import { Comparison } from "../../compare/comparison.js";
import { namesIn } from "../../compare/link.js";
import { router } from "./connection.js";
import { foldWhenNarrow } from "./folding.js";

/** @import { Given } from "../../compare/comparison.js" */

/** @type {WeakMap<HTMLElement, Comparison>} */
const comparisons = new WeakMap();
/** @type {Comparison | undefined} What this tab compared last, also before a visit to another page. */
let latest;

/** @param {Given} given */
const identity = ({ members, problems }) =>
  JSON.stringify([members.map(({ manifest }) => [manifest.urls.episode, manifest.filter]), problems]);

/** @param {{data: Given, parentElement: HTMLElement}} component */
export function mount({ data: given, parentElement }) {
  const before = comparisons.get(parentElement);
  if (before && !before.isClosed && identity(before.given) === identity(given)) before.refresh(given);
  else {
    before?.close();
    latest = new Comparison(given, parentElement, viewFor(given), router);
    foldWhenNarrow(latest.closed);
    comparisons.set(parentElement, latest);
  }
  return () => comparisons.get(parentElement)?.close();
}

/**
 * The sidebar's link names only the episodes, so their last view carries over.
 * @param {Given} given
 */
function viewFor(given) {
  const link = currentLink();
  const namesOnly = [...link.keys()].every((key) => namesIn(link).has(key) || FILTER_KEYS.includes(key));
  return namesOnly && latest && identity(latest.given) === identity(given) ? new URL(latest.link()).searchParams : link;
}
