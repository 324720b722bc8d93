import assert from "node:assert/strict";
import { test } from "node:test";

import { beingTyped, joined, subjectOf, taskSearch } from "../../episode_browser/web/dataset/episodes/completion.js";
import { Layout } from "../../episode_browser/web/dataset/episodes/layout.js";

const named = (name, sql = name) => ({ name, sql });
const NAMES = { columns: [named("task"), named("steps")], dimensions: [named("step"), named("a[x]", '"a[x]"')] };

test("groups begin a new line, below a heading", () => {
  // The lines are 0 1 2, 3, then 4 5, then 6 7 8, 9.
  const layout = new Layout([4, 2, 4], 10, 3, 100);
  assert.equal(layout.height, 5 * 100 + 3 * 34);
  assert.deepEqual(layout.placeOf(5), { top: 268, column: 1 });
  assert.deepEqual(
    [-5, 133, 134, 240, 268, 9999].map((y) => layout.indexAt(y)),
    [0, 0, 3, 4, 4, 10],
  );
  const moves = (direction) => [...Array(10).keys()].map((index) => layout.beside(index, direction));
  assert.deepEqual(moves(1), [3, 3, 3, 4, 6, 7, 9, 9, 9, 9]);
  assert.deepEqual(moves(-1), [0, 1, 2, 0, 3, 3, 4, 5, 5, 6]);
});

test("the condition being typed is found, whatever stands in quotation marks", () => {
  assert.deepEqual(beingTyped("steps > 3 and ta"), { before: "steps > 3 and ", clause: "ta", word: "ta" });
  assert.deepEqual(beingTyped("task = 'cup and sa"), { before: "", clause: "task = 'cup and sa", word: "" });
  assert.equal(beingTyped('not ("a[x or').word, '"a[x or');
  assert.equal(beingTyped("1 < observation.state[z").word, "observation.state[z");
  assert.deepEqual(
    ["steps >", "step=", "steps", '"a[x]" ', "A[X]<"].map((clause) => subjectOf(clause, NAMES)?.name),
    ["steps", "step", undefined, "a[x]", "a[x]"],
  );
});

test("a further condition narrows all that came before", () => {
  assert.equal(joined("a or b", "c"), "(a or b) and c");
  assert.equal(joined("task = 'a or b'", "c"), "task = 'a or b' and c");
  assert.equal(joined(" ", "c"), "c");
});

test("plain words search the tasks, and SQL does not", () => {
  assert.equal(taskSearch("robot's cup", NAMES), "mentions(task, 'robot''s') and mentions(task, 'cup')");
  for (const sql of ["stepz > 3", "steps between 1 and 2", "'a' in tags", "stepz between 1 and 2", "not x"])
    assert.equal(taskSearch(sql, NAMES), undefined, sql);
});
