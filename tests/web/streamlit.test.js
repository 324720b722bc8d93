import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

const WEB = path.join(import.meta.dirname, "../../episode_browser/web");
const SIGNS = {
  "its name": /streamlit/i,
  "its test ids and state": /data-test|dataset\.test/,
  "its classes and storage keys": /\bst[A-Z]\w+|\bst-(key|emotion)/,
  "its theme's variables": /--st-/,
  "its root element": /#root:|#root [>~{]|["'`]#root/,
  "a faked popstate": /new PopStateEvent|new \w*Event\(.popstate/,
  "its way to mount a component": /function mount\b|const mount\b/,
  "the early player": /eb-early/,
};
const files = readdirSync(WEB, { recursive: true }).filter((file) => /\.(js|css)$/.test(file));
const isStreamlits = (file) => file.startsWith(path.join("hosts", "streamlit", path.sep));

for (const [name, sign] of Object.entries(SIGNS))
  test(`only hosts/streamlit knows of Streamlit: ${name}`, () => {
    const knowing = files.filter((file) => sign.test(readFileSync(path.join(WEB, file), "utf8")));
    assert.ok(knowing.some(isStreamlits), "the pattern no longer finds anything");
    assert.deepEqual(
      knowing.filter((file) => !isStreamlits(file)),
      [],
    );
  });
