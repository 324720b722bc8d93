/** A curve's derivative, integral or normalised form. */

import { summarise } from "../statistics.js";

/** @import { Curve } from "./specs.js" */
/** @typedef {(step: number) => number} Time In seconds; NaN if there is no clock. */

/** @type {(time: Time, step: number) => number} */
const periodBefore = (time, step) => time(step) - time(step - 1) || 1;

/**
 * The change since the step before, so that a leap shows where it lands. The first step repeats the second.
 * @type {(values: Float64Array, time: Time) => Float64Array}
 */
export const derivative = (values, time) =>
  values.map((_, at) => {
    const step = Math.max(at, 1);
    return (values[step] - values[step - 1]) / periodBefore(time, step);
  });

/**
 * Each value holds until the next step. A missing one adds nothing, and leaves a gap.
 * @type {(values: Float64Array, time: Time) => Float64Array}
 */
export function integral(values, time) {
  let sum = 0;
  return values.map((value, step) => {
    if (step && Number.isFinite(values[step - 1])) sum += values[step - 1] * periodBefore(time, step);
    return Number.isFinite(value) ? sum : NaN;
  });
}

/**
 * A run of predictions carries on the recorded integral from its first step. A lone one would only repeat the recording.
 * @type {(values: Float64Array, time: Time, recorded: Float64Array) => Float64Array}
 */
function integralFrom(values, time, recorded) {
  let sum = NaN;
  return values.map((value, step) => {
    const follows = Number.isFinite(values[step - 1]);
    sum = follows ? sum + values[step - 1] * periodBefore(time, step) : recorded[step];
    return Number.isFinite(value) && (follows || Number.isFinite(values[step + 1])) ? sum : NaN;
  });
}

/**
 * Turns a value into standard deviations from the mean of these.
 * @param {Float64Array} values
 */
function normaliser(values) {
  const { mean, std } = summarise(values, [0, values.length - 1]);
  return (/** @type {number} */ value) => (value - (mean ?? NaN)) / (std || 1);
}

/** @param {Curve} curve Counts, choices, flags and rewards stay as they are. */
export const isShapeable = ({ signal }) => signal.type === "real" && signal.role !== "reward";

/** @type {(curve: Curve, view: {curves: string, normalise: boolean}) => Curve} */
export function shaped(curve, { curves, normalise }) {
  if (!isShapeable(curve) || (curves === "values" && !normalise)) return curve;
  /** @type {Float64Array | undefined} */
  let known;
  /** @type {Float64Array} The values before they are normalised. */
  let changed = new Float64Array();
  let scale = (/** @type {number} */ value) => value;
  function values() {
    const stored = curve.values();
    if (known || !stored) return known;
    changed = curves === "values" ? stored : (curves === "integral" ? integral : derivative)(stored, curve.time);
    if (normalise) scale = normaliser(changed);
    known = changed.map(scale);
    return known;
  }
  function band() {
    const stored = curves === "values" && values() ? curve.band?.() : undefined;
    return stored && { low: stored.low.map(scale), high: stored.high.map(scale) };
  }
  /** @type {(predicted: Float64Array, first: number) => Float64Array} */
  function shapePrediction(predicted, first) {
    const time = (/** @type {number} */ ahead) => curve.timeOfStep?.(first + ahead) ?? NaN;
    values();
    if (curves === "values") return predicted.map(scale);
    if (curves === "derivative") return derivative(predicted, time).map(scale);
    // The integral of a signal with its own rate has no value at a step, from which a chunk could start.
    return integralFrom(predicted, time, curve.stepOf ? new Float64Array() : changed.subarray(first)).map(scale);
  }
  return { ...curve, values, band, shapePrediction, bounds: undefined };
}

/** @type {(view: {curves: string, normalise: boolean}, hasTimes: boolean) => string} */
export function shapeCaption({ curves, normalise }, hasTimes) {
  const unit = hasTimes ? "second" : "step";
  const captions = { derivative: `change per ${unit}`, integral: `integral over ${unit}s` };
  return [Reflect.get(captions, curves), normalise && "normalised"].filter(Boolean).join(", ");
}
