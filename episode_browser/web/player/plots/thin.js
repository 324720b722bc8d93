/** Thins a long series for drawing without losing a spike or a gap. */

/**
 * The steps to draw: of each stretch its lowest and highest value, and one value that is not finite.
 * @param {Float64Array} values
 * @param {import("../types.js").Span} span
 * @param {number} stretches About the plot's width in pixels.
 */
export function thin(values, [first, last], stretches) {
  const count = last + 1 - first;
  if (count <= 2 * stretches) return Array.from({ length: count }, (_, offset) => first + offset);
  const steps = new Set([first, last]);
  for (let stretch = 0; stretch < stretches; stretch++) {
    const start = first + Math.floor((stretch * count) / stretches);
    const stop = first + Math.floor(((stretch + 1) * count) / stretches);
    let [lowest, highest, gap] = [-1, -1, -1];
    for (let step = start; step < stop; step++) {
      if (!Number.isFinite(values[step])) gap = step;
      else if (lowest < 0) [lowest, highest] = [step, step];
      else if (values[step] < values[lowest]) lowest = step;
      else if (values[step] > values[highest]) highest = step;
    }
    for (const step of [lowest, highest, gap]) if (step >= 0) steps.add(step);
  }
  return [...steps].sort((a, b) => a - b);
}
