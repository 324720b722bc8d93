/** Turns a stored value into a joint's position, in radians or metres. */

/** @import { Drive, Joint } from "./types.js" */

const DEGREE = Math.PI / 180;
const TICKS = 4096; // a turn of a hobby servo, whose middle is straight ahead

/**
 * A unit with a `span` stands for the joint's whole range.
 * @type {Record<string, {title: string, kind?: "turning" | "sliding", scale?: number, zero?: number, span?: number[]}>}
 */
const UNITS = {
  radians: { title: "radians", kind: "turning", scale: 1 },
  degrees: { title: "degrees", kind: "turning", scale: DEGREE },
  ticks: { title: "ticks, 4,096 a turn", kind: "turning", scale: (2 * Math.PI) / TICKS, zero: TICKS / 2 },
  metres: { title: "metres", kind: "sliding", scale: 1 },
  millimetres: { title: "millimetres", kind: "sliding", scale: 0.001 },
  share: { title: "range, 0 to 1", span: [0, 1] },
  percent: { title: "range, 0 to 100", span: [0, 100] },
  "signed percent": { title: "range, -100 to 100", span: [-100, 100] },
};

/** @param {Joint} joint */
export const unitsFor = ({ kind, limits }) =>
  Object.entries(UNITS).filter(([, unit]) =>
    unit.span ? limits : unit.kind === (kind === "prismatic" ? "sliding" : "turning"),
  );

/** @type {(joint: Joint, drive: Drive, value: number) => number} */
export function positionOf({ kind, limits }, { unit, sign, offset }, value) {
  const { scale = 1, zero = 0, span } = UNITS[unit];
  const shift = offset * (kind === "prismatic" ? 0.001 : DEGREE);
  if (!span || !limits) return sign * scale * (value - zero) + shift;
  const [from, to] = sign < 0 ? [limits[1], limits[0]] : limits;
  return from + ((to - from) * (value - span[0])) / (span[1] - span[0]) + shift;
}
