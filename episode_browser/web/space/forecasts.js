/** Where a policy's chunk would lead the hands of a path. */

import { chunkOf, rowInForce } from "../player/predictions.js";
import { isSummed } from "./paths.js";

/** @import { Chunks } from "../player/predictions.js" */
/** @import { Dimension, Path, Point, Read, Space } from "./types.js" */

const MAX_POINTS = 64; // A robot's kinematics are worked out for each.

/**
 * Returns a function that gives the action's column for a dimension: its own, or that of the action that is its target.
 * @type {(space: Space, chunks: Chunks) => (dimension: Dimension) => number | undefined}
 */
function columnFinder(space, { signal }) {
  const targets = new Map(space.commands.map(([state, action]) => [String(state), action]));
  return (dimension) => {
    if (dimension[0] === signal) return dimension[1];
    const target = targets.get(String(dimension));
    const arePositions = target && !isSummed(space, dimension) && !isSummed(space, target);
    return arePositions && target[0] === signal ? target[1] : undefined;
  };
}

/**
 * Returns the hands whose place the chunks tell. It finds them by seeing where a missing value leads.
 * @type {(space: Space, path: Path, chunks: Chunks) => number[]}
 */
export function predictedHands(space, path, chunks) {
  if (chunks.warning) return []; // They are then not in the action's units.
  const columnOf = columnFinder(space, chunks);
  /** @type {(predicted: number, other: number) => boolean[]} */
  const areFound = (predicted, other) =>
    path
      .locate((dimension) => (columnOf(dimension) === undefined ? other : predicted))
      .map(({ at }) => at.every(Number.isFinite));
  // A robot may have joints that no action moves, but a stored place needs all of its coordinates.
  const [withoutPredicted, withoutOthers] = [areFound(NaN, 0), areFound(0, NaN)];
  return withoutOthers.flatMap((isFound, hand) => (!withoutPredicted[hand] && (isFound || path.isOfRobot) ? hand : []));
}

/**
 * Returns a line for each predicted hand, or none if no chunk covers the step.
 * @type {(space: Space, path: Path, chunks: Chunks, step: number, recordedAt: (step: number) => Read) => Point[][]}
 */
export function predictedLines(space, path, chunks, step, recordedAt) {
  const [row, hands] = [rowInForce(chunks, step), predictedHands(space, path, chunks)];
  if (row < 0 || !hands.length) return [];
  const [asked, columnOf] = [chunks.steps[row], columnFinder(space, chunks)];
  const columns = chunks.columns.map((_, column) => {
    const values = chunkOf(chunks, row, column);
    if (!isSummed(space, [chunks.signal, column])) return values;
    // Changes are added to where the recorded ones had led before the chunk.
    let sum = asked ? recordedAt(asked - 1)([chunks.signal, column]) : 0;
    return values.map((change) => (sum += change));
  });
  const count = Math.min(chunks.horizon, MAX_POINTS);
  const places = Array.from({ length: count }, (_, point) => {
    const ahead = Math.round((point * (chunks.horizon - 1)) / (count - 1 || 1));
    return path.locate((dimension) => columns[columnOf(dimension) ?? -1]?.[ahead] ?? recordedAt(asked)(dimension));
  });
  return hands.map((hand) => places.map((each) => each[hand].at));
}
