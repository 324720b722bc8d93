/** Draws the texts, pictures and tables that player/blocks.py sends. */

import { el, table } from "../shared/dom.js";

/**
 * @typedef {{picture: number, caption: string, grid: number[] | null, width: number, height: number}} PictureBlock
 * @typedef {string | PictureBlock | {swatch: number[]}} Part
 * @typedef {Part | {line: Part[]} | {speaker: string, parts: Part[]} | {headings: string[], rows: Part[][]}} Block
 */

/**
 * @param {Block} block
 * @param {string[]} pictures The addresses that picture blocks refer to.
 * @returns {HTMLElement}
 */
export function drawBlock(block, pictures) {
  const draw = (/** @type {Part} */ part) => (typeof part === "string" ? part : drawBlock(part, pictures));
  if (typeof block === "string") return el("p", block ? "" : "eb-muted", block || "–");
  if ("line" in block) return el("p", "eb-line", ...block.line.map(draw));
  if ("speaker" in block) {
    const attributes = { class: "eb-message", "data-speaker": block.speaker };
    return el("div", attributes, el("b", {}, block.speaker), el("p", {}, ...block.parts.map(draw)));
  }
  const drawRow = (/** @type {Part[]} */ row) => row.map(draw);
  if ("rows" in block) return table(block.headings, block.rows.map(drawRow));
  if ("picture" in block) return drawPicture(block, pictures[block.picture]);
  const swatch = el("i", "eb-swatch");
  swatch.style.background = `rgb(${block.swatch})`;
  return swatch;
}

/**
 * Tells whether blocks look the same, so that those which do not change are left alone.
 * @param {Block[]} blocks
 * @param {string[]} pictures
 */
export function appearance(blocks, pictures) {
  return JSON.stringify(blocks, (key, value) => (key === "picture" ? pictures[value] : value));
}

/**
 * @param {PictureBlock} block
 * @param {string} src
 */
function drawPicture({ caption, grid, width, height }, src) {
  const image = el("img", { src, width, height, alt: caption, title: caption, decoding: "sync" });
  if (!grid) return image;
  const numbers = Array.from({ length: grid[0] * grid[1] }, (_, index) => el("span", {}, String(index)));
  const cells = el("div", {}, ...numbers);
  cells.style.gridTemplate = `repeat(${grid[0]}, 1fr) / repeat(${grid[1]}, 1fr)`;
  return el("div", "eb-ruled", image, cells);
}
