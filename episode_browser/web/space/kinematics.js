/** Where a robot's links are, given an episode's values. */

import { compose, IDENTITY, rotation, translation } from "./transforms.js";
import { positionOf } from "./units.js";

/** @import { Drive, Read, Robot, Space, Transform } from "./types.js" */

const TOOL = /tip|tool|tcp|effector|(^|_)eef?(_|$)|frame|palm|hand/i;
const NO_HAND = /ankle|foot|knee|head|neck|waist|wheel/i;

/**
 * A joint that has no position rests at zero, or as near to it as its limits allow.
 * @param {Robot} robot
 * @param {Map<string, number>} positions Its keys are the joints' names.
 */
export function linkFrames({ base, joints }, positions) {
  /** @type {Map<string, Transform>} */
  const links = new Map([[base, IDENTITY]]);
  /** @type {(name: string, depth: number) => number} */
  function positionAt(name, depth) {
    const { mimic, limits } = joints.find((joint) => joint.name === name) ?? {};
    if (mimic && depth < joints.length) {
      const [leader, factor, offset] = mimic;
      return factor * positionAt(leader, depth + 1) + offset;
    }
    return positions.get(name) ?? (limits ? Math.min(Math.max(0, limits[0]), limits[1]) : 0);
  }
  for (const { name, kind, parent, child, origin, axis } of joints) {
    const placed = compose(links.get(parent) ?? IDENTITY, origin);
    const position = kind === "fixed" ? 0 : (positions.get(name) ?? positionAt(name, 0));
    const move = () =>
      kind === "prismatic" ? translation(axis.map((part) => part * position)) : rotation(axis, position);
    links.set(child, position === 0 ? placed : compose(placed, move()));
  }
  return links;
}

/** A robot with the dimensions that move it: the user's corrections, else our guesses. */
export class Rig {
  /** @type {Map<string, Drive>} */
  #drives = new Map();
  #commands;

  /**
   * @param {Space} space
   * @param {Robot} robot
   */
  constructor(space, robot) {
    this.robot = robot;
    this.#commands = new Map(space.commands.map(([state, action]) => [String(state), action]));
    for (const { name, kind, mimic } of robot.joints) {
      const drive = driveOf(space, name);
      const isKnown = drive?.source && drive.source[1] in (space.labels[drive.source[0]] ?? []);
      if (drive && isKnown && kind !== "fixed" && !mimic) this.#drives.set(name, drive);
    }
    const sources = [...this.#drives.values()].flatMap(({ source }) => (source ? [source] : []));
    const commanded = sources.flatMap((source) => this.#commands.get(String(source))?.[0] ?? []);
    this.driven = [...this.#drives.keys()];
    this.hasCommands = commanded.length > 0;
    this.signals = [...new Set([...sources.map(([signal]) => signal), ...commanded])];
  }

  /** @param {Read} read */
  pose(read) {
    const positions = new Map();
    for (const joint of this.robot.joints) {
      const drive = this.#drives.get(joint.name);
      if (drive?.source) positions.set(joint.name, positionOf(joint, drive, read(drive.source)));
    }
    return linkFrames(this.robot, positions);
  }

  /** @param {Read} read */
  commandedPose(read) {
    return this.pose((source) => read(this.#commands.get(String(source)) ?? source));
  }

  /** Returns the link at the end of each arm, or its tool's link if it has one. */
  hands() {
    const { joints } = this.robot;
    const moving = joints.filter(({ name, isGripper }) => this.#drives.has(name) && !isGripper);
    /** @type {(link: string, onlyFixed?: boolean) => typeof joints} */
    const beyond = (link, onlyFixed) =>
      joints
        .filter(({ parent, kind }) => parent === link && (!onlyFixed || kind === "fixed"))
        .flatMap((joint) => [joint, ...beyond(joint.child, onlyFixed)]);
    const ends = moving.filter(({ child }) => !beyond(child).some((joint) => moving.includes(joint)));
    const arms = ends.filter(({ name }) => !NO_HAND.test(name));
    return (arms.length ? arms : ends).map(
      ({ child }) => beyond(child, true).findLast((joint) => TOOL.test(joint.child))?.child ?? child,
    );
  }
}

/** @type {(space: Space, joint: string) => Drive | undefined} */
export function driveOf({ drives, corrections }, joint) {
  if (Object.hasOwn(corrections, joint)) return corrections[joint];
  const guess = drives.find((drive) => drive.joint === joint);
  return guess && { source: guess.source, unit: guess.unit, sign: guess.sign, offset: 0 };
}
