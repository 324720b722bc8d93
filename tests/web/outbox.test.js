import assert from "node:assert/strict";
import { test } from "node:test";

import { Tab } from "./tab.js";

const RETRY_MS = 700;
const unreachable = () => Promise.reject(new TypeError("Failed to fetch"));
const silent = () => new Promise(() => {});
const refusing =
  (status, text = "No.") =>
  async () =>
    new Response(text, { status });
const answering = (answer) => async () => Response.json(answer);

/** Gives the answers that a test has planned, in turn, and then accepts everything. */
class Server {
  requests = [];

  constructor(...planned) {
    this.planned = planned;
  }

  fetch = (url, { body, keepalive }) => {
    this.requests.push({ url, keepalive, body: body instanceof Blob ? body : JSON.parse(body) });
    return (this.planned.shift() ?? answering({ changed: 1 }))();
  };

  get ids() {
    return this.requests.map(({ body }) => body.request ?? "file");
  }
}

/** Given an earlier tab, the new one is its reload or its duplicate. */
function open(server, earlier) {
  const tab = new Tab({ fetch: server.fetch, stored: earlier?.stored });
  const outbox = tab.load("shared/outbox.js");
  const edited = [];
  outbox.showOutbox(tab.notices, new AbortController().signal, (draft) => edited.push(draft));
  return Object.assign(tab, outbox, { edited });
}

const change = (id, more) => ({
  url: "/review",
  body: { request: id, since: 4 },
  label: `do ${id}`,
  dataset: "D",
  ...more,
});
const undo = (id, more) => change(id, { url: "/undo", isUndo: true, ...more });
const importing = () => [change("i", { url: "/import?name=x" }), new Blob(["rows"])];

function click({ onGone, action }) {
  onGone();
  action.run();
}

test("changes are sent in order, each once the one before is answered", async () => {
  let answer;
  const server = new Server(() => new Promise((resolve) => (answer = resolve)));
  const tab = open(server);
  const receipts = ["a", "b", "c"].map((id) => tab.send(change(id)));
  await tab.wait(5000);
  assert.deepEqual(server.ids, ["a"]);
  answer(Response.json({ changed: 2 }));
  assert.deepEqual((await Promise.all(receipts))[0], { changed: 2, label: "do a" });
  assert.deepEqual(server.ids, ["a", "b", "c"]);
  assert.equal(tab.shown.size, 0);
});

const cutOff = async () => ({ ok: true, status: 200, text: unreachable });
for (const [name, outage] of Object.entries({
  unreachable,
  cutOff,
  502: refusing(502),
  503: refusing(503),
  504: refusing(504),
}))
  test(`a change outlasts an outage (${name}) with the same id, and keeps its turn`, async () => {
    const server = new Server(...Array(40).fill(outage));
    const tab = open(server);
    tab.send(change("a"));
    tab.send(change("b"));
    await tab.wait(RETRY_MS);
    assert.match(tab.shown.get("outbox").text, /^2 changes not saved yet/);
    await tab.wait(39 * RETRY_MS);
    assert.deepEqual(server.ids, [...Array(41).fill("a"), "b"]);
    assert.equal(tab.shown.size, 0);
  });

test("a restarted server is given time to open the dataset again, but not for ever", async () => {
  const server = new Server(...Array(31).fill(refusing(404)));
  const tab = open(server);
  let reopenings = 0;
  tab.window.addEventListener("episode-browser:forgotten", () => reopenings++);
  tab.send(change("a"));
  await tab.wait(29 * RETRY_MS);
  assert.deepEqual([reopenings, [...tab.shown.keys()]], [30, ["outbox"]]);
  await tab.wait(RETRY_MS);
  assert.deepEqual([...tab.shown.keys()], ["a"]);
});

test("a refused change holds up no other, and can be tried again", async () => {
  const server = new Server(refusing(500, "The disk is full."));
  const tab = open(server);
  const receipts = await Promise.all([tab.send(change("a")), tab.send(change("b"))]);
  assert.deepEqual(receipts, [undefined, { changed: 1, label: "do b" }]);
  assert.equal(tab.shown.get("a").text, "Not saved: do a. The disk is full.");
  click(tab.shown.get("a"));
  await tab.wait();
  assert.deepEqual(server.ids, ["a", "b", "a"]);
  assert.equal(open(server, tab).shown.size, 0);
});

test("a refusal is shown after a reload until it is dismissed, and is not sent again unasked", async () => {
  const server = new Server(refusing(422));
  const first = open(server);
  await first.send(change("a"));
  const second = open(server, first);
  await second.wait();
  second.shown.get("a").onGone();
  assert.equal(open(server, second).shown.size, 0);
  assert.deepEqual(server.ids, ["a"]);
});

test("a conflict replaces the other change only when asked to", async () => {
  const server = new Server(refusing(412));
  const tab = open(server);
  await tab.send(change("a"));
  await tab.wait(5000);
  assert.equal(server.requests.length, 1);
  click(tab.shown.get("a"));
  await tab.wait();
  assert.deepEqual(server.requests[1].body, { request: "a", since: null });
});

test("a refused text goes back into its editor, also after a reload", async () => {
  const server = new Server(refusing(412));
  const first = open(server);
  await first.send(change("a", { draft: { text: "typed" } }));
  const second = open(server, first);
  click(second.shown.get("a"));
  assert.deepEqual(second.edited, [{ text: "typed" }]);
});

test("a verdict that replaced someone else's says so once", async () => {
  const tab = open(new Server(answering({ changed: 1, overrides: ["Ann", "Bo"] })));
  await tab.send(change("a"));
  assert.match([...tab.shown.keys()].join(), /^Saved: do a\..* Ann and Bo /);
  tab.shown.clear();
  await tab.send(change("b"));
  assert.equal(tab.shown.size, 0);
});

test("a reload sends the changes that were waiting, before any new one, and only those", async () => {
  const first = open(new Server(answering({ changed: 1 }), silent));
  for (const id of ["a", "b", "c"]) first.send(change(id));
  await first.wait();
  const server = new Server();
  const second = open(server, first);
  await second.send(change("d"));
  await open(server, second).wait();
  assert.deepEqual(server.ids, ["b", "c", "d"]);
});

test("a change is stored before anything is awaited, so that an instant reload keeps it", async () => {
  const first = open(new Server(silent));
  first.send(change("a"));
  const server = new Server();
  await open(server, first).wait();
  assert.deepEqual(server.ids, ["a"]);
});

test("two tabs neither wait for nor undo each other's changes", async () => {
  const server = new Server(unreachable);
  const [one, other] = [open(server), open(server)];
  one.send(change("a"));
  await one.wait();
  await other.send(change("b"));
  await one.wait(RETRY_MS);
  await other.send(undo("u"));
  assert.deepEqual(server.ids, ["a", "b", "a", "u"]);
  assert.equal(server.requests[3].body.undo, "b");
  assert.equal(one.lastUndoable("D").request, "a");
});

test("a duplicated tab sends a waiting change with the same id, so the server applies it once", async () => {
  const server = new Server(unreachable);
  const one = open(server);
  one.send(change("a"));
  await one.wait();
  await open(server, one).wait();
  await one.wait(RETRY_MS);
  assert.deepEqual(server.ids, ["a", "a", "a"]);
});

test("undo takes back this dataset's changes, the last first, and passes over those that did nothing", async () => {
  const answers = [{ changed: 1 }, { changed: 0, agreed: 1 }, { changed: 0 }];
  const server = new Server(...answers.map(answering));
  const tab = open(server);
  for (const id of ["a", "b", "nothing"]) tab.send(change(id));
  tab.send(change("elsewhere", { dataset: "E" }));
  const receipts = await Promise.all(["u", "v", "w"].map((id) => tab.send(undo(id))));
  assert.deepEqual(
    receipts.map(({ label }) => label),
    ["do b", "do a", ""],
  );
  assert.deepEqual(
    server.requests.slice(4).map(({ body }) => body.undo),
    ["b", "a"],
  );
});

test("an undo that a reload interrupts takes back the same change, and no further one", async () => {
  const first = open(new Server(answering({ changed: 1 }), answering({ changed: 1 }), silent));
  for (const each of [change("a"), change("b"), undo("u")]) first.send(each);
  await first.wait();
  const server = new Server();
  const second = open(server, first);
  await second.wait();
  assert.deepEqual(
    server.requests.map(({ body }) => [body.request, body.undo]),
    [["u", "b"]],
  );
  assert.equal(second.lastUndoable("D").request, "a");
});

test("an undo that was meant for a refused change does not take back the one before", async () => {
  const server = new Server(answering({ changed: 1 }), refusing(412));
  const tab = open(server);
  await tab.send(change("a"));
  tab.send(change("b"));
  await tab.send(undo("u"));
  await tab.send(undo("v"));
  assert.deepEqual(
    server.requests.slice(2).map(({ body }) => body.undo),
    ["b", "a"],
  );
});

test("a refused undo leaves its change to be undone", async () => {
  const tab = open(new Server(answering({ changed: 1 }), refusing(500)));
  tab.send(change("a"));
  await tab.send(undo("u"));
  assert.equal(tab.lastUndoable("D").request, "a");
});

for (const status of [412, 422])
  test(`an import is never sent again without its file (${status})`, async () => {
    const server = new Server(refusing(status));
    const first = open(server);
    const receipt = first.send(...importing());
    const second = open(server, first);
    await receipt;
    await second.wait();
    assert.deepEqual(server.ids, ["file"]);
    assert.equal(first.shown.get("i").action, undefined);
  });

test("leaving needs no warning with nothing unsent, or with one request that the browser finishes", async () => {
  const server = new Server(answering({ changed: 1 }), silent);
  const tab = open(server);
  await tab.send(...importing());
  assert.equal(tab.warnsBeforeLeaving, false);
  tab.send(change("b"));
  await tab.wait();
  assert.deepEqual([server.requests[1].keepalive, tab.warnsBeforeLeaving], [true, false]);
});

const large = change("a", { body: { request: "a", episodes: Array(10_000).fill(1) } });
for (const [name, [answer, ...sent]] of Object.entries({
  "a change in an outage": [unreachable, [change("a")]],
  "a change behind another": [silent, [change("a")], [change("b")]],
  "a change too large for the browser to finish": [silent, [large]],
  "an import": [silent, importing()],
  "a change behind an import": [silent, importing(), [change("b")]],
}))
  test(`leaving warns of ${name}`, async () => {
    const tab = open(new Server(answer));
    for (const each of sent) tab.send(...each);
    await tab.wait();
    assert.equal(tab.warnsBeforeLeaving, true);
  });

test("a change is sent, and counts as saved, though the tab's storage is full", async () => {
  const tab = open(new Server());
  tab.isStorageFull = true;
  assert.deepEqual(await tab.send(change("a")), { changed: 1, label: "do a" });
  assert.equal(tab.shown.size, 0);
});

test("the page hears of each answer", async () => {
  const tab = open(new Server(refusing(422)));
  let heard = 0;
  tab.window.addEventListener(tab.REVIEWS_CHANGED, () => heard++);
  await Promise.all([tab.send(change("a")), tab.send(change("b"))]);
  assert.equal(heard, 2);
});
