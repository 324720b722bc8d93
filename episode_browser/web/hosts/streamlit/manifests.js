/** The manifests of other episodes, fetched without a run of the page. */

import { OWN_PAGE } from "../../shared/request.js";

/** @import { Manifest } from "../../player/types.js" */

const FRESH_MS = 30_000; // the run that follows corrects one whose files have changed meanwhile

/** @type {{url: string, until: number, answer: Promise<Manifest | undefined>} | undefined} */
let known;

/**
 * Resolves to undefined after any failure, or if the episode must be downloaded. The page's own run shows both.
 * @type {(beside: Manifest, id: number) => Promise<Manifest | undefined>}
 */
export function manifestOf({ urls, address, filter }, id) {
  const url = `${urls.api}/open?${new URLSearchParams({ ...address, ...filter, episode: String(id) })}`;
  if (known?.url !== url || performance.now() > known.until) {
    const answer = manifestIn(fetch(url, { headers: { ...OWN_PAGE, "X-Only-Cached": "1" } }));
    known = { url, until: performance.now() + FRESH_MS, answer };
    answer.then((manifest) => manifest || known?.answer !== answer || forgetManifests());
  }
  return known.answer;
}

/** @type {(opening: Promise<Response>) => Promise<Manifest | undefined>} */
export const manifestIn = (opening) =>
  opening.then((response) => (response.status === 200 ? response.json() : undefined)).catch(() => undefined);

export const forgetManifests = () => (known = undefined);
