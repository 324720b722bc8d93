import assert from "node:assert/strict";
import process from "node:process";
import { test } from "node:test";

import fc from "fast-check";

import { defaultView, readView, writeView } from "../../episode_browser/web/player/view-link.js";

fc.configureGlobal({ seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 500) });

const LENGTH = 50;
const awkward = fc.string({ unit: fc.constantFrom(..."ab,: &=#%+-.é019"), maxLength: 4 });

function manifestOf(names) {
  const signals = names.map((name) => ({ name, plottable: true, shown: true }));
  const cameras = names.map((name) => ({ name, variants: ["near", "a,b"] }));
  return { length: LENGTH, fps: null, hasTimes: true, cameras, signals, policies: names, groups: [] };
}

const changesAmong = (names) =>
  fc.record({
    step: fc.nat(LENGTH - 1),
    range: fc.option(fc.tuple(fc.nat(20), fc.integer({ min: 21, max: LENGTH - 1 }))),
    loop: fc.boolean(),
    speed: fc.constantFrom(0.25, 1, 8),
    rate: fc.constantFrom(3, 10),
    axis: fc.constantFrom("step", "time"),
    tab: fc.constantFrom("plots", "schema"),
    cameras: fc.subarray(names),
    signals: fc.subarray(names),
    policies: fc.subarray(names),
    flip: fc.subarray(names),
    solo: fc.subarray(names.map((name) => `x[0,1]:${name}`)),
    variants: fc.subarray(names.map((name) => `${name}:a,b`)),
    enlarged: fc.option(fc.constantFrom(...names)),
  });

test("any view survives its link, whatever the names", () => {
  const cases = fc
    .uniqueArray(awkward.filter(Boolean), { minLength: 1, maxLength: 4 })
    .chain((names) => fc.tuple(fc.constant(manifestOf(names)), changesAmong(names)));
  fc.assert(
    fc.property(cases, ([manifest, changes]) => {
      const view = { ...defaultView(manifest), ...changes };
      const link = new URLSearchParams(String(new URLSearchParams(writeView(view, manifest))));
      assert.deepEqual(readView(link, manifest), { view, problems: [] });
    }),
  );
});

test("any link gives a view that the episode can show, and says when the step is another", () => {
  const manifest = manifestOf(["a", "b"]);
  const numbers = fc.oneof(fc.integer({ min: -5, max: 60 }), fc.double(), fc.bigInt(), fc.constant("9".repeat(400)));
  const ranges = fc.tuple(numbers, numbers).map((ends) => ends.join("-"));
  const values = fc.oneof(awkward, fc.string({ unit: "binary" }), numbers.map(String), ranges);
  const links = fc.array(fc.tuple(fc.constantFrom(...Object.keys(defaultView(manifest))), values));
  const isStep = (value) => Number.isInteger(value) && value >= 0 && value < LENGTH;
  fc.assert(
    fc.property(links, (parameters) => {
      const link = new URLSearchParams(parameters);
      const { view, problems } = readView(link, manifest);
      assert.ok([view.step, ...(view.range ?? [])].every(isStep) && (!view.range || view.range[0] < view.range[1]));
      assert.ok(view.step === Number(link.get("step")) || problems.some(({ text }) => text.includes("asks for step")));
      const named = [...view.cameras, ...view.signals, ...view.flip, ...view.swap, view.enlarged ?? "a"];
      assert.ok(named.every((name) => name === "a" || name === "b"));
    }),
  );
});
