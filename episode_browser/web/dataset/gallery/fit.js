/** How wide the gallery's tiles are. */

export const GAP = 4;
const WIDTHS = { smallest: 72, medium: 190, large: 340 };
/** Narrower tiles have no room for their task. */
export const CAPTIONED = 150;
export const CAPTION_HEIGHT = 20;

/**
 * @param {string} size `fit` makes the tiles as large as they can be with all on one screen.
 * @param {{count: number, aspect: number, width: number, height: number}} room
 */
export function columnsFor(size, { count, aspect, width, height }) {
  const columnsOf = (/** @type {number} */ tile) => Math.max(Math.floor((width + GAP) / (tile + GAP)), 1);
  if (size === "medium" || size === "large") return columnsOf(WIDTHS[size]);
  for (let columns = columnsOf(WIDTHS.large); columns < columnsOf(WIDTHS.smallest); columns++) {
    const tile = (width + GAP) / columns - GAP;
    const row = tile / aspect + GAP + (tile >= CAPTIONED ? CAPTION_HEIGHT : 0);
    if (Math.ceil(count / columns) * row <= height) return columns;
  }
  return columnsOf(WIDTHS.smallest);
}
