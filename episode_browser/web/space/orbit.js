/** The viewpoint from which a scene is seen, and the pointer that moves it. z is up. */

import { apply, compose, rotation, translation } from "./transforms.js";

/** @import { Point } from "./types.js" */

const START = { heading: 0.7, pitch: 0.45, zoom: 1, pan: [0, 0] };
const DISTANCE = 4; // in radii of the scene
const TURN_PER_PIXEL = 0.01;

/** It outlasts the tile, so that the next episode is seen from the same side. */
let viewpoint = START;

export class Orbit {
  centre = [0, 0, 0];
  radius = 1;
  floor = 0;

  /** @param {Point[]} points All of these will be in view. */
  fit(points) {
    const [low, high] = [Infinity, -Infinity].map((end) => [end, end, end]);
    for (const point of points.filter((each) => each.every(Number.isFinite))) {
      for (const [axis, value] of point.entries())
        [low[axis], high[axis]] = [Math.min(low[axis], value), Math.max(high[axis], value)];
    }
    if (low[0] > high[0]) return;
    this.centre = low.map((value, axis) => (value + high[axis]) / 2);
    this.radius = Math.hypot(...low.map((value, axis) => high[axis] - value)) / 2 || 1;
    this.floor = low[2] > 0 && low[2] < this.radius / 2 ? 0 : low[2];
  }

  /**
   * `view` leads to a frame whose x is right, y down and z away. There, a point is drawn at `middle + focal * x / z`.
   * @param {number} width
   * @param {number} height
   */
  lens(width, height) {
    const level = [0, 1, 0, 0, 0, 0, -1, 0, -1, 0, 0, 0]; // looks along -x
    const turned = compose(rotation([0, 1, 0], viewpoint.pitch), rotation([0, 0, 1], -viewpoint.heading));
    const centred = compose(turned, translation(this.centre.map((value) => -value)));
    const view = compose(translation([0, 0, DISTANCE * this.radius]), compose(level, centred));
    const side = Math.min(width, height);
    const focal = 0.5 * DISTANCE * side * viewpoint.zoom;
    const middle = [width, height].map((size, at) => size / 2 + side * viewpoint.pan[at]);
    /** @param {Point} point */
    const project = (point) => {
      const [x, y, z] = apply(view, point);
      return z > 0 ? [middle[0] + (focal * x) / z, middle[1] + (focal * y) / z] : [NaN, NaN];
    };
    return { view, focal, middle, project };
  }

  /**
   * @param {HTMLElement} element
   * @param {() => void} onChange
   */
  listen(element, onChange) {
    /** @param {Partial<typeof START>} change */
    const move = (change) => {
      viewpoint = { ...viewpoint, ...change };
      onChange();
    };
    /** @type {(right: number, down: number) => void} */
    const turn = (right, down) =>
      move({
        heading: viewpoint.heading - right * TURN_PER_PIXEL,
        pitch: Math.min(Math.max(viewpoint.pitch + down * TURN_PER_PIXEL, -Math.PI / 2), Math.PI / 2),
      });
    element.addEventListener("pointerdown", ({ pointerId }) => element.setPointerCapture(pointerId));
    element.addEventListener("pointermove", ({ pointerId, movementX, movementY, shiftKey, buttons }) => {
      if (!element.hasPointerCapture(pointerId)) return;
      const side = Math.min(element.clientWidth, element.clientHeight);
      if (shiftKey || buttons > 1)
        move({ pan: [viewpoint.pan[0] + movementX / side, viewpoint.pan[1] + movementY / side] });
      else turn(movementX, movementY);
    });
    element.addEventListener("wheel", (event) => {
      event.preventDefault();
      const zoom = Math.min(Math.max(viewpoint.zoom * Math.exp(-event.deltaY / 600), 0.3), 30);
      move({ zoom, pan: viewpoint.pan.map((shift) => (shift * zoom) / viewpoint.zoom) });
    });
    element.addEventListener("contextmenu", (event) => event.preventDefault());
    element.addEventListener("dblclick", () => move(START));
  }
}

/** @typedef {ReturnType<Orbit["lens"]>} Lens */
