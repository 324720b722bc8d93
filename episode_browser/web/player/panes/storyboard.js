/** Every step of a short episode at once. */

import { request } from "../../shared/transport.js";
import { button, el, fill } from "../../shared/dom.js";
import { arrowOf } from "../arrow.js";
import { CAMERA_KEYS } from "../state.js";
import { frameQuery } from "../view-link.js";

/** @param {import("../types.js").Context} context */
export function storyboardPane({ manifest, store, frames, clock }) {
  const element = el("div", "eb-storyboard");
  const mark = () =>
    [...element.children].forEach((cell, step) => (cell.ariaCurrent = String(step === store.state.step)));
  store.watch([...CAMERA_KEYS], (view) => {
    const index = manifest.cameras.findIndex(({ name }) => name === frames.shownCameras()[0]);
    const camera = manifest.cameras[index];
    if (!camera) return fill(element, [el("p", "eb-empty", "No camera is shown.")]);
    const cells = Array.from({ length: manifest.length }, (_, step) => {
      const src = `${manifest.urls.episode}/frames/${index}/${step}.png${frameQuery(camera, view)}`;
      const image = el("img", { alt: `Step ${step}`, width: camera.width, height: camera.height });
      showPicture(image, src).catch(() => (image.alt = `Step ${step} cannot be shown`));
      const picture = el("div", {}, image, arrowOf(camera, step, view.flip.includes(camera.name)));
      return button({}, () => clock.goTo(step), picture, `Step ${step}`);
    });
    fill(element, cells);
    element.style.setProperty("--aspect", String(camera.width / camera.height));
    mark();
  });
  store.watch(["step"], mark);
  return { element };
}

/** @type {(image: HTMLImageElement, url: string) => Promise<void>} */
async function showPicture(image, url) {
  image.src = URL.createObjectURL(await (await request(url, { priority: "low" })).blob());
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
}
