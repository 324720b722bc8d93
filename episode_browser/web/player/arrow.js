/** The arrow that shows, over a camera, what a step does. */

import { el, fill, svg } from "../shared/dom.js";

/** @import { CameraSpec } from "./types.js" */

/** @type {(camera: CameraSpec, step: number, isFlipped: boolean) => Element | null} */
export function arrowOf({ width, height, arrows }, step, isFlipped) {
  const ends = arrows?.ends[step]?.filter((share) => share !== null);
  if (!arrows || ends?.length !== 4) return null;
  const [x0, y0, x1, y1] = ends.map((share, at) => (at % 2 ? height * (isFlipped ? 1 - share : share) : width * share));
  const [angle, size] = [Math.atan2(y1 - y0, x1 - x0), height / 14];
  const barbs = [0.45, -0.45].map(
    (turn) => `${x1 - size * Math.cos(angle + turn)} ${y1 - size * Math.sin(angle + turn)}`,
  );
  const ring = `M${x0 - size / 2} ${y0}a${size / 2} ${size / 2} 0 1 0 ${size} 0a${size / 2} ${size / 2} 0 1 0 ${-size} 0`;
  const d = `${ring}M${x0} ${y0}L${x1} ${y1}M${barbs[0]}L${x1} ${y1}L${barbs[1]}`;
  const attributes = {
    class: "eb-arrow",
    viewBox: `0 0 ${width} ${height}`,
    "aria-label": arrows.title,
    "data-ends": [x0, y0, x1, y1].join(),
  };
  return svg("svg", attributes, svg("path", { d }), svg("path", { d }));
}

/** @type {(context: import("./types.js").Context, camera: CameraSpec) => HTMLElement} */
export function followingArrow({ store }, camera) {
  const element = el("div", "eb-over-picture");
  store.watch(["step", "flip"], ({ step, flip }) => fill(element, [arrowOf(camera, step, flip.includes(camera.name))]));
  return element;
}
