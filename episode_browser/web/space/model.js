/** What one dataset or episode shows in space, with the user's choices applied. */

import { fetchJson } from "../shared/request.js";
import { Rig } from "./kinematics.js";
import { offeredPaths, pathNamed } from "./paths.js";

/** @import { Path, Shape, Space } from "./types.js" */

/** @type {Map<string, {shapes: Shape[], notes: string[]}>} Its keys are URDF versions. Only the last few are kept. */
const knownShapes = new Map();
const ROBOTS_KEPT = 4;

export class Model {
  /** @type {Rig | null} */
  rig = null;
  /** @type {Path[]} */
  offered = [];
  /** @type {Path | undefined} */
  path;
  /** @type {Shape[] | undefined} It is undefined until they have arrived. */
  shapes;
  #isPathUnknown = false;

  /** @param {Space} space */
  constructor(space) {
    this.space = space;
  }

  /** @param {{path: string, turn: string}} view */
  choose({ path, turn }) {
    const { space } = this;
    this.rig = space.robot && new Rig(space, space.robot);
    this.offered = offeredPaths(space, this.rig, turn);
    const named = pathNamed(space, this.offered, path);
    [this.path, this.#isPathUnknown] = [named ?? this.offered[0], Boolean(path && !named)];
  }

  /** A stored pose may be in another frame than the URDF's base, so the robot stands only beside its own path. */
  get shownRig() {
    return this.rig?.driven.length && (this.path?.isOfRobot ?? true) ? this.rig : null;
  }

  /** Returns what is guessed or missing, in a few words each. */
  get caveats() {
    const { space, path, rig, shownRig, shapes } = this;
    const isGuess = shownRig?.driven.some((joint) => !Object.hasOwn(space.corrections, joint));
    return [
      this.#isPathUnknown && "The link's path is not in this episode.",
      path?.caveat,
      shownRig && !shapes && "Loading the meshes…",
      isGuess && "Joints and units are a guess.",
      rig && !rig.driven.length && (space.whyUndriven[0] ?? `No joint of ${rig.robot.name} matches a signal.`),
      space.notes.length > 0 &&
        (!rig ? "The URDF cannot be read." : shapes?.length === 0 ? "No meshes." : "Parts are missing."),
      !path && !rig && `${space.whyNoPath[0] ?? "No signal is named like a position."} Choose the dimensions to draw.`,
    ].filter((text) => typeof text === "string");
  }

  /**
   * @param {string} dataset The address of its routes.
   * @param {import("../shared/notices.js").Notices} notices
   * @param {AbortSignal} closed
   */
  async loadShapes(dataset, notices, closed) {
    const version = this.space.robot?.version;
    if (!version) return;
    const url = `${dataset}/shapes?version=${version}`;
    const found = knownShapes.get(version) ?? (await fetchJson(url, closed, notices));
    if (!found) return;
    if (knownShapes.size >= ROBOTS_KEPT) knownShapes.clear();
    knownShapes.set(version, found);
    this.shapes = found.shapes;
    this.space.notes.push(...found.notes);
  }
}
