/** Where requests go: to the app's server, or to whatever stands in for it in a file or a notebook. */

/** @typedef {(path: string, init: RequestInit) => Promise<Response>} Handler */

/** @type {Map<string, Handler>} */
const handlers = new Map();

/**
 * From now on, `answer` handles every URL that begins with the prefix, and is given the rest of the URL.
 * @param {string} prefix
 * @param {Handler} answer
 */
export const intercept = (prefix, answer) => handlers.set(prefix, answer);

/** @type {Handler} */
export function request(url, init) {
  for (const [prefix, answer] of handlers) if (url.startsWith(prefix)) return answer(url.slice(prefix.length), init);
  return fetch(url, init);
}
