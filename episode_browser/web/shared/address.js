/** Reads and writes the parameters of links. links.py and curation/selection.py have the same keys. */

export const DATASET_KEYS = ["source", "subset", "split", "revision", "version", "layout", "predictions"];
export const FILTER_KEYS = [
  "where",
  "when",
  "sort",
  "group",
  "like",
  "by",
  "ranking",
  "task",
  "exact_task",
  "length",
  "motion",
  "success",
  "finding",
  "review",
];
/** Safari allows 100 writes to the address bar in 30 seconds. */
export const WRITE_INTERVAL_MS = 350;
/** The shortest time between two requests to open the link's episode again. */
export const REOPEN_INTERVAL_MS = 3000;

/**
 * @typedef {object} Router What the Compare and Dataset pages need from the app around them.
 * @property {() => void} runPage Runs the server's half of the page with the link in the address bar.
 * @property {(url: string) => void} navigate Opens a link of the app, as one new entry in the history.
 * @property {(closed: AbortSignal, react: () => void) => void} onReconnect
 */

export const currentLink = () => new URLSearchParams(location.search);

/** @param {URLSearchParams} query */
export const readable = (query) => String(query).replace(/%2F|%3A|%2C/g, decodeURIComponent);

/**
 * A ranking's name lasts only as long as its server runs, so a link that is handed on has none.
 * @param {string} link
 */
export const withoutRanking = (link) => link.replace(/&ranking=[^&#]*/, "");

/**
 * @param {Record<string, string>} one
 * @param {Record<string, string>} other
 * @param {string[]} keys
 */
export const sameParameters = (one, other, keys = DATASET_KEYS) =>
  keys.every((key) => (one[key] || "") === (other[key] || ""));
