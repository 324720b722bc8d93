/** A player's state before anything has happened. */

/** @import { Manifest, Span, State, View } from "./types.js" */

/** The parts of the state that decide which pictures are on screen. */
export const CAMERA_KEYS = /** @type {const} */ (["cameras", "enlarged", "variants", "flip", "swap"]);

/**
 * The steps that can be shown: all, unless a file holds only some.
 * @type {(manifest: Pick<Manifest, "held" | "length">) => Span}
 */
export const extentOf = ({ held, length }) => held ?? [0, Math.max(length - 1, 0)];

/** @type {(view: View, manifest: Manifest, dark: boolean) => State} */
export const firstState = (view, manifest, dark) => ({
  ...view,
  extent: extentOf(manifest),
  target: view.step,
  playing: false,
  waiting: false,
  loaded: 0,
  hasPredictions: false,
  worstVisited: null,
  status: null,
  look: { edition: "", reasons: [] },
  meanings: manifest.meanings,
  groups: manifest.groups,
  trim: null,
  cuts: [],
  dark,
});
