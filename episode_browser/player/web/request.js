/** Requests to the app's own server. */

/** A window event: the server no longer knows the episode, so the page has to open it again. */
export const EPISODE_FORGOTTEN = "episode-browser:forgotten";
const RETRY_MS = 1000;

/**
 * Tries until it succeeds or is aborted, so that a tab outlives a restart of the server.
 * @template Result
 * @param {string} url
 * @param {AbortSignal} signal
 * @param {(response: Response) => Promise<Result>} read
 * @param {import("./notices.js").Notices} notices
 * @param {boolean} [readsRefusals] Whether `read` is also given a refusal, which asking again would not change.
 * @returns {Promise<Result | undefined>} Undefined if aborted.
 */
export async function persistently(url, signal, read, notices, readsRefusals = false) {
  for (let failures = 0; !signal.aborted; failures++) {
    let problem = "The server cannot be reached.";
    try {
      const response = await fetch(url, { signal });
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
      notices.post({ text: `${problem} Trying again…`, severity: "error", action }, "connection");
    }
    await new Promise((resolve) => setTimeout(resolve, signal.aborted ? 0 : RETRY_MS));
  }
  return undefined;
}

/**
 * Sent once, even if the page is left. Rejects with a message for the user.
 * @param {string} url
 * @param {object | Blob} body
 * @returns {Promise<any>}
 */
export async function post(url, body) {
  const content = body instanceof Blob ? { body } : { body: JSON.stringify(body), keepalive: true };
  const response = await fetch(url, { method: "POST", headers: { "X-Episode-Browser": "1" }, ...content }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.status === 404) dispatchEvent(new Event(EPISODE_FORGOTTEN));
  if (!response.ok) throw new Error((await response.text()).slice(0, 500));
  return response.json();
}
