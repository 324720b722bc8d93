import assert from "node:assert/strict";
import { test } from "node:test";

import { Tab } from "./tab.js";

const PAUSE_MS = 350;
const HERE = "/base/episode?source=/data/set&episode=";

function manifestOf(id, more) {
  const address = { source: "/data/set", episode: String(id) };
  const contents = { length: 50, fps: 10, cameras: [{ name: "top" }], signals: [], groups: [] };
  return {
    id,
    address,
    requested: address,
    filter: {},
    neighbours: [1, 2, 3, 4, 5],
    urls: { api: "/api" },
    ...contents,
    ...more,
  };
}

/** Returns the address bar of a player of episode 2. `runs` has the link of each run of Streamlit's page. */
function open({ link = `${HERE}2&step=0`, ...more } = {}) {
  const [runs, shown, readAhead, reconnecting] = [[], [], [], []];
  const server = { isConnected: true, answer: async (id) => Response.json(manifestOf(id, more)) };
  const tab = new Tab({
    url: `http://app${link}`,
    fetch: (url) => server.answer(Number(new URL(url, "http://app").searchParams.get("episode"))),
    fakes: {
      "space/tile.js": {},
      "player/signals.js": { readSignalsAhead() {} },
      "player/frames/source.js": { readFramesAhead: ({ id }) => readAhead.push(id) },
    },
  });
  tab.document.querySelector = () => ({ getAttribute: () => (server.isConnected ? "CONNECTED" : "CONNECTING") });
  tab.globals.MutationObserver = class {
    constructor(react) {
      reconnecting.push(react);
    }
    observe() {}
    disconnect() {}
  };
  const reconnect = () => {
    server.isConnected = true;
    for (const react of reconnecting) react();
  };
  const relative = (href) => href.replace("http://app", "");
  const links = () => tab.history.map(relative);
  tab.window.addEventListener("popstate", () => runs.push(relative(tab.location.href)));

  const manifest = manifestOf(2, more);
  const { view } = tab.load("player/view-link.js").readView(tab.location.searchParams, manifest);
  const store = new (tab.load("shared/store.js").Store)(view);
  const closing = new AbortController();
  const context = {
    manifest,
    store,
    notices: tab.notices,
    playhead: { whenShown: async () => {} },
    closed: closing.signal,
  };
  const { AddressBar } = tab.load("hosts/streamlit/address-bar.js");
  const bar = new AddressBar(context, ({ id }) => shown.push(id));
  return { tab, bar, store, server, links, runs, shown, readAhead, reconnect, close: () => closing.abort() };
}

test("the link follows the view, with no new entry in the history and no run of the page", async () => {
  const { tab, bar, store, links, runs } = open();
  store.set({ step: 7, range: [3, 9], flip: ["top"] });
  const link = `${HERE}2&step=7&range=3-9&flip=top`;
  assert.equal(bar.link(), `http://app${link}`, "a copied link does not wait for the address bar");
  await tab.wait(PAUSE_MS);
  assert.deepEqual([links(), runs], [[link], []]);
});

test("playback keeps to Safari's limit on writes, and its last step is written", async () => {
  const { tab, store, links } = open();
  const written = new Set();
  for (let step = 1; step <= 45; step++) {
    store.set({ step });
    await tab.wait(100);
    written.add(tab.location.href);
  }
  assert.ok(written.size >= 10 && written.size <= 15, `${written.size} writes in 4.5 s`);
  await tab.wait(PAUSE_MS);
  assert.deepEqual(links(), [`${HERE}2&step=45`]);
});

const named = (id) => ({ address: manifestOf(id).address, id });
for (const [name, [leave, destination]] of Object.entries({
  "the next episode": [(bar) => bar.goToNeighbour(1), `${HERE}3&step=0&speed=2`],
  "the dataset": [
    (bar) => bar.goToDataset({ finding: "error" }),
    "/base/dataset?source=/data/set&episode=2&finding=error",
  ],
  "a comparison": [(bar) => bar.compare([named(2), named(4)]), "/base/compare?source=/data/set&episodes=2,4"],
  "the same steps in another layout": [
    (bar) => bar.reopen({ source: "/x" }, 2, true),
    "/base/episode?source=/x&episode=2&step=7&range=3-9&speed=2",
  ],
  "other steps in another layout": [
    (bar) => bar.reopen({ source: "/x" }, 0, false),
    "/base/episode?source=/x&episode=0&step=0",
  ],
}))
  test(`the step is written before leaving for ${name}, so that Back finds it`, async () => {
    const { tab, bar, store, links, runs } = open();
    store.set({ step: 7, range: [3, 9], speed: 2 });
    leave(bar);
    await tab.wait(2 * PAUSE_MS);
    assert.deepEqual(links(), [`${HERE}2&step=7&range=3-9&speed=2`, destination]);
    assert.deepEqual(runs, [destination]);
  });

test("the step is written as a click begins, since the click may leave", () => {
  const { tab, store, links } = open();
  store.set({ step: 7 });
  tab.document.dispatchEvent(new Event("pointerdown"));
  assert.deepEqual(links(), [`${HERE}2&step=7`]);
});

test("the filter stays in the link until it is dropped, which keeps the step", () => {
  const { bar, store, links } = open({ link: `${HERE}2&task=lift`, filter: { task: "lift" } });
  store.set({ step: 7 });
  bar.dropFilter();
  assert.deepEqual(links(), [`${HERE}2&task=lift&step=7`, `${HERE}2&step=7`]);
});

for (const other of [
  `${HERE}3&step=1`,
  `${HERE}2&split=test`,
  `${HERE}2&task=lift`,
  "/base/dataset?source=/data/set&episode=2",
])
  test(`a late write leaves another link alone: ${other}`, async () => {
    const { tab, bar, store, links } = open();
    store.set({ step: 7 });
    tab.globals.history.pushState({}, "", other);
    await tab.wait(PAUSE_MS);
    assert.equal(links()[1], other);
    assert.equal(bar.isOurs, false);
    assert.equal(bar.comingEpisode, other.includes("episode=3") ? 3 : undefined);
  });

test("an episode of another dataset is not taken for the coming one, whose keys would review this dataset", () => {
  const { tab, bar } = open();
  tab.globals.history.pushState({}, "", "/base/episode?source=/other&episode=3");
  assert.equal(bar.comingEpisode, undefined);
});

test("a link that spells the dataset otherwise is the player's own, and is put in the usual form", () => {
  const { bar, links } = open({ link: "/base/episode?source=set", requested: { source: "set" } });
  bar.write();
  assert.deepEqual(links(), [`${HERE}2&step=0`]);
});

test("a closed player writes nothing more", async () => {
  const { tab, store, links, close } = open();
  store.set({ step: 7 });
  close();
  store.set({ step: 8 });
  tab.document.dispatchEvent(new Event("pointerdown"));
  await tab.wait(PAUSE_MS);
  assert.deepEqual(links(), [`${HERE}2&step=0`]);
});

test("Back and Forward find each link as it was left", async () => {
  const { tab, bar, store, links } = open({ isRemote: true });
  store.set({ step: 7 });
  bar.goToNeighbour(1);
  tab.go(-1);
  assert.deepEqual([bar.isOurs, bar.parameters().get("step")], [true, "7"]);
  store.set({ step: 8 });
  await tab.wait(PAUSE_MS);
  tab.go(1);
  store.set({ step: 9 });
  await tab.wait(PAUSE_MS);
  assert.deepEqual([bar.comingEpisode, links()], [3, [`${HERE}2&step=8`, `${HERE}3&step=0`]]);
});

test("quick presses add up and stop at the end, and only the last episode is shown and run", async () => {
  const { tab, bar, links, runs, shown } = open();
  for (let press = 0; press < 5; press++) bar.goToNeighbour(1);
  await tab.wait(PAUSE_MS);
  assert.deepEqual(
    links(),
    [2, 3, 4, 5].map((id) => `${HERE}${id}&step=0`),
  );
  assert.deepEqual([shown, runs], [[5], [`${HERE}5&step=0`]]);
});

test("an episode that arrives after Back is not shown", async () => {
  const { tab, bar, shown } = open();
  bar.goToNeighbour(1);
  tab.go(-1);
  await tab.wait(PAUSE_MS);
  assert.deepEqual(shown, []);
});

test("an episode that does not arrive is left to the page, which says why", async () => {
  const { tab, bar, server, shown, runs } = open();
  server.answer = async () => new Response("No.", { status: 422 });
  bar.goToNeighbour(-1);
  await tab.wait(PAUSE_MS);
  assert.deepEqual([shown, runs], [[], [`${HERE}1&step=0`]]);
});

test("presses during an outage skip no episode, and the page runs when the server is back", () => {
  const { tab, bar, server, links, runs, reconnect } = open();
  server.isConnected = false;
  for (let press = 0; press < 3; press++) bar.goToNeighbour(1);
  assert.deepEqual(links(), [`${HERE}2&step=0`, `${HERE}3&step=0`]);
  assert.match(tab.shown.get("next episode").text, /Episode 3 will open/);
  runs.length = 0;
  reconnect();
  assert.deepEqual(runs, [`${HERE}3&step=0`]);
});

test("a restarted server gets the current step, and is not asked too often", async () => {
  const { tab, store, runs, reconnect } = open();
  const forget = () => tab.window.dispatchEvent(new Event("episode-browser:forgotten"));
  store.set({ step: 7 });
  reconnect();
  store.set({ step: 8 });
  forget();
  forget();
  await tab.wait(3000);
  forget();
  assert.deepEqual(
    runs,
    [7, 8, 8].map((step) => `${HERE}2&step=${step}`),
  );
});

test("the way to another page waits until Streamlit has started, but not the way to another episode", async () => {
  const { tab, bar, server, links, shown } = open();
  const { beginStarting, endStarting } = tab.load("hosts/streamlit/starting.js");
  server.isConnected = false;
  beginStarting();
  bar.goToNeighbour(1);
  bar.goToDataset({});
  await tab.wait(0);
  assert.deepEqual([links().at(-1), shown], [`${HERE}3&step=0`, [3]]);
  endStarting();
  assert.match(links().at(-1), /dataset\?/);
});

test("the sidebar's list opens an episode once, however often it is clicked", () => {
  const { tab, links } = open();
  const click = (detail) =>
    tab.window.dispatchEvent(new CustomEvent("episode-browser:open", { detail, cancelable: true }));
  assert.deepEqual([2, 4, 4].map(click), [false, false, false]);
  assert.deepEqual(links(), [`${HERE}2&step=0`, `${HERE}4&step=0`]);
});

test("the next episode is read ahead, unless the dataset is remote", async () => {
  for (const isRemote of [false, true]) {
    const { tab, readAhead } = open({ isRemote });
    await tab.wait(PAUSE_MS);
    assert.deepEqual(readAhead, isRemote ? [] : [3]);
  }
});
