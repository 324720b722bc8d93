/** A camera's picture: a canvas that holds the frame of the current step, or nothing. */

import { el, setText } from "../shared/dom.js";

/**
 * @param {Pick<import("./types.js").Context, "store" | "frames">} context
 * @param {import("./types.js").CameraSpec} camera
 * @param {string} label
 * @param {string} [excuse] Said in place of the reason why a frame is missing, which may name a file.
 */
export function framePicture({ store, frames }, camera, label, excuse) {
  const { name, width, height } = camera;
  const canvas = el("canvas", { role: "img", "aria-label": label, width, height });
  canvas.classList.toggle("eb-pixelated", camera.pixelated);
  // While a frame loads, a few blurred pixels of the last one keep the tile from flashing.
  const haze = el("canvas", { class: "eb-haze", width: 3, height: 2, "aria-hidden": "true" });
  const status = el("span");
  const element = el("div", "eb-picture", haze, canvas, el("div", "eb-picture-status", status));
  const surface = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  /** @type {ImageBitmap | undefined} */
  let painted;

  /** @param {HTMLElement} tile Gets the picture's state as `data-state`. */
  function paint(tile) {
    const { step } = store.state;
    const frame = frames.tracks.get(name)?.frame(step);
    const state = frame?.bitmap ? "shown" : frame ? "failed" : "loading";
    if (tile.dataset.state !== state) tile.dataset.state = state;
    if (painted && painted === frame?.bitmap) return;
    if (frame?.bitmap) {
      const { width, height } = frame.bitmap;
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
      surface.drawImage(frame.bitmap, 0, 0);
    } else if (painted !== undefined) {
      haze.getContext("2d")?.drawImage(canvas, 0, 0, haze.width, haze.height);
      surface.clearRect(0, 0, canvas.width, canvas.height);
    }
    painted = frame?.bitmap;
    canvas.ariaBusy = String(!frame);
    setText(status, frame ? (frame.failure ? (excuse ?? frame.failure) : "") : `Loading step ${step}…`);
  }

  /** @param {number} shownHeight Frames are fetched no larger than they are shown. */
  function fetchFor(shownHeight) {
    const isFull = camera.pixelated || store.state.enlarged === name;
    frames.tracks.get(name)?.resize(isFull ? height : Math.min(Math.floor(shownHeight * devicePixelRatio), height));
  }
  return { element, paint, fetchFor };
}
