/** Finds a page's chosen episodes again after an edit of the dataset, when a number may be another recording's. */

import { post } from "../shared/request.js";

/** @import { Context, Listing } from "./types.js" */
/** @typedef {(episode: number) => number | undefined} Renumbering It returns undefined for an episode that was not found again. */

/**
 * The old listing stays on screen meanwhile, so more may be chosen in it while the server is asked.
 * @param {Context} context
 * @param {Listing} before
 * @param {Listing} after
 * @param {() => number[]} chosen
 * @returns {Promise<Renumbering>}
 */
export async function renumbering({ given }, before, after, chosen) {
  /** @type {Map<number, number | undefined>} */
  const found = new Map();
  const unasked = () => chosen().filter((episode) => !found.has(episode));
  for (let episodes = unasked(); episodes.length; episodes = unasked()) {
    /** @type {{episodes: (number | null)[], revision: string} | undefined} */
    const answer = await post(`${given.urls.dataset}/locate`, { episodes, shown: before.shown }).catch(() => undefined);
    const numbers = answer?.revision === after.shown.revision ? answer.episodes : [];
    episodes.forEach((episode, at) => found.set(episode, after.rows.find(({ id }) => id === numbers[at])?.id));
  }
  return (episode) => found.get(episode);
}
