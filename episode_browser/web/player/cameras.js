/** The stage: the cameras, with the readout beside them where there is room. */

import { fitPictures, GAP } from "./camera-layout.js";
import { cameraTile } from "./camera-tile.js";
import { button, el, fill, icon, onResize } from "../shared/dom.js";
import { CAMERA_KEYS } from "./state.js";

const READOUT_WIDTH = 320;
const NARROW_READOUT_WIDTH = 270;
const SPACE_ALONE = 1.6; // its width over its height
const NARROW = 860; // as in styles/layout.css
const HEIGHT_SHARE = { usual: 0.45, narrow: 0.33, enlarged: 0.72 };

/**
 * @param {import("./types.js").Context} context
 * @param {HTMLElement} readout
 * @param {import("./types.js").Host} host
 */
export function cameraStage(context, readout, host) {
  const { manifest, store, frames, signals, predictions, closed } = context;
  const tiles = manifest.cameras.filter(({ error }) => !error).map((camera) => cameraTile(context, camera));
  const grasps = () => store.state.status?.grasps ?? [];
  const space = host.spaceTile(context, [{ manifest, signals, predictions, step: () => store.state.step, grasps }]);
  const wall = el("div", "eb-wall", ...tiles.map(({ element }) => element), space.element);
  const absent = el("div", "eb-absent");
  const cameras = el("div", "eb-cameras", wall, absent);
  const stage = el("div", "eb-stage", cameras, readout);

  function arrange() {
    if (!stage.isConnected) return;
    const names = frames.shownCameras();
    const shown = tiles.filter(({ camera }) => names.includes(camera.name));
    const isNarrow = stage.clientWidth < NARROW;
    const isEnlarged = names.includes(store.state.enlarged ?? "");
    const share = isEnlarged ? HEIGHT_SHARE.enlarged : isNarrow ? HEIGHT_SHARE.narrow : HEIGHT_SHARE.usual;
    space.element.hidden = !store.state.space || isEnlarged;
    const spaceAspect = shown.length ? 1 : SPACE_ALONE;
    const aspects = shown.map(({ camera }) => camera.width / camera.height);
    if (!space.element.hidden) aspects.push(spaceAspect);
    const box = fitPictures(
      aspects,
      stage.clientWidth - (isNarrow ? 0 : READOUT_WIDTH + 2 * GAP),
      Math.max((parseFloat(getComputedStyle(stage).getPropertyValue("--height")) || innerHeight) * share, 220),
    );
    for (const tile of tiles) {
      tile.element.hidden = !shown.includes(tile);
      tile.resize(box.pictureHeight);
    }
    space.resize(box.pictureHeight * spaceAspect, box.pictureHeight);
    const isStacked = isNarrow && stage.clientWidth - box.width - 2 * GAP < NARROW_READOUT_WIDTH;
    stage.classList.toggle("eb-stacked", isStacked);
    cameras.style.width = aspects.length && !isStacked ? `${box.width}px` : "";
    wall.style.width = `${box.width}px`;
    stage.classList.toggle("eb-no-pictures", !aspects.length);
    cameras.hidden = !manifest.cameras.length && !aspects.length;
  }

  /** @param {import("./types.js").CameraSpec} camera It gets a chip if it is hidden or has no frames. */
  function absenceChip({ name, error }) {
    if (error) {
      const attributes = { class: "eb-chip eb-caution", title: error.message };
      return button(attributes, () => store.set({ tab: "findings" }), icon("warning"), `${name}: ${error.cause}`);
    }
    const chosen = store.state.cameras;
    if (chosen.includes(name)) return null;
    const withIt = manifest.cameras
      .map((each) => each.name)
      .filter((other) => other === name || chosen.includes(other));
    const show = () => store.set({ cameras: withIt, enlarged: null });
    return button({ class: "eb-chip", "aria-label": `Show ${name}` }, show, icon("add"), name);
  }

  store.watch([...CAMERA_KEYS, "space"], () => {
    fill(absent, manifest.cameras.map(absenceChip));
    arrange();
  });
  queueMicrotask(arrange); // once the stage is on the page, and before it is painted
  onResize(stage, closed, arrange);
  addEventListener("resize", arrange, { signal: closed });
  return stage;
}
