/**
 * Sends this tab's changes of reviews, in order. One that cannot be delivered waits, also over a reload, and one that
 * is refused is shown until the user has dealt with it, on whatever page they are by then.
 */

import { counted, shortList } from "./format.js";
import { messageOf, OutageError, outlivesPage, post, RefusalError, sleep } from "./request.js";
import { SessionValue } from "./session.js";

/** @import { Changed } from "./review-types.js" */

/**
 * @typedef {object} Change
 * @property {string} url
 * @property {{request: string} & Record<string, unknown>} body
 * @property {string} label What it does, for messages.
 * @property {string} dataset Names the list of changes that this tab can undo.
 * @property {boolean} [isUndo]
 * @property {any} [draft] The text's editor, to open again if it is refused.
 *
 * @typedef {{letter: Change, reason: string, isConflict?: boolean}} Refusal Open tabs have stored these keys.
 * @typedef {Changed & {label: string}} Receipt
 */

/** A window event: the reviews may have changed. */
export const REVIEWS_CHANGED = "episode-browser:reviews";
const OUTBOX_CHANGED = "episode-browser:outbox";
const RETRY_MS = 700;
const REOPENING_TRIES = 30;
const MAX_UNDOABLE = 500;
/** The status of a refusal to replace what someone else has set meanwhile. */
const CONFLICT = 412;

const waiting = new SessionValue("outbox", /** @type {Change[]} */ ([]));
const refused = new SessionValue("refused", /** @type {Refusal[]} */ ([]));
const undoable = new SessionValue("undoable", /** @type {{request: string, label: string, dataset: string}[]} */ ([]));
/** @type {string[]} Messages about changes that replaced someone else's verdict, or left episodes alone. */
const remarks = [];
let isStuck = false;
let unsentFiles = 0;
/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/**
 * @param {Change} change
 * @param {Blob} [file] Sent in place of the body, and not kept over a reload.
 * @returns {Promise<Receipt | undefined>} Undefined if it was refused.
 */
export function send(change, file) {
  if (file) unsentFiles++;
  else waiting.value = [...waiting.value, change];
  return enqueue(change, file);
}

/** Resolves once every change made so far has been stored or refused. */
export const whenSent = () => queue;

/** @param {string} dataset */
export const lastUndoable = (dataset) => undoable.value.findLast((each) => each.dataset === dataset);

/** @type {(change: Change, file?: Blob) => Promise<Receipt | undefined>} */
function enqueue(change, file) {
  const receipt = queue.then(async () => {
    try {
      return await (change.isUndo ? deliverUndo(change) : deliver(change, file));
    } catch (error) {
      const reason = messageOf(error);
      const isConflict = error instanceof RefusalError && error.status === CONFLICT;
      refused.value = [...refused.value, { letter: change, reason, isConflict }];
      // An undo that was pressed meanwhile is meant for this change, and must not take back an earlier one.
      if (!change.isUndo && waiting.value.some(({ isUndo }) => isUndo)) makeUndoable(change);
      return undefined;
    } finally {
      waiting.value = waiting.value.filter((other) => other !== change);
      if (file) unsentFiles--;
      isStuck = false;
      for (const type of [OUTBOX_CHANGED, REVIEWS_CHANGED]) dispatchEvent(new Event(type));
    }
  });
  queue = receipt;
  return receipt;
}

/** @type {(change: Change, file?: Blob) => Promise<Receipt>} */
async function deliver(change, file) {
  const { url, body, label } = change;
  const answer = await postWithRetries(url, file ?? body);
  if (answer.changed || answer.agreed) makeUndoable(change);
  const others = answer.overrides?.join(" and ");
  if (others) remarks.push(`Saved: ${label}. That replaces another verdict, which ${others} gave meanwhile.`);
  if (answer.tooShort) {
    const whom = counted(answer.tooShort.length, "episode");
    remarks.push(`Left ${whom} alone, since too few steps would remain: ${shortList(answer.tooShort)}.`);
  }
  if (answer.stale) {
    const whom = counted(answer.stale.length, "episode");
    remarks.push(`Left ${whom} alone, since reviews were made meanwhile: ${shortList(answer.stale)}.`);
  }
  return { ...answer, label };
}

/** @param {Change} change */
function makeUndoable({ body, label, dataset }) {
  undoable.value = [...undoable.value, { request: body.request, label, dataset }].slice(-MAX_UNDOABLE);
}

/** @type {(change: Change) => Promise<Receipt>} */
async function deliverUndo({ url, body, dataset }) {
  const last = lastUndoable(dataset);
  if (!last) return { changed: 0, label: "" };
  const answer = await postWithRetries(url, { ...body, undo: last.request });
  undoable.value = undoable.value.filter((other) => other !== last);
  return { ...answer, label: last.label };
}

/**
 * The server knows a request by its id, so sending it twice does no harm.
 * @type {(url: string, body: object | Blob) => Promise<Changed>}
 */
async function postWithRetries(url, body) {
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
 * @param {(refusal: Refusal) => string} [explain]
 */
export function showOutbox(notices, closed, reopen, explain = ({ reason }) => reason) {
  /** @type {WeakSet<object>} */
  const shown = new WeakSet();
  function show() {
    const text = `${counted(waiting.value.length || 1, "change")} not saved yet. Keep this tab open: it keeps trying to reach the server.`;
    if (isStuck) notices.post({ text, isLasting: true }, "outbox");
    else notices.withdraw("outbox");
    for (const remark of remarks.splice(0)) notices.post({ text: remark });
    for (const refusal of refused.value.filter((each) => !shown.has(each))) {
      const { letter: change } = refusal;
      const action = recoveryAction(refusal, reopen);
      const onGone = () => (refused.value = refused.value.filter((other) => other !== refusal));
      shown.add(refusal);
      const text = `Not saved: ${change.label}. ${explain(refusal)}`;
      notices.post({ text, severity: "error", action, onGone }, change.body.request);
    }
  }
  addEventListener(OUTBOX_CHANGED, show, { signal: closed });
  show();
}

/** @type {(refusal: Refusal, reopen?: (draft: any) => void) => {label: string, run: () => void} | undefined} */
function recoveryAction({ letter: change, isConflict }, reopen) {
  if (change.draft && reopen) return { label: "Edit", run: () => reopen(change.draft) };
  if (change.url.includes("/import?")) return undefined; // Its file was not kept.
  if ("suggestions" in change.body && !isConflict) return undefined; // The page shows the list that holds now.
  if (isConflict) return { label: "Replace it", run: () => send({ ...change, body: { ...change.body, since: null } }) };
  return { label: "Try again", run: () => send(change) };
}

for (const change of waiting.value) enqueue(change);
addEventListener("beforeunload", (event) => {
  // After the tab has closed, the browser finishes only a small request that is already on its way.
  const [sending, ...queued] = waiting.value;
  const isTooLarge = sending && !outlivesPage(JSON.stringify(sending.body));
  if (isStuck || unsentFiles || queued.length || isTooLarge) event.preventDefault();
});
