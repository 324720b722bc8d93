/** The entry to the player for a page without Streamlit. It shows one episode, and links hold the view after the #. */

import { Player } from "./player.js";
import { writeView } from "./view-link.js";

/** @import { Context, Host, Manifest } from "./types.js" */

const parameters = () => new URLSearchParams(location.hash.slice(1));

/**
 * @param {Manifest} manifest
 * @param {HTMLElement} parent
 */
export function startPlayer(manifest, parent) {
  return new Player({ ...manifest, neighbours: [manifest.id] }, parameters(), parent, plainHost);
}

/**
 * @param {Context} context
 * @returns {Host}
 */
function plainHost({ manifest, store }) {
  const stay = () => {};
  return {
    isOurs: true,
    comingEpisode: undefined,
    parameters,
    link: () => String(new URL(`#${new URLSearchParams(writeView(store.state, manifest))}`, location.href)),
    write: stay,
    goToNeighbour: stay,
    goToDataset: stay,
    dropFilter: stay,
  };
}
