/** What the player needs of a page that is not the app's. */

import { WRITE_INTERVAL_MS } from "../shared/address.js";
import { spaceTile } from "../space/tile.js";

/** @import { Host } from "../player/types.js" */

const stay = () => {};

/** @type {(own: Pick<Host, "parameters" | "link"> & Partial<Host>) => Host} */
export const standaloneHost = (own) => ({
  spaceTile,
  isOurs: true,
  comingEpisode: undefined,
  write: stay,
  goToNeighbour: stay,
  goToDataset: stay,
  dropFilter: stay,
  ...own,
});

/**
 * Calls `write` soon after the view has changed.
 * @param {Pick<import("../player/types.js").Context, "store" | "closed">} context
 * @param {() => void} write
 */
export function followView({ store, closed }, write) {
  let timer = 0;
  store.watch(/** @type {any} */ (Object.keys(store.state)), () => {
    timer ||= window.setTimeout(() => {
      timer = 0;
      if (!closed.aborted) write();
    }, WRITE_INTERVAL_MS);
  });
}
