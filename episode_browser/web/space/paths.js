/** The paths that can be drawn of an episode: its robot's hands, its stored poses, or any dimensions. */

import { compose, originOf, translation, ORIENTATIONS } from "./transforms.js";

/** @import { Dimension, Path, Point, Pose, Space } from "./types.js" */

const OF_ROBOT = "robot";
const SUMMED = "Summed from changes per step, so it starts at the origin and may drift.";
const SIDE = /left|right|(?<=robot|arm)\d/gi;

/**
 * The likeliest comes first.
 * @param {Space} space
 * @param {import("./kinematics.js").Rig | null} rig
 * @param {string} turn How orientations are to be read, if the user has said.
 * @returns {Path[]}
 */
export function offeredPaths(space, rig, turn) {
  const { poses } = space;
  const sideless = (/** @type {Pose} */ { name }) => name.replace(SIDE, "");
  const bothSides = (/** @type {string} */ name) => poses.filter((pose) => sideless(pose) === name);
  const stored = [...new Set(poses.map(sideless))].map((name) => storedPath(space, bothSides(name), turn));
  const hands = rig?.hands() ?? [];
  if (!rig || !hands.length) return stored;
  /** @type {Path["locate"]} */
  const locate = (read) => {
    const links = rig.pose(read);
    return hands.flatMap((hand) => {
      const frame = links.get(hand);
      return frame ? [{ at: originOf(frame), frame }] : [];
    });
  };
  const title = `${hands.join(" and ")} of the URDF`;
  return [{ name: OF_ROBOT, title, hands, signals: rig.signals, locate, isOfRobot: true }, ...stored];
}

/** @type {(space: Space, dimension: Dimension) => boolean} */
export const isSummed = ({ summed }, [signal, column]) =>
  Object.hasOwn(summed, signal) && summed[signal].includes(column);

/** @type {(space: Space, poses: Pose[], chosenTurn: string) => Path} */
function storedPath(space, poses, chosenTurn) {
  const hasSums = poses.some(({ signal, columns }) => columns.some((column) => isSummed(space, [signal, column])));
  const [{ name, turn }] = poses;
  const isChosen = Object.hasOwn(ORIENTATIONS, chosenTurn) && ORIENTATIONS[chosenTurn].size === turn?.columns.length;
  const kind = isChosen ? chosenTurn : turn?.kind;
  const turnCaveat = turn?.is_guess && !isChosen ? "The orientation is a guess." : undefined;
  return {
    name,
    title: poses.map((pose) => pose.name).join(" and "),
    hands: poses.map((pose) => pose.name),
    signals: poses.flatMap((pose) => [pose.signal, pose.turn?.signal ?? pose.signal]),
    turn: turn && kind ? { ...turn, kind } : null,
    caveat: hasSums ? SUMMED : turnCaveat,
    locate: (read) =>
      poses.map(({ signal, columns, turn: own }) => {
        const at = inSpace(columns.map((column) => read([signal, column])));
        const values = own?.columns.map((column) => read([own.signal, column]));
        const frame = own && values ? ORIENTATIONS[isChosen ? chosenTurn : own.kind].read(values) : null;
        return { at, frame: frame && compose(translation(at), frame) };
      }),
  };
}

/** @type {(values: number[]) => Point} */
const inSpace = ([x, y, z = 0]) => [x, y, z];

/** @param {Dimension[]} dimensions */
export const nameOfDimensions = (dimensions) => dimensions.map(([signal, column]) => `${signal}:${column}`).join("|");

/**
 * Returns undefined unless the name is of two or three dimensions that the episode has.
 * @type {(space: Space, name: string) => Dimension[] | undefined}
 */
export function dimensionsNamed({ labels }, name) {
  const dimensions = name.split("|").map((part) => {
    const [, signal = "", column] = /^(.*):(\d+)$/.exec(part) ?? [];
    return /** @type {Dimension} */ ([signal, Number(column)]);
  });
  const areKnown = dimensions.every(
    ([signal, column]) => Object.hasOwn(labels, signal) && column < labels[signal].length,
  );
  return areKnown && [2, 3].includes(dimensions.length) ? dimensions : undefined;
}

/** @type {(space: Space, dimension: Dimension) => string} */
export const dimensionTitle = ({ labels }, [signal, column]) =>
  labels[signal].length > 1 ? `${signal}[${labels[signal][column]}]` : signal;

/**
 * Returns the likeliest path if the name is empty.
 * @type {(space: Space, offered: Path[], name: string) => Path | undefined}
 */
export function pathNamed(space, offered, name) {
  const dimensions = dimensionsNamed(space, name);
  if (!dimensions) return name ? offered.find((path) => path.name === name) : offered[0];
  return {
    name,
    title: dimensions.map((dimension) => dimensionTitle(space, dimension)).join(", "),
    hands: [name],
    signals: dimensions.map(([signal]) => signal),
    caveat: dimensions.some((dimension) => isSummed(space, dimension)) ? SUMMED : undefined,
    locate: (read) => [{ at: inSpace(dimensions.map(read)), frame: null }],
  };
}

/**
 * Returns a line for each hand.
 * @param {Path} path
 * @param {import("./types.js").Read[]} steps
 */
export function trace(path, steps) {
  const places = steps.map((read) => path.locate(read));
  return (places[0] ?? []).map((_, hand) => places.map((hands) => hands[hand].at));
}

/**
 * Returns where the hand of that side is, or undefined if there are several and no name tells which it is.
 * @type {(path: Path, read: import("./types.js").Read, side: string) => Point | undefined}
 */
export function graspedAt({ hands, locate }, read, side) {
  const named = hands.findIndex((hand) => side && new RegExp(`${side}|^${side[0]}_`, "i").test(hand));
  return locate(read)[hands.length === 1 ? 0 : named]?.at;
}
