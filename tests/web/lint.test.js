import assert from "node:assert/strict";
import { test } from "node:test";
import { ESLint } from "eslint";

const eslint = new ESLint();

/** Returns what one of our rules says of this code, if it were that file of web/. */
async function complaints(rule, file, code) {
  const [{ messages }] = await eslint.lintText(code, { filePath: `episode_browser/web/${file}` });
  assert.deepEqual(
    messages.filter(({ fatal }) => fatal),
    [],
  );
  return messages.filter(({ ruleId }) => ruleId === `web/${rule}`).map(({ message }) => message);
}

test("a folder imports only from those before it, also in types", async () => {
  for (const [early, late] of [
    ["shared", "player"],
    ["player", "space"],
    ["space", "compare"],
    ["compare", "dataset"],
    ["dataset", "hosts"],
  ])
    for (const form of [
      'import { a } from "PATH";',
      '/** @import { A } from "PATH" */',
      '/** @type {import("PATH").A} */',
    ]) {
      const found = await complaints("direction", `${early}/deep/a.js`, form.replace("PATH", `../../${late}/b.js`));
      assert.match(found.join(), new RegExp(`^${early}/ may not import from ${late}/`));
      assert.deepEqual(await complaints("direction", `${late}/a.js`, form.replace("PATH", `../${early}/b.js`)), []);
    }
});

test("a new folder needs a place in the order", async () => {
  assert.match((await complaints("direction", "other/a.js", "")).join(), /Put this file in one of/);
});
