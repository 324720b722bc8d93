/** The first frames of the episode that is likely to be opened next, decoded before anyone asks for them. */

import { request } from "../../shared/transport.js";
import { configOf, Decoding } from "./decoding.js";
import { readStretch } from "./stretches.js";

/** @import { Stretch } from "./stretches.js" */
/** @typedef {{stretch?: Stretch, bitmap?: ImageBitmap, decoding?: Decoding}} FirstFrame */

/** @type {Map<string, FirstFrame>} By the address of a camera's frames, which names one version of one episode. */
const prepared = new Map();

/**
 * Drops the frames prepared for any other episode. A failure only leaves the work for later.
 * @param {{camera: import("../types.js").CameraSpec, url: string}[]} wanted
 */
export function prepareFirstFrames(wanted) {
  for (const url of [...prepared.keys()]) takeFirstFrame(url).bitmap?.close();
  for (const { camera, url } of wanted) prepare(camera, url).catch(() => {});
}

/**
 * Returns whatever is ready. The caller closes the bitmap.
 * @param {string} url
 * @returns {FirstFrame}
 */
export function takeFirstFrame(url) {
  const firstFrame = prepared.get(url) ?? {};
  prepared.delete(url);
  firstFrame.decoding?.close();
  firstFrame.decoding = undefined;
  return firstFrame;
}

/** @type {(camera: import("../types.js").CameraSpec, url: string) => Promise<void>} */
async function prepare(camera, url) {
  /** @type {FirstFrame} */
  const firstFrame = {};
  const isWanted = () => prepared.get(url) === firstFrame;
  prepared.set(url, firstFrame);
  const response = await request(`${url}packets=0`, { priority: "low" });
  const stretch = response.ok && readStretch(await response.arrayBuffer());
  if (!stretch || stretch.first !== 0 || !isWanted()) return;
  const decoding = new Decoding(configOf(camera), {
    onProgress: () => firstFrame.decoding?.advanceTo(0, stretch, undefined),
    onError: finish,
    async onFrame(step, frame) {
      if (step === 0) finish();
      const bitmap = step === 0 ? await createImageBitmap(frame).catch(() => undefined) : undefined;
      frame.close();
      if (isWanted()) firstFrame.bitmap ??= bitmap;
      else bitmap?.close();
    },
  });
  function finish() {
    firstFrame.decoding = undefined;
    decoding.close();
  }
  Object.assign(firstFrame, { stretch, decoding });
  decoding.advanceTo(0, stretch, undefined);
}
