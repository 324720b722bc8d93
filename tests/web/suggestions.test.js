import assert from "node:assert/strict";
import { test } from "node:test";
import { outcomeText, timeText } from "../../episode_browser/web/dataset/suggestions/totals.js";

const row = (id, kept, removed, length = 100) => ({ id, kept, removed, length });
const ABOUT = { fps: null, steps: 1000 };

test("steps that several suggestions remove are counted once, and not at all if they are gone", () => {
  const [reset, idleEnd] = [row(1, [[0, 69]], [[70, 99]]), row(1, [[0, 89]], [[90, 99]])];
  const both = "This drops 1 episode and shortens 1 episode. It removes 130 steps, or 13% of the dataset.";
  assert.equal(outcomeText([idleEnd, row(2, [], [[0, 99]]), reset], [], ABOUT), both);
  assert.match(outcomeText([reset], [idleEnd], ABOUT), /removes 20 steps/);
  assert.match(outcomeText([reset, row(3, [], [], 0)], [], ABOUT), /removes at least 30 steps/);
});

test("times are written in the two largest units", () => {
  const texts = [15, 1190, 1800, 1850, 35_999, 54_000].map((steps) => timeText(steps, 10));
  assert.deepEqual(texts, ["1.5 s", "119 s", "3 min", "3 min 5 s", "1 h", "1 h 30 min"]);
});
