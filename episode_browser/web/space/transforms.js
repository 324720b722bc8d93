/** Rigid transforms. */

/** @import { Point, Transform } from "./types.js" */

export const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0];

/** @type {(outer: Transform, inner: Transform) => Transform} */
export function compose(outer, inner) {
  const product = new Array(12);
  for (let row = 0; row < 12; row += 4) {
    for (let column = 0; column < 4; column++) {
      const sum = outer[row] * inner[column] + outer[row + 1] * inner[4 + column] + outer[row + 2] * inner[8 + column];
      product[row + column] = column === 3 ? sum + outer[row + 3] : sum;
    }
  }
  return product;
}

/** @type {(transform: Transform, point: Point) => Point} */
export const apply = (transform, [x, y, z]) =>
  [0, 4, 8].map((row) => transform[row] * x + transform[row + 1] * y + transform[row + 2] * z + transform[row + 3]);

/** @param {Transform} transform */
export const originOf = (transform) => [transform[3], transform[7], transform[11]];

/** @param {Point} point */
export const translation = ([x, y, z]) => [1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z];

/** @param {number[]} quaternion x, y, z and w, of any length. */
function fromQuaternion(quaternion) {
  const [x, y, z, w] = quaternion.map((part) => part / Math.hypot(...quaternion));
  return [
    [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), 0],
    [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), 0],
    [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), 0],
  ].flat();
}

/** @type {(axis: Point, angle: number) => Transform} */
export const rotation = (axis, angle) =>
  fromQuaternion([...axis.map((part) => part * Math.sin(angle / 2)), Math.cos(angle / 2)]);

/**
 * The ways in which an orientation is stored. Roll, pitch and yaw turn about the fixed x, y and z, as in a URDF.
 * @type {Record<string, {title: string, size: number, read: (values: number[]) => Transform}>}
 */
export const ORIENTATIONS = {
  rpy: {
    title: "roll, pitch and yaw",
    size: 3,
    read: ([roll, pitch, yaw]) =>
      compose(rotation([0, 0, 1], yaw), compose(rotation([0, 1, 0], pitch), rotation([1, 0, 0], roll))),
  },
  degrees: {
    title: "roll, pitch and yaw in degrees",
    size: 3,
    read: (angles) => ORIENTATIONS.rpy.read(angles.map((angle) => (angle * Math.PI) / 180)),
  },
  rotvec: {
    title: "a rotation vector",
    size: 3,
    read: (vector) =>
      rotation(
        vector.map((part) => part / (Math.hypot(...vector) || 1)),
        Math.hypot(...vector),
      ),
  },
  xyzw: { title: "a quaternion x, y, z, w", size: 4, read: fromQuaternion },
  wxyz: { title: "a quaternion w, x, y, z", size: 4, read: ([w, ...rest]) => fromQuaternion([...rest, w]) },
};
