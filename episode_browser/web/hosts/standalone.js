/** What the player needs of a page that is not the app's. */

import { spaceTile } from "../space/tile.js";

/** @import { Host } from "../player/types.js" */

const doNothing = () => {};

/** @type {(own: Pick<Host, "parameters" | "link"> & Partial<Host>) => Host} */
export const standaloneHost = (own) => ({
  spaceTile,
  isOurs: true,
  comingEpisode: undefined,
  write: doNothing,
  goToNeighbour: doNothing,
  goToDataset: doNothing,
  dropFilter: doNothing,
  ...own,
});
