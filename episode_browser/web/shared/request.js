/** Requests to the app's own server. */
import { request } from "./transport.js";
import { saveFile } from "./dom.js";

/** @import { Notice, Notices } from "./notices.js" */

/** A window event: the server no longer knows the episode, so the page has to open it again. */
export const EPISODE_FORGOTTEN = "episode-browser:forgotten";
/** The server takes this for proof that one of its own pages is asking. */
export const OWN_PAGE = { "X-Episode-Browser": "1" };
const RETRY_MS = 1000;
const REOPENING_TRIES = 20;
export const PROXY_OUTAGES = [502, 503, 504];
const LARGEST_KEPT_ALIVE = 15_000; // characters; browsers refuse over 64 kB

export class OutageError extends Error {
  message = "The server could not be reached.";
}

export class RefusalError extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Tries until it succeeds or is aborted, so that a tab outlives a restart of the server.
 * @template Result
 * @param {string} url
 * @param {AbortSignal} signal
 * @param {(response: Response) => Promise<Result>} read
 * @param {Notices} notices
 * @param {boolean} [readsRefusals] Whether `read` is also given a refusal, which asking again would not change.
 * @returns {Promise<Result | undefined>} Undefined if aborted.
 */
export async function fetchWithRetries(url, signal, read, notices, readsRefusals = false) {
  for (let failures = 0; !signal.aborted; failures++) {
    let problem = "The server cannot be reached.";
    try {
      const response = await request(url, { signal });
      if (response.ok || (readsRefusals && response.status === 422)) {
        const result = await read(response);
        notices.withdraw("connection");
        return signal.aborted ? undefined : result;
      }
      problem = (await response.text()).slice(0, 500);
      if (response.status === 404) dispatchEvent(new Event(EPISODE_FORGOTTEN));
    } catch {
      // Reported below, unless the request was merely abandoned.
    }
    if (failures > 0 && !signal.aborted) {
      const action = { label: "Reload", run: () => location.reload() };
      notices.post({ text: `${problem} Trying again…`, severity: "error", action, isAboutOutage: true }, "connection");
    }
    await sleep(signal.aborted ? 0 : RETRY_MS);
  }
  return undefined;
}

/** @type {(url: string, signal: AbortSignal, notices: Notices) => Promise<any>} */
export const fetchJson = (url, signal, notices) => fetchWithRetries(url, signal, (answer) => answer.json(), notices);

/** @param {string | Blob} body */
export const outlivesPage = (body) => typeof body === "string" && body.length < LARGEST_KEPT_ALIVE;

/**
 * Posts once, and for a small body even if the page is left. Rejects with a message for the user.
 * @param {string} url
 * @param {object | Blob} body
 * @returns {Promise<any>}
 */
export async function post(url, body) {
  const sent = body instanceof Blob ? body : JSON.stringify(body);
  const content = { body: sent, keepalive: outlivesPage(sent) };
  const response = await fetchOnce(url, { method: "POST", headers: OWN_PAGE, ...content });
  if (response.status === 404) dispatchEvent(new Event(EPISODE_FORGOTTEN));
  if (PROXY_OUTAGES.includes(response.status)) throw new OutageError();
  const text = await response.text().catch(() => Promise.reject(new OutageError()));
  if (!response.ok) throw new RefusalError(text.slice(0, 500), response.status);
  return JSON.parse(text);
}

/**
 * Fetches a file and saves it, or says why not. A server that has restarted is given time to open the page again.
 * @param {string} url
 * @param {string} name
 * @param {Notices} notices
 */
export async function download(url, name, notices) {
  notices.withdraw("download");
  try {
    let response = await fetchOnce(url);
    for (let tries = 0; response.status === 404 && tries < REOPENING_TRIES; tries++) {
      dispatchEvent(new Event(EPISODE_FORGOTTEN));
      await sleep(RETRY_MS / 2);
      response = await fetchOnce(url);
    }
    if (!response.ok) throw new Error((await response.text()).slice(0, 500));
    saveFile(await response.blob(), name);
  } catch (error) {
    notices.post(failureNotice(error, `${name} was not saved. `), "download");
  }
}

/** @type {(url: string, init?: RequestInit) => Promise<Response>} */
const fetchOnce = (url, init = {}) => request(url, init).catch(() => Promise.reject(new OutageError()));

/**
 * Returns the notice for a failure that loses nothing. If an outage caused it, it goes when the outage ends.
 * @param {unknown} error
 * @returns {Notice}
 */
export function failureNotice(error, opening = "") {
  const text = opening + messageOf(error);
  return { text, severity: "error", isAboutOutage: error instanceof OutageError };
}
