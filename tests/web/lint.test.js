import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { ESLint } from "eslint";
import { PATTERNS } from "./lint/joinable.js";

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

/** By a part of the message, the code that must get it. */
const UNJOINABLE = {
  "joins only `import": [
    'import { x as z } from "./a.js";',
    'import { "x" as x } from "./a.js";',
    'import x from "./a.js";',
    'import x, { y } from "./a.js";',
    'import * as x from "./a.js";',
    'import "./a.js";',
    'import {} from "./a.js";',
    'import { x } from "package";',
    'import { x } from "/a.js";',
    "import { x } from './a.js';",
    'import { x } from "./a.js"',
    'import { x } from "./a.js"; // why',
    'import { x /* } */ } from "./a.js";',
    ' import { x } from "./a.js";',
    'import { x } from "./a.json" with { type: "json" };',
  ],
  "does not hoist": ['x();\nimport { x } from "./a.js";'],
  "joins only `export": [
    "export let x = 1;",
    "export var x = 1;",
    "export const x = 1, y = 2;",
    "export const { x } = {};",
    "export const [x] = [];",
    "export const x$ = 1;",
    "export const $x = 1;",
    "export const café = 1;",
    "export function x$() {}",
    "export function *x() {}",
    "export const\n  x = 1;",
    "/* why */ export const x = 1;",
    "export default 1;",
    "export default function x() {}",
    "const x = 1;\nexport { x };",
    "const x = 1;\nexport {};",
    'export { x } from "./a.js";',
    'export * from "./a.js";',
    'export * as x from "./a.js";',
  ],
  "cannot follow import()": ['export const x = () => import("./a.js");'],
  "no import.meta": ["export const x = () => import.meta.url;"],
  "cannot wait": ["await 1;", "if (1) { await 1; }", "for await (const x of []) x;", "await using x = null;"],
  "`this` is not undefined": ["export const x = () => this;"],
  "uses this name": ["const $load = 1;", "const $loaded = 1;", "const $modules = 1;"],
  "cannot begin with #!": ["#!/usr/bin/env node"],
  "would take this text": [
    'const x = `\nimport { y } from "./a.js";\n`;',
    "const x = `\nexport const y = 1;\n`;",
    "const x = `\n  /** text */\n`;",
    'const x = "\\\nexport const y";',
    "/*\nexport const y = 1;\n*/",
    "/* a\n/** b */\nconst x = 1;",
    "/**/ const x = 1; /* a */",
  ],
};

for (const [message, samples] of Object.entries(UNJOINABLE))
  for (const code of samples)
    test(`the linter refuses ${JSON.stringify(code)}`, async () => {
      const found = await complaints("joinable", "shared/b.js", `${code}\n`);
      assert.ok(
        found.some((each) => each.includes(message)),
        `It said: ${found}`,
      );
    });

test("the linter accepts what the bundler can join", async () => {
  const code = `/** About. */
import {
  a,
  b$,
} from "../shared/a.js";
/** @type {string} */
export const text = \`an import { c } from "./c.js"; and /** a comment */\`;
export class C { own = this; }
export function* each() { return new.target; }
export async function wait() { for await (const x of await a) b$(x, this); }
`;
  assert.deepEqual(await complaints("joinable", "player/b.js", code), []);
  assert.deepEqual(await complaints("joinable", "player/types.js", "/** @typedef {1} One */\nexport {};\n"), []);
});

test("the linter has the bundler's own patterns", () => {
  const bundler = readFileSync(new URL("../../episode_browser/player/bundle.py", import.meta.url), "utf8");
  const patterns = [...bundler.matchAll(/re\.compile\(r(["'])(.*)\1, re\./g)].map((match) => match[2]);
  assert.deepEqual(patterns, Object.values(PATTERNS));
});
