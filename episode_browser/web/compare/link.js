/** The parameters that say which episodes are compared. ../../links.py reads them. */

import { sameParameters, DATASET_KEYS } from "../shared/address.js";

/** @typedef {{address: Record<string, string>, id: number}} Named */

export const MOST_COMPARED = 4;
const LETTERS = ["", "b", "c", "d", "e"];

/**
 * The first episode's dataset is the link's own. Each other has a letter, as in `episodes=2,b:7&b.source=…`.
 * @param {Named[]} episodes
 */
export function namesOf(episodes) {
  const letters = lettersOf(episodes);
  const parameters = new URLSearchParams();
  episodes.forEach(({ address }, at) => {
    for (const key of DATASET_KEYS.filter((name) => address[name]))
      parameters.set(letters[at] ? `${letters[at]}.${key}` : key, address[key]);
  });
  parameters.set("episodes", episodes.map(({ id }, at) => (letters[at] ? `${letters[at]}:${id}` : id)).join());
  return parameters;
}

/** @param {Named[]} episodes */
export function lettersOf(episodes) {
  const firsts = episodes.map(({ address }) => episodes.findIndex((other) => sameParameters(other.address, address)));
  return firsts.map((first) => LETTERS[[...new Set(firsts)].indexOf(first)]);
}

/**
 * Returns the parameters that name a link's episodes, as the link writes them, in a fixed order.
 * @param {URLSearchParams} link
 */
export function namesIn(link) {
  const keys = LETTERS.flatMap((letter) => DATASET_KEYS.map((key) => (letter ? `${letter}.${key}` : key)));
  return new URLSearchParams(
    [...keys, "episodes"].flatMap((key) => (link.get(key) ? [[key, link.get(key) ?? ""]] : [])),
  );
}
