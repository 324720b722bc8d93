/** Tells a judgement from a key that was pressed too soon to be about what is on screen. */

/** Nobody takes in a new scene and answers faster, while the second of two quick presses comes sooner. */
const GLANCE_MS = 400;

/**
 * @param {import("../playhead.js").Playhead} playhead
 * @param {() => boolean} isShown Whether the cameras show their frames.
 * @returns {() => boolean} Whether they have been on screen for long enough to be seen.
 */
export function watchSeen(playhead, isShown) {
  let since = Infinity;
  const check = () => {
    if (since === Infinity && isShown()) since = performance.now();
  };
  playhead.onFrames(check);
  check();
  return () => performance.now() - since >= GLANCE_MS;
}
