/** The parameters of a link that say which dataset. ../../links.py has the same. */

export const DATASET_KEYS = ["source", "subset", "split", "revision", "version", "layout"];

/**
 * @param {Record<string, string>} one
 * @param {Record<string, string>} other
 * @param {string[]} keys
 */
export const agree = (one, other, keys = DATASET_KEYS) => keys.every((key) => (one[key] || "") === (other[key] || ""));
