import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";

import { prepareFirstFrames } from "../../episode_browser/web/player/frames/first-frames.js";
import { VideoTrack } from "../../episode_browser/web/player/frames/video-track.js";
import { intercept } from "../../episode_browser/web/shared/transport.js";

const ONE_KEYFRAME = new Uint8Array([0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 7]);

class Decoder {
  decodeQueueSize = 0;
  constructor({ output }) {
    this.decode = ({ timestamp }) => queueMicrotask(() => output({ timestamp, close() {} }));
  }
  configure() {}
  close() {}
  async flush() {}
}

for (const isDecoded of [true, false])
  test(`a first frame that is still being prepared is ${isDecoded ? "adopted" : "decoded anew if that fails"}`, async () => {
    const [made, bitmaps] = [[], []];
    Object.assign(globalThis, {
      window: globalThis,
      VideoDecoder: Decoder,
      EncodedVideoChunk: Object,
      createImageBitmap: () => new Promise((resolve, reject) => bitmaps.push({ resolve, reject })),
      requestAnimationFrame: (paint) => paint(),
    });
    const [camera, url, bitmap] = [{ width: 8, height: 8 }, `slow-${isDecoded}?`, { close() {} }];
    intercept(url, async () => new Response(ONE_KEYFRAME));
    prepareFirstFrames([{ camera, url }]);
    await pause(20);
    const track = new VideoTrack(camera, url, { withdraw() {} }, () => made.push(track.frame(0)));
    track.follow({ fetch: [0], decode: [0], budget: 1e6 });
    if (!isDecoded) bitmaps.shift().reject(new Error("No memory"));
    await pause(20);
    assert.equal(bitmaps.length, 1);
    bitmaps[0].resolve(bitmap);
    await pause(0);
    assert.deepEqual(made, [{ bitmap }]);
  });

test("pictures that take over before a prepared frame is painted are still fetched after it", async () => {
  const [paints, pictureRequests, camera] = [[], [], { width: 8, height: 8 }];
  Object.assign(globalThis, {
    window: globalThis,
    VideoDecoder: Decoder,
    EncodedVideoChunk: Object,
    createImageBitmap: async () => ({ close() {} }),
    requestAnimationFrame: (paint) => paints.push(paint),
  });
  intercept("camera?", async (query, { signal }) => {
    if (query === "packets=0") return new Response(ONE_KEYFRAME);
    if (query.startsWith("packets=")) return new Response("", { status: 422 });
    return new Promise(() => pictureRequests.push({ query, signal }));
  });
  const settle = () => pause(0);
  prepareFirstFrames([{ camera, url: "camera?" }]);
  await settle();
  const track = new VideoTrack(camera, "camera?", { withdraw() {} }, () => {});
  track.resize(8);
  track.follow({ fetch: [5], decode: [5], budget: 1e6 });
  await settle();
  assert.equal(paints.length, 1);
  paints[0]();
  await settle();
  const requests = pictureRequests.map(({ query, signal }) => [query, signal.aborted]);
  assert.deepEqual(requests, [["height=8&steps=5", false]]);
});
