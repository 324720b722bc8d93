/** Fits pictures of different shapes into a box, all at one height. */

export const GAP = 8;
const CAPTION_HEIGHT = 26;
// Another row must make the pictures clearly larger to be worth its height.
const WORTH_A_ROW = 1.12;

/**
 * @param {number[]} aspects Each picture's width over its height.
 * @param {number} width
 * @param {number} height
 * @param {(perRow: number) => boolean} [isAllowed]
 * @returns {{pictureHeight: number, width: number, height: number}} The pictures' height, and the box that they fill.
 */
export function fitPictures(aspects, width, height, isAllowed = () => true) {
  let best = { pictureHeight: 0, width: 0, height: 0 };
  for (let perRow = aspects.length; perRow >= 1; perRow--) {
    if (!isAllowed(perRow)) continue;
    const rows = Array.from({ length: Math.ceil(aspects.length / perRow) }, (_, row) => {
      const members = aspects.slice(row * perRow, (row + 1) * perRow);
      return { aspect: members.reduce((sum, aspect) => sum + aspect), gaps: GAP * (members.length - 1) };
    });
    const trim = rows.length * (CAPTION_HEIGHT + GAP) - GAP;
    const limits = rows.map(({ aspect, gaps }) => (width - gaps) / aspect);
    const pictureHeight = Math.floor(Math.min((height - trim) / rows.length, ...limits));
    if (pictureHeight > best.pictureHeight * WORTH_A_ROW) {
      const widest = Math.max(...rows.map(({ aspect, gaps }) => aspect * pictureHeight + gaps));
      best = { pictureHeight, width: Math.ceil(widest), height: rows.length * pictureHeight + trim };
    }
  }
  return best;
}
