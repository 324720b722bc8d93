import assert from "node:assert/strict";
import { test } from "node:test";

import { fitPictures } from "../../episode_browser/web/player/camera-layout.js";
import { formatNumber, numberFormat, withoutPadding } from "../../episode_browser/web/shared/format.js";
import { readRecords } from "../../episode_browser/web/player/frames/records.js";
import { playbackOrder, stepsWhilePlaying } from "../../episode_browser/web/player/frames/order.js";
import { Track } from "../../episode_browser/web/player/frames/track.js";
import { thinDiscrete } from "../../episode_browser/web/player/plots/discrete.js";
import { summarise } from "../../episode_browser/web/player/statistics.js";

const record = (step, kind, payload) => [step % 256, step >> 8, 0, 0, kind, payload.length, 0, 0, 0, ...payload];

test("a small deviation around a large value survives", () => {
  const { mean, std, skipped } = summarise(Float64Array.of(1e9 + 0.25, NaN, 1e9 - 0.25, Infinity, 7), [0, 3]);
  assert.deepEqual({ mean, std, skipped }, { mean: 1e9, std: 0.25, skipped: 2 });
  assert.equal(summarise(new Float64Array(7).fill(0.1), [0, 6]).std, 0);
  assert.equal(summarise(Float64Array.of(NaN), [0, 0]).mean, null);
});

test("small numbers never read as zero", () => {
  assert.deepEqual(
    [0, 2e-7, -0.05, 1234.56, NaN, undefined].map((value) => formatNumber(value)),
    ["0", "2.00e-7", "-0.0500", "1235", "NaN", "–"],
  );
});

test("values that share their first digits show those that vary, and none that the type lacks", () => {
  const written = (extent, values, digits) => values.map(numberFormat(extent, digits)).map(withoutPadding);
  const encoder = [2047.5, Math.fround(2056.4)];
  const extent = { low: encoder[0], high: encoder[1], precision: 24 };
  assert.deepEqual(written(extent, encoder, 3), ["2047.5", "2056.4"]);
  assert.deepEqual(written({ ...extent, values: new Float64Array(1e6).fill(encoder[1]) }, encoder, 6), [
    "2047.5",
    "2056.4",
  ]);
  const clock = [1712345678.5, 1712345678.5333, 1712346678.5];
  assert.deepEqual(written({ low: clock[0], high: clock[2], values: new Float64Array(30000).fill(clock[1]) }, clock), [
    "1712345678.5",
    "1712345678.53",
    "1712346678.5",
  ]);
  assert.deepEqual(written({ low: clock[0], high: clock[0] }, [1712345678]), ["1712345678"]);
  assert.deepEqual(written({ low: -1, high: 1 }, [0.123456, 2e-7, 0, NaN]), ["0.1235", "2e-7", "0", "NaN"]);
  assert.equal(numberFormat({ low: 2047, high: 2049, values: Float64Array.of(2047, 2048.5, NaN) })(2047), "2047.0");
  const nanoseconds = Number(1712345678490123452n);
  assert.deepEqual(written({ low: nanoseconds, high: nanoseconds + 1024 }, [nanoseconds]), ["1.71234567849012e+18"]);
});

test("records are read wherever the stream is split, and a cut one is an error", async () => {
  const bytes = Uint8Array.from([...record(300, 0, [1, 2, 3]), ...record(4, 1, [110, 111])]);
  for (let split = 0; split <= bytes.length; split++) {
    const read = [];
    const body = ReadableStream.from([bytes.slice(0, split), bytes.slice(split)]);
    await readRecords(body, ({ step, picture, failure }) => read.push([step, picture?.size ?? failure]));
    assert.deepEqual(read, [
      [300, 3],
      [4, "no"],
    ]);
  }
  await assert.rejects(readRecords(ReadableStream.from([bytes.slice(0, -1)]), () => {}));
});

/** Answers each step with as many bytes as the height that was asked for. */
function trackOf(context) {
  const fetch = context.mock.method(globalThis, "fetch", async (url) => {
    const query = new URLSearchParams(url);
    const payload = Array(Number(query.get("height"))).fill(0);
    return new Response(
      Uint8Array.from(
        query
          .get("steps")
          .split(",")
          .flatMap((step) => record(Number(step), 0, payload)),
      ),
    );
  });
  const track = new Track("?", { withdraw() {} }, () => {});
  track.resize(100);
  return { track, asked: () => fetch.mock.calls.map((call) => call.arguments[0]) };
}

async function until(condition) {
  for (let turn = 0; turn < 5000 && !condition(); turn++) await new Promise(setTimeout);
  assert.ok(condition());
}

test("a track fetches its frames again for a larger picture, but not for a smaller one", async (context) => {
  const { track, asked } = trackOf(context);
  track.follow({ fetch: [4, 5], decode: [], budget: 10_000 });
  for (const height of [100, 60, 200]) {
    track.resize(height);
    await until(() => track.holds(5));
  }
  assert.deepEqual(asked(), ["?height=100&steps=4,5", "?height=200&steps=4,5"]);
});

test("a track keeps to its budget, nearest the playhead", async (context) => {
  const { track } = trackOf(context);
  const all = [...Array(1000).keys()];
  for (const start of [0, 500]) {
    track.follow({ fetch: all.slice(start), decode: [], budget: 10_000 });
    await until(() => track.holds(start + 80));
  }
  const held = all.filter((step) => track.holds(step));
  assert.ok(held.length <= 100, `${held.length} frames of 100 bytes`);
  assert.ok(held.includes(500) && !held.includes(0));
});

test("fast playback skips evenly, ends on the last step and wraps", () => {
  const route = playbackOrder({ range: [10, 37], loop: true, rate: 30, speed: 8, extent: [0, 99] });
  assert.deepEqual(stepsWhilePlaying(route, 21), [21, 24, 32, 37, 10, 16]);
});

test("thinning a discrete track keeps a rare value between two common ones", () => {
  const actions = Float64Array.from({ length: 30_000 }, (_, step) => (step === 12_345 ? 1 : 2 * (step % 2)));
  const steps = thinDiscrete(actions, [0, 29_999], 100);
  assert.deepEqual([steps.length, steps.includes(12_345)], [201, true]);
});

test("pictures fit their box", () => {
  assert.deepEqual(fitPictures([2, 1], 608, 600), { pictureHeight: 270, width: 540, height: 600 });
  assert.deepEqual(fitPictures([2, 1], 608, 300), { pictureHeight: 200, width: 608, height: 226 });
});
