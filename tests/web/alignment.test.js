import assert from "node:assert/strict";
import { test } from "node:test";

import { byMatches, byTime } from "../../episode_browser/web/compare/alignment.js";
import { cameraViews } from "../../episode_browser/web/compare/views.js";
import { warp } from "../../episode_browser/web/compare/warping.js";
import { apply, ORIENTATIONS } from "../../episode_browser/web/space/transforms.js";

const steps = (count) => [...Array(count).keys()];
const atRate = (length, rate) => ({ length, time: (step) => Math.fround(step / rate) });

test("episodes at one rate stay step for step, however long and whatever the rate", () => {
  for (const rate of [30, 29.97, 15, 1 / 0.033]) {
    const { length, placings } = byTime([atRate(20_000, rate), atRate(50, rate)], [0, 0]);
    assert.equal(length, 20_000);
    assert.deepEqual(steps(length).map(placings[0].stepAt), steps(length));
    assert.deepEqual([49, 50].map(placings[1].stepAt), [49, 50]);
  }
});

test("a slower episode shows its latest step, and anchors meet", () => {
  const { zero, placings } = byTime([atRate(30, 30), atRate(10, 10)], [3, 5]);
  assert.deepEqual(
    placings.map(({ stepAt }) => stepAt(zero)),
    [3, 5],
  );
  assert.deepEqual(
    [-1, 1, 2, 3].map((ahead) => placings[1].stepAt(zero + ahead)),
    [4, 5, 5, 6],
  );
  assert.equal(placings[0].stepAt(0), -1);
});

test("a planted warp is found, also in episodes too long to compare in full", () => {
  for (const count of [200, 6000]) {
    const pose = (share) => [Math.sin(5 * share), Math.cos(3 * share)];
    const dimensions = (shares) => [0, 1].map((axis) => shares.map((share) => pose(share)[axis]));
    const even = steps(count).map((step) => step / (count - 1));
    const matches = warp(dimensions(even), dimensions(even.map((share) => share ** 2)));
    const errors = even.map((share, step) => Math.abs((matches[step] / (count - 1)) ** 2 - share));
    assert.ok(Math.max(...errors) < 0.01);
    assert.ok(matches.every((step, at) => !at || step >= matches[at - 1]));
  }
});

test("a warped curve's steps lie at the ticks that show them", () => {
  const { place } = byMatches([[0, 0, 0, 4, 5]]).placings[0];
  assert.deepEqual([0, 2, 4, 5].map(place), [1, 2.5, 3, 4]);
});

test("cameras are paired by name before they are by order", () => {
  const views = cameraViews(
    [
      ["a.top", "a.wrist"],
      ["b/wrist", "b/side", "b/more"],
    ].map((own) => own.map((name) => ({ name }))),
  );
  assert.deepEqual(
    views.map(({ cameras }) => cameras.map((camera) => camera?.name)),
    [
      ["a.top", "b/side"],
      ["a.wrist", "b/wrist"],
      [undefined, "b/more"],
    ],
  );
});

test("every spelling of a turn that takes x to y and y to z does so", () => {
  const third = (2 * Math.PI) / 3 / Math.sqrt(3);
  const spellings = {
    rpy: [Math.PI / 2, 0, Math.PI / 2],
    degrees: [90, 0, 90],
    rotvec: [third, third, third],
    xyzw: [1, 1, 1, 1],
  };
  for (const [kind, values] of Object.entries(spellings))
    assert.deepEqual(apply(ORIENTATIONS[kind].read(values), [1, 2, 3]).map(Math.round), [3, 1, 2]);
  assert.deepEqual(ORIENTATIONS.wxyz.read([4, 1, 2, 3]), ORIENTATIONS.xyzw.read([1, 2, 3, 4]));
});
