/** The first frames of the episode that is likely to be opened next, decoded before anyone asks for them. */

import { request } from "../../shared/transport.js";
import { configOf, Decoding } from "./decoding.js";
import { readStretch } from "./stretches.js";

/** @import { Stretch } from "./stretches.js" */
/** @typedef {{stretch?: Stretch, bitmap?: ImageBitmap, coming?: Promise<ImageBitmap | undefined>}} FirstFrame */

/** @type {Map<string, FirstFrame>} By the address of a camera's frames, which names one version of one episode. */
const prepared = new Map();

/**
 * Drops the frames prepared for any other episode. A failure only leaves the work for later.
 * @param {{camera: import("../types.js").CameraSpec, url: string}[]} wanted
 */
export function prepareFirstFrames(wanted) {
  for (const url of [...prepared.keys()]) takeFirstFrame(url).coming?.then((bitmap) => bitmap?.close());
  for (const { camera, url } of wanted) prepare(camera, url).catch(() => {});
}

/**
 * Returns whatever is ready. `coming` is there once decoding has begun, and the caller closes its bitmap.
 * @param {string} url
 * @returns {FirstFrame}
 */
export function takeFirstFrame(url) {
  const firstFrame = prepared.get(url) ?? {};
  prepared.delete(url);
  return firstFrame;
}

/** @type {(camera: import("../types.js").CameraSpec, url: string) => Promise<void>} */
async function prepare(camera, url) {
  /** @type {FirstFrame} */
  const firstFrame = {};
  prepared.set(url, firstFrame);
  const response = await request(`${url}packets=0`, { priority: "low" });
  const stretch = response.ok && readStretch(await response.arrayBuffer());
  if (!stretch || stretch.first !== 0 || prepared.get(url) !== firstFrame) return;
  firstFrame.stretch = stretch;
  firstFrame.coming = decodeFirst(camera, stretch).catch(() => undefined);
  firstFrame.bitmap = await firstFrame.coming;
}

/** @type {(camera: import("../types.js").CameraSpec, stretch: Stretch) => Promise<ImageBitmap>} */
async function decodeFirst(camera, stretch) {
  /** @type {Decoding | undefined} */
  let decoding;
  /** @type {Promise<VideoFrame>} */
  const decoded = new Promise((resolve, reject) => {
    function onProgress() {
      try {
        decoding?.advanceTo(0, stretch, undefined);
      } catch (error) {
        reject(error);
      }
    }
    /** @type {(step: number, frame: VideoFrame) => void} */
    const onFrame = (step, frame) => (step === 0 ? resolve(frame) : frame.close());
    decoding = new Decoding(configOf(camera), { onProgress, onFrame, onError: reject });
    onProgress();
  });
  const frame = await decoded.finally(() => {
    decoding?.close();
    decoding = undefined;
  });
  return createImageBitmap(frame).finally(() => frame.close());
}
