/** The keys that move the playhead, in the player and in a comparison. */

import { endRangeHere, startRangeHere } from "./range.js";
import { SPEEDS } from "./view-link.js";

export const PLAYBACK_HELP = [
  ["Space", "Play or pause"],
  ["← →", "One step back or forward; ten with Shift"],
  ["Home End", "First or last step"],
  ["I O", "Start or end the range here; or drag across a plot"],
  ["X", "Clear the range"],
  ["L", "Loop the range, or the episode"],
  ["- +", "Slower or faster"],
  ["V", "Show or hide the 3D view"],
];

/**
 * @param {import("./types.js").Timed} context
 * @returns {Record<string, (withShift: boolean) => void>}
 */
export function playbackActions(context) {
  const { manifest, store, clock } = context;
  /** @param {number} by */
  const changeSpeed = (by) => store.set({ speed: SPEEDS[SPEEDS.indexOf(store.state.speed) + by] ?? store.state.speed });
  return {
    " ": () => clock.toggle(),
    arrowleft: (withShift) => clock.stepBy(withShift ? -10 : -1),
    arrowright: (withShift) => clock.stepBy(withShift ? 10 : 1),
    home: () => clock.stepBy(-manifest.length),
    end: () => clock.stepBy(manifest.length),
    "-": () => changeSpeed(-1),
    "+": () => changeSpeed(1),
    "=": () => changeSpeed(1),
    i: () => startRangeHere(context),
    o: () => endRangeHere(context),
    x: () => store.set({ range: null }),
    l: () => store.set({ loop: !store.state.loop }),
    v: () => store.set({ space: !store.state.space && Boolean(manifest.space?.isOffered) }),
  };
}
