/** The slider that moves every tile, and the choices of frame, camera and size. */

import { choice, el, fill, setText } from "../../shared/dom.js";
import { changeDetector } from "../../shared/store.js";
import { usualPosition } from "./question.js";
import { POSITION_STEP } from "./tile.js";

/** @param {import("../types.js").Context} context */
export function galleryControls({ store }) {
  const slider = el("input", {
    type: "range",
    "aria-label": "Position in the episodes",
    min: 0,
    max: 100,
    step: POSITION_STEP,
  });
  slider.addEventListener("input", () => store.set({ at: slider.valueAsNumber }));
  const position = el("output");
  const camera = el("select", { "aria-label": "Camera" });
  camera.addEventListener("change", () => {
    store.set({ camera: camera.value });
    camera.blur(); // The arrow keys would go on changing it.
  });
  const size = choice("Tile size", { fit: "Fit", medium: "Medium", large: "Large" }, (value) =>
    store.set({ size: value }),
  );
  const reasons = el("input", { type: "checkbox" });
  reasons.addEventListener("change", () => store.set(reasons.checked ? { at: null, camera: "" } : { at: 100 }));
  const title = "An episode that needs a look shows the frame and the camera that say why";
  const reasonsLabel = el("label", { title }, reasons, "Show why");
  const hasChanged = changeDetector();
  store.watch(["at", "camera", "size", "overview", "filter"], (state) => {
    const names = state.overview?.about.cameras ?? [];
    const usual = state.overview?.sceneCamera ? "Steady camera" : "First camera";
    if (hasChanged(names, usual)) fill(camera, [new Option(usual, ""), ...names.map((name) => new Option(name, name))]);
    Object.assign(camera, { value: state.camera, hidden: names.length < 2 && !state.camera });
    const at = state.at ?? usualPosition(state);
    slider.valueAsNumber = at;
    setText(position, at === 100 ? "Last frame" : at ? `${at}% through` : "First frame");
    reasons.checked = state.at === null && !state.camera;
    reasonsLabel.hidden = Boolean(state.filter.like);
    size.show(state.size);
  });
  return el("div", "eb-gallery-controls", reasonsLabel, slider, position, camera, size.element);
}
