/** The order of the list: the usual one of each view, and the ranking that it is pinned to. */

/** @import { State } from "../types.js" */

export const NEEDS_A_LOOK = "needs_look desc";
export const EPISODE_ORDER = "episode asc";
export const LIKE_REJECTED = "like_rejected desc";

/**
 * A dataset without cameras has no gallery.
 * @param {State} state
 */
export const shownView = ({ view, overview }) =>
  view === "gallery" && overview && !overview.about.cameras.length ? "table" : view;

/**
 * Returns the order of a link that gives none. It is empty where the server's own will do.
 * @param {State} state
 */
export const usualSort = (state) => (shownView(state) === "gallery" && !state.filter.like ? NEEDS_A_LOOK : "");

/**
 * Returns the parameters that give exactly the list on screen, to the player and to a bulk change too.
 * @param {State} state
 * @returns {Record<string, string>}
 */
export function listedBy(state) {
  const { filter, ranking } = state;
  const all = { ...filter, sort: filter.sort || usualSort(state), ranking };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value));
}
