/** Where requests go: to the app's server, or to whatever stands in for it in a file or a notebook. */

/** @typedef {(path: string, init: RequestInit) => Promise<Response>} Answering */

/** @type {Map<string, Answering>} */
const standIns = new Map();

/**
 * From now on, it answers every address that begins with the prefix, and is given the rest.
 * @param {string} prefix
 * @param {Answering} answer
 */
export const standIn = (prefix, answer) => standIns.set(prefix, answer);

/** @type {Answering} */
export function request(url, init) {
  for (const [prefix, answer] of standIns) if (url.startsWith(prefix)) return answer(url.slice(prefix.length), init);
  return fetch(url, init);
}
