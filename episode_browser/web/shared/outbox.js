/**
 * Sends this tab's changes of reviews, in order. One that cannot be delivered waits, also over a reload, and one that
 * is refused is shown until the user has dealt with it, on whatever page they are by then.
 */

import { counted } from "./format.js";
import { messageOf, OutageError, outlivesPage, post, RefusalError, sleep } from "./request.js";
import { SessionValue } from "./session.js";

/** @import { Changed } from "./review-types.js" */

/**
 * @typedef {object} Letter
 * @property {string} url
 * @property {{request: string} & Record<string, unknown>} body
 * @property {string} label What it does, for messages.
 * @property {string} dataset Names the list of changes that this tab can undo.
 * @property {boolean} [isUndo]
 * @property {any} [draft] The text's editor, to open again if it is refused.
 *
 * @typedef {{letter: Letter, reason: string, isConflict?: boolean}} Refusal
 * @typedef {Changed & {label: string}} Receipt
 */

/** A window event: the reviews may have changed. */
export const REVIEWS_CHANGED = "episode-browser:reviews";
const OUTBOX_CHANGED = "episode-browser:outbox";
const RETRY_MS = 700;
const REOPENING_TRIES = 30;
const UNDOABLE = 500;
/** The status of a refusal to replace what someone else has set meanwhile. */
const CONFLICT = 412;

const waiting = new SessionValue("outbox", /** @type {Letter[]} */ ([]));
const refused = new SessionValue("refused", /** @type {Refusal[]} */ ([]));
const undoable = new SessionValue("undoable", /** @type {{request: string, label: string, dataset: string}[]} */ ([]));
/** @type {string[]} What is to be said of changes that replaced someone else's verdict. */
const remarks = [];
let isStuck = false;
let unsentFiles = 0;
/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/**
 * @param {Letter} letter
 * @param {Blob} [file] Sent in place of the body, and not kept over a reload.
 * @returns {Promise<Receipt | undefined>} Undefined if it was refused.
 */
export function send(letter, file) {
  if (file) unsentFiles++;
  else waiting.value = [...waiting.value, letter];
  return enqueue(letter, file);
}

/** @param {string} dataset */
export const lastUndoable = (dataset) => undoable.value.findLast((each) => each.dataset === dataset);

/** @type {(letter: Letter, file?: Blob) => Promise<Receipt | undefined>} */
function enqueue(letter, file) {
  const receipt = queue.then(async () => {
    try {
      return await (letter.isUndo ? takeBack(letter) : deliver(letter, file));
    } catch (error) {
      const reason = messageOf(error);
      const isConflict = error instanceof RefusalError && error.status === CONFLICT;
      refused.value = [...refused.value, { letter, reason, isConflict }];
      // An undo that was pressed meanwhile is meant for this change, and must not take back an earlier one.
      if (!letter.isUndo && waiting.value.some(({ isUndo }) => isUndo)) makeUndoable(letter);
      return undefined;
    } finally {
      waiting.value = waiting.value.filter((other) => other !== letter);
      if (file) unsentFiles--;
      isStuck = false;
      for (const type of [OUTBOX_CHANGED, REVIEWS_CHANGED]) dispatchEvent(new Event(type));
    }
  });
  queue = receipt;
  return receipt;
}

/** @type {(letter: Letter, file?: Blob) => Promise<Receipt>} */
async function deliver(letter, file) {
  const { url, body, label } = letter;
  const answer = await postPatiently(url, file ?? body);
  if (answer.changed || answer.agreed) makeUndoable(letter);
  const others = answer.overrides?.join(" and ");
  if (others) remarks.push(`Saved: ${label}. That replaces another verdict, which ${others} gave meanwhile.`);
  return { ...answer, label };
}

/** @param {Letter} letter */
function makeUndoable({ body, label, dataset }) {
  undoable.value = [...undoable.value, { request: body.request, label, dataset }].slice(-UNDOABLE);
}

/** @type {(letter: Letter) => Promise<Receipt>} */
async function takeBack({ url, body, dataset }) {
  const last = lastUndoable(dataset);
  if (!last) return { changed: 0, label: "" };
  const answer = await postPatiently(url, { ...body, undo: last.request });
  undoable.value = undoable.value.filter((other) => other !== last);
  return { ...answer, label: last.label };
}

/**
 * The server knows a request by its id, so sending it twice does no harm.
 * @type {(url: string, body: object | Blob) => Promise<Changed>}
 */
async function postPatiently(url, body) {
  for (let forgotten = 0; ;) {
    try {
      return await post(url, body);
    } catch (error) {
      const isForgotten = error instanceof RefusalError && error.status === 404;
      if (isForgotten ? ++forgotten > REOPENING_TRIES : !(error instanceof OutageError)) throw error;
    }
    isStuck = true;
    dispatchEvent(new Event(OUTBOX_CHANGED));
    await sleep(RETRY_MS);
  }
}

/**
 * @param {import("./notices.js").Notices} notices
 * @param {AbortSignal} closed
 * @param {(draft: any) => void} [reopen] Opens the editor of a text that was refused.
 */
export function showOutbox(notices, closed, reopen) {
  /** @type {WeakSet<object>} */
  const shown = new WeakSet();
  function show() {
    const text = `${counted(waiting.value.length || 1, "change")} not saved yet. Keep this tab open: it goes on trying to reach the server.`;
    if (isStuck) notices.post({ text, isLasting: true }, "outbox");
    else notices.withdraw("outbox");
    for (const remark of remarks.splice(0)) notices.post({ text: remark });
    for (const refusal of refused.value.filter((each) => !shown.has(each))) {
      const { letter, reason } = refusal;
      const action = wayOn(refusal, reopen);
      const onGone = () => (refused.value = refused.value.filter((other) => other !== refusal));
      shown.add(refusal);
      const text = `Not saved: ${letter.label}. ${reason}`;
      notices.post({ text, severity: "error", action, onGone }, letter.body.request);
    }
  }
  addEventListener(OUTBOX_CHANGED, show, { signal: closed });
  show();
}

/** @type {(refusal: Refusal, reopen?: (draft: any) => void) => {label: string, run: () => void} | undefined} */
function wayOn({ letter, isConflict }, reopen) {
  if (letter.draft && reopen) return { label: "Edit", run: () => reopen(letter.draft) };
  if (letter.url.includes("/import?")) return undefined; // Its file was not kept.
  if (isConflict) return { label: "Replace it", run: () => send({ ...letter, body: { ...letter.body, since: null } }) };
  return { label: "Try again", run: () => send(letter) };
}

for (const letter of waiting.value) enqueue(letter);
addEventListener("beforeunload", (event) => {
  // After the tab has closed, the browser finishes only a small request that is already on its way.
  const [sending, ...queued] = waiting.value;
  const isTooLarge = sending && !outlivesPage(JSON.stringify(sending.body));
  if (isStuck || unsentFiles || queued.length || isTooLarge) event.preventDefault();
});
