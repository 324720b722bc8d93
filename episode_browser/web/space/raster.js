/**
 * Draws shaded triangles with a depth buffer. It needs no WebGL, which remote desktops lack, and which a browser without a
 * graphics card emulates too slowly to leave the cameras their frames.
 */

import { compose } from "./transforms.js";

/** @import { Body, Shape, Transform } from "./types.js" */

const GREY = [0.72, 0.75, 0.8];
const LIGHT = [-0.35, -0.6, -0.72]; // from the upper left of the eye
const AMBIENT = 0.42;
const MIN_BRIGHTNESS = 0.22; // so that a black part still shows its form

export class Raster {
  #canvas = document.createElement("canvas");
  #image = new ImageData(1, 1);
  #pixels = new Uint32Array(1);
  #nearness = new Float32Array(1);
  /** For each vertex: x, y and z as the eye sees them, then x and y on the canvas. */
  #seen = new Float32Array(0);

  /**
   * @param {Body[]} bodies
   * @param {import("./orbit.js").Lens} lens
   * @param {{width: number, height: number}} size
   */
  draw(bodies, lens, { width, height }) {
    if (this.#image.width !== width || this.#image.height !== height) {
      Object.assign(this.#canvas, { width, height });
      this.#image = new ImageData(width, height);
      [this.#pixels, this.#nearness] = [new Uint32Array(this.#image.data.buffer), new Float32Array(width * height)];
    }
    this.#pixels.fill(0);
    this.#nearness.fill(0);
    for (const { shapes, links, tint } of bodies) {
      for (const shape of shapes) {
        const frame = links.get(shape.link);
        if (!frame?.every(Number.isFinite)) continue;
        this.#project(shape.vertices, compose(lens.view, frame), lens);
        this.#shade(shape, tint ? channelsOf(tint) : (shape.colour ?? GREY));
      }
    }
    this.#canvas.getContext("2d")?.putImageData(this.#image, 0, 0);
    return this.#canvas;
  }

  /** @type {(vertices: number[], to: Transform, lens: import("./orbit.js").Lens) => void} */
  #project = (vertices, to, { focal, middle }) => {
    if (this.#seen.length < 2 * vertices.length) this.#seen = new Float32Array(2 * vertices.length);
    const seen = this.#seen;
    for (let from = 0, at = 0; from < vertices.length; from += 3, at += 5) {
      for (let axis = 0, row = 0; axis < 3; axis++, row += 4) {
        seen[at + axis] =
          to[row] * vertices[from] + to[row + 1] * vertices[from + 1] + to[row + 2] * vertices[from + 2] + to[row + 3];
      }
      const scale = seen[at + 2] > 0 ? focal / seen[at + 2] : NaN;
      seen[at + 3] = middle[0] + scale * seen[at];
      seen[at + 4] = middle[1] + scale * seen[at + 1];
    }
  };

  /** @type {(shape: Shape, colour: number[]) => void} */
  #shade = ({ triangles }, colour) => {
    const seen = this.#seen;
    const [red, green, blue] = colour.map((part) => 255 * Math.min(Math.max(part, MIN_BRIGHTNESS), 1));
    for (let at = 0; at < triangles.length; at += 3) {
      const a = 5 * triangles[at],
        b = 5 * triangles[at + 1],
        c = 5 * triangles[at + 2];
      const ux = seen[b] - seen[a],
        uy = seen[b + 1] - seen[a + 1],
        uz = seen[b + 2] - seen[a + 2];
      const vx = seen[c] - seen[a],
        vy = seen[c + 1] - seen[a + 1],
        vz = seen[c + 2] - seen[a + 2];
      const nx = uy * vz - uz * vy,
        ny = uz * vx - ux * vz,
        nz = ux * vy - uy * vx;
      const facing = Math.abs(nx * LIGHT[0] + ny * LIGHT[1] + nz * LIGHT[2]) / Math.sqrt(nx * nx + ny * ny + nz * nz);
      const light = AMBIENT + (1 - AMBIENT) * Math.min(facing, 1);
      this.#fill(a, b, c, 0xff000000 | ((blue * light) << 16) | ((green * light) << 8) | (red * light));
    }
  };

  /** @type {(a: number, b: number, c: number, colour: number) => void} */
  #fill = (a, b, c, colour) => {
    const seen = this.#seen,
      pixels = this.#pixels,
      nearness = this.#nearness;
    const { width, height } = this.#image;
    if (seen[a + 4] > seen[b + 4]) return this.#fill(b, a, c, colour);
    if (seen[b + 4] > seen[c + 4]) return this.#fill(a, c, b, colour);
    const ax = seen[a + 3],
      ay = seen[a + 4],
      bx = seen[b + 3],
      by = seen[b + 4],
      cx = seen[c + 3],
      cy = seen[c + 4];
    const area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay);
    if (!area) return;
    // One over the depth changes evenly across the canvas.
    const near = 1 / seen[a + 2],
      toB = 1 / seen[b + 2] - near,
      toC = 1 / seen[c + 2] - near;
    const perX = (toB * (cy - ay) - toC * (by - ay)) / area,
      perY = (toC * (bx - ax) - toB * (cx - ax)) / area;
    for (let y = Math.max(Math.ceil(ay), 0); y < cy && y < height; y++) {
      const long = ax + ((cx - ax) * (y - ay)) / (cy - ay);
      const short = y < by ? ax + ((bx - ax) * (y - ay)) / (by - ay) : bx + ((cx - bx) * (y - by)) / (cy - by);
      const end = Math.min(Math.max(long, short), width);
      for (let x = Math.max(Math.ceil(Math.min(long, short)), 0); x < end; x++) {
        const here = near + perX * (x - ax) + perY * (y - ay);
        if (here <= nearness[y * width + x]) continue;
        nearness[y * width + x] = here;
        pixels[y * width + x] = colour;
      }
    }
  };
}

/** @param {string} colour As in #0072b2. */
const channelsOf = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16) / 255);
