/** Dynamic time warping: the pairing of two episodes' steps under which their poses are most alike. */

const MAX_SAMPLES = 1200; // of each episode, since the work grows with their product

/**
 * @param {ArrayLike<number>[]} reference Its dimensions, each a value a step.
 * @param {ArrayLike<number>[]} other The same dimensions.
 * @returns {number[]} For each step of the reference, the other's step. It never goes back, and both ends meet.
 */
export function warp(reference, other) {
  const [ours, theirs] = [reference, other].map(([{ length }]) => {
    const count = Math.min(length, MAX_SAMPLES);
    return Array.from({ length: count }, (_, at) => Math.round((at * (length - 1)) / (count - 1 || 1)));
  });
  const costs = new Float64Array(ours.length * theirs.length);
  const scales = spreads(reference);
  reference.forEach((own, dimension) => {
    const [row, column] = [ours.map((step) => own[step]), theirs.map((step) => other[dimension][step])];
    for (let i = 0, cell = 0; i < row.length; i++)
      for (let j = 0; j < column.length; j++, cell++)
        costs[cell] += ((row[i] - column[j]) / scales[dimension]) ** 2 || 0;
  });
  const matched = cheapestMatches(costs.map(Math.sqrt), theirs.length).map((at) => theirs[at]);
  return Array.from({ length: reference[0].length }, (_, step) => {
    const at = (step * (ours.length - 1)) / (reference[0].length - 1 || 1);
    return Math.round(matched[Math.floor(at)] + (matched[Math.ceil(at)] - matched[Math.floor(at)]) * (at % 1));
  });
}

/**
 * A joint that hardly moves is measured against the others, or its noise would count as much as their motion.
 * @param {ArrayLike<number>[]} dimensions
 */
function spreads(dimensions) {
  const spans = dimensions.map((values) => {
    const sorted = Float64Array.from(values).filter(Number.isFinite).sort();
    return sorted[sorted.length - 1] - sorted[0] || 0;
  });
  const wide = spans.toSorted((a, b) => a - b)[Math.floor(0.75 * spans.length)];
  return spans.map((span) => Math.max(span, wide / 4) || 1);
}

/**
 * Returns, for each row, the cheapest column on the cheapest path from the first cell to the last.
 * @param {Float64Array} costs
 * @param {number} width
 */
function cheapestMatches(costs, width) {
  const totals = costs.slice();
  /** @param {number} cell Of the cells that lead to it, the cheapest is returned; in a tie, the diagonal one. */
  function before(cell) {
    if (cell < width) return cell - 1;
    if (cell % width === 0) return cell - width;
    const side = totals[cell - 1] < totals[cell - width] ? cell - 1 : cell - width;
    return totals[side] < totals[cell - width - 1] ? side : cell - width - 1;
  }
  for (let cell = 1; cell < totals.length; cell++) totals[cell] += totals[before(cell)];
  /** @type {number[]} */
  const best = [];
  for (let cell = totals.length - 1; cell >= 0; cell = before(cell)) {
    const row = Math.floor(cell / width);
    if (!(costs[best[row]] <= costs[cell])) best[row] = cell;
  }
  const columns = best.map((cell) => cell % width);
  columns[columns.length - 1] = width - 1;
  columns[0] = 0;
  return columns;
}
