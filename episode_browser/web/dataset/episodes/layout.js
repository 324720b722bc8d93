/** Where each row of a long list lies, so that only those on screen need exist. */

export const HEADING_HEIGHT = 34;

export class Layout {
  /** @type {{first: number, count: number, top: number}[]} `top` is that of the group's first line, below its heading. */
  #blocks = [];
  height = 0;

  /**
   * @param {number[]} groups The number of rows in each group. Without any, there are no headings.
   * @param {number} total
   * @param {number} columns
   * @param {number} lineHeight
   */
  constructor(groups, total, columns, lineHeight) {
    this.total = total;
    this.columns = columns;
    this.lineHeight = lineHeight;
    let first = 0;
    for (const count of groups.length ? groups : [total]) {
      const top = this.height + (groups.length ? HEADING_HEIGHT : 0);
      this.#blocks.push({ first, count, top });
      this.height = top + Math.ceil(count / columns) * lineHeight;
      first += count;
    }
  }

  /** @param {number} index */
  #blockOf(index) {
    return this.#blocks.findLast(({ first }) => first <= index) ?? this.#blocks[0];
  }

  /** @param {number} index */
  placeOf(index) {
    const { first, top } = this.#blockOf(index);
    return {
      top: top + Math.floor((index - first) / this.columns) * this.lineHeight,
      column: (index - first) % this.columns,
    };
  }

  /** @param {number} group */
  headingTop(group) {
    return this.#blocks[group].top - HEADING_HEIGHT;
  }

  /**
   * Returns the first row of the line at this height, or of the next line if a heading is there.
   * @param {number} y
   */
  indexAt(y) {
    const { first, count, top } = this.#blocks.findLast((block) => block.top <= y) ?? this.#blocks[0];
    return first + Math.min(Math.max(Math.floor((y - top) / this.lineHeight), 0) * this.columns, count);
  }

  /**
   * Returns the row in the next line up or down that is nearest to this one's column.
   * @param {number} index
   * @param {1 | -1} direction
   */
  beside(index, direction) {
    const [{ column }, { first, count }] = [this.placeOf(index), this.#blockOf(index)];
    const inLine = direction < 0 ? index - column - 1 : Math.min(index - column + this.columns, first + count);
    if (inLine < 0 || inLine >= this.total) return index;
    const block = this.#blockOf(inLine);
    return Math.min(inLine - this.placeOf(inLine).column + column, block.first + block.count - 1);
  }
}
