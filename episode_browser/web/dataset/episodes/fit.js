/** How wide the gallery's tiles are. */

export const GAP = 4;
const WIDTHS = { smallest: 72, medium: 190, large: 340 };
/** Narrower tiles have no room for their caption. */
export const CAPTIONED = 150;
const CAPTION_HEIGHT = 20;
const MOST_FITTED = 120;

/** @type {(columns: number, room: {aspect: number, width: number}) => {width: number, lineHeight: number}} */
export function tileSize(columns, { aspect, width }) {
  const tile = (width + GAP) / columns - GAP;
  return { width: tile, lineHeight: Math.ceil(tile / aspect) + GAP + (tile >= CAPTIONED ? CAPTION_HEIGHT : 0) };
}

/**
 * @param {string} size `fit` makes the tiles as large as they can be with all on one screen, or as many as can be told apart.
 * @param {{count: number, aspect: number, width: number, height: number}} room
 */
export function columnsFor(size, room) {
  const columnsOf = (/** @type {number} */ tile) => Math.max(Math.floor((room.width + GAP) / (tile + GAP)), 1);
  if (size === "medium" || size === "large") return columnsOf(WIDTHS[size]);
  for (let columns = columnsOf(WIDTHS.large); columns < columnsOf(WIDTHS.smallest); columns++) {
    const lines = Math.ceil(Math.min(room.count, MOST_FITTED) / columns);
    if (lines * tileSize(columns, room).lineHeight <= room.height) return columns;
  }
  return columnsOf(WIDTHS.smallest);
}
