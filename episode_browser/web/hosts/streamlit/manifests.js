/** The manifests of other episodes, fetched without a run of the page. */

import { OWN_PAGE } from "../../shared/request.js";

/** @import { Manifest } from "../../player/types.js" */

const FRESH_MS = 30_000; // the run that follows corrects one whose files have changed meanwhile

/** @type {{url: string, until: number, answer: Promise<Manifest | undefined>} | undefined} */
let known;

/**
 * Resolves to undefined after any failure, which the page's own run will explain.
 * @type {(beside: Manifest, id: number) => Promise<Manifest | undefined>}
 */
export function manifestOf({ urls, address, filter }, id) {
  const url = `${urls.api}/open?${new URLSearchParams({ ...address, ...filter, episode: String(id) })}`;
  if (known?.url !== url || performance.now() > known.until) {
    const answer = fetch(url, { headers: OWN_PAGE })
      .then((response) => (response.ok ? response.json() : undefined))
      .catch(() => undefined);
    known = { url, until: performance.now() + FRESH_MS, answer };
  }
  return known.answer;
}

export const forgetManifests = () => (known = undefined);
