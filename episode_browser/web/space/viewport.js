/** A canvas that shows a scene and can be orbited. It never takes more than a fifth of the page's time. */

import { el, onResize } from "../shared/dom.js";
import { Orbit } from "./orbit.js";
import { Raster } from "./raster.js";
import { apply, originOf } from "./transforms.js";

/** @import { Body, Line, Scene } from "./types.js" */

const REST_PER_WORK = 4;
const SHARPEN_MS = 180;
const AXES = ["#d55e00", "#009e73", "#3b8fd9"];
const UNIT_VECTORS = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];
const GHOST_OPACITY = 0.3;
const PICKING_PIXELS = 8;

export class Viewport {
  canvas = el("canvas", {
    class: "eb-viewport",
    title: "Drag to rotate, or with Shift to pan. Scroll to zoom. Double-click to reset.",
  });
  orbit = new Orbit();
  #context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
  #lens = this.orbit.lens(1, 1);
  #raster = new Raster();
  #timer = 0;
  #sharpening = 0;
  #restingUntil = 0;
  #compose;
  #closed;

  /**
   * @param {() => Scene} compose It is called for each drawing, so that steps which are not drawn cost nothing.
   * @param {AbortSignal} closed
   */
  constructor(compose, closed) {
    this.#compose = compose;
    this.#closed = closed;
    this.orbit.listen(this.canvas, () => this.drawSoon());
    onResize(this.canvas, closed, () => this.drawSoon());
  }

  drawSoon() {
    clearTimeout(this.#sharpening);
    const draw = () => {
      const started = performance.now();
      this.#draw(1);
      this.#restingUntil = performance.now() + REST_PER_WORK * (performance.now() - started);
      this.#timer = 0;
      this.#sharpening = window.setTimeout(() => this.#draw(2), SHARPEN_MS);
    };
    if (!this.#timer) this.#timer = window.setTimeout(draw, this.#restingUntil - performance.now());
  }

  /**
   * Returns the line that passes nearest to a point of the canvas, if one is near.
   * @param {Line[]} lines
   * @param {{offsetX: number, offsetY: number}} place
   */
  lineAt(lines, { offsetX, offsetY }) {
    let [nearest, least] = [/** @type {Line | undefined} */ (undefined), PICKING_PIXELS];
    for (const line of lines) {
      const points = line.points.map(this.#lens.project);
      points.slice(1).forEach(([x, y], at) => {
        const [dx, dy] = [points[at][0] - x, points[at][1] - y];
        const share = Math.min(Math.max(((offsetX - x) * dx + (offsetY - y) * dy) / (dx * dx + dy * dy || 1), 0), 1);
        const distance = Math.hypot(x + share * dx - offsetX, y + share * dy - offsetY);
        if (distance < least) [nearest, least] = [line, distance];
      });
    }
    return nearest;
  }

  /** @param {number} fineness The meshes' pixels for each of the page's. */
  #draw(fineness) {
    const [{ clientWidth: width, clientHeight: height }, context] = [this.canvas, this.#context];
    if (this.#closed.aborted || !width || !height) return;
    const { lines, marks, frames, bodies, ghosts } = this.#compose();
    const size = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
    if (this.canvas.width !== size.width || this.canvas.height !== size.height) Object.assign(this.canvas, size);
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, width, height);
    const { color: ink, fontFamily, backgroundColor: paper } = getComputedStyle(this.canvas);
    Object.assign(context, {
      lineJoin: "round",
      lineCap: "round",
      font: `11px ${fontFamily}`,
      textAlign: "center",
      textBaseline: "middle",
    });
    this.#lens = this.orbit.lens(width, height);
    this.#drawFloor(ink, width);
    for (const group of [ghosts, bodies].filter((each) => each.length)) {
      const opacity = group === ghosts ? GHOST_OPACITY : 1;
      for (const body of group) this.#drawSkeleton(body, body.tint ?? ink, opacity);
      if (!group.some(({ shapes }) => shapes.length)) continue;
      const fine = { width: width * fineness, height: height * fineness };
      context.globalAlpha = opacity;
      context.drawImage(this.#raster.draw(group, this.orbit.lens(fine.width, fine.height), fine), 0, 0, width, height);
    }
    for (const line of lines) this.#stroke(line);
    for (const frame of frames) {
      UNIT_VECTORS.forEach((vector, axis) => {
        const scaled = vector.map((part) => 0.16 * this.orbit.radius * part);
        const tip = apply(frame, scaled);
        this.#stroke({ points: [originOf(frame), tip], colour: AXES[axis], opacity: 1, width: 2 });
      });
    }
    for (const mark of marks) this.#drawMark(mark, paper);
  }

  /** @param {Line} line */
  #stroke({ points, colour, opacity, width }) {
    const context = Object.assign(this.#context, { strokeStyle: colour, globalAlpha: opacity, lineWidth: width });
    context.beginPath();
    let isDown = false;
    for (const point of points) {
      const [x, y] = this.#lens.project(point);
      context[isDown ? "lineTo" : "moveTo"](x, y);
      isDown = Number.isFinite(x + y); // a missing value leaves a gap
    }
    context.stroke();
  }

  /**
   * @param {Scene["marks"][number]} mark
   * @param {string} outline
   */
  #drawMark({ at, colour, isGrasp }, outline) {
    const [x, y] = this.#lens.project(at);
    const context = Object.assign(this.#context, {
      fillStyle: colour,
      strokeStyle: outline,
      globalAlpha: 1,
      lineWidth: 1,
    });
    context.beginPath();
    if (isGrasp)
      for (const [dx, dy] of [
        [6, 0],
        [0, 6],
        [-6, 0],
        [0, -6],
      ])
        context.lineTo(x + dx, y + dy);
    else context.arc(x, y, 4, 0, 2 * Math.PI);
    context.closePath();
    context.fill();
    context.stroke();
  }

  /**
   * Draws a bone from each link that has no shape to each of its joints.
   * @param {Body} body
   * @param {string} colour
   * @param {number} opacity
   */
  #drawSkeleton({ robot, shapes, links }, colour, opacity) {
    const shaped = new Set(shapes.map(({ link }) => link));
    for (const { parent, child, kind, isGripper } of robot.joints) {
      const isLeaf = kind === "fixed" && !robot.joints.some((other) => other.parent === child);
      if (shaped.has(parent) || (isLeaf && shapes.length)) continue;
      const points = [parent, child].map((link) => originOf(links.get(link) ?? []));
      const width = isGripper || isLeaf ? 1.5 : 3.5;
      this.#stroke({ points, colour, opacity: opacity * (isLeaf ? 0.4 : 0.85), width });
    }
  }

  /**
   * Draws the grid, the size of its squares, and the directions of the axes.
   * @param {string} colour
   * @param {number} width
   */
  #drawFloor(colour, width) {
    const { centre, radius, floor } = this.orbit;
    const power = 10 ** Math.floor(Math.log10(radius / 5));
    const gap = [1, 2, 5, 10].map((factor) => factor * power).find((size) => size >= radius / 5) ?? power;
    const [count, [x, y]] = [Math.ceil((0.8 * radius) / gap), centre.map((value) => gap * Math.round(value / gap))];
    for (let line = -count; line <= count; line++) {
      const ends = [-count * gap, count * gap];
      this.#stroke({ points: ends.map((end) => [x + line * gap, y + end, floor]), colour, opacity: 0.2, width: 1 });
      this.#stroke({ points: ends.map((end) => [x + end, y + line * gap, floor]), colour, opacity: 0.2, width: 1 });
    }
    const context = Object.assign(this.#context, { globalAlpha: 1, lineWidth: 1.5, fillStyle: colour });
    context.fillText(`grid ${Number(gap.toPrecision(1))}`, width - 32, 62);
    AXES.forEach((axisColour, axis) => {
      const [dx, dy] = [this.#lens.view[axis], this.#lens.view[4 + axis]];
      context.fillStyle = context.strokeStyle = axisColour;
      context.beginPath();
      context.moveTo(width - 32, 32);
      context.lineTo(width - 32 + 16 * dx, 32 + 16 * dy);
      context.stroke();
      context.fillText("xyz"[axis], width - 32 + 23 * dx, 32 + 23 * dy);
    });
  }
}
