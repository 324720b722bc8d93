/**
 * The shapes that server/routes/reviews/payloads.py declares for suggestions.
 *
 * @typedef {import("../../shared/types.js").Reason} Reason
 * @typedef {import("../../shared/review-types.js").ChangeRow & Pick<Reason, "box" | "usual"> & {kind: string, title: string, task: string | null, recording: string | null}} Row
 * @typedef {{rows: Row[], remarks: string[], lacksPictures: boolean, edition: string}} Rows
 *
 * @typedef {object} Status
 * @property {"waiting" | "running" | "failed" | "done" | "gone"} state
 * @property {string} [list] Its name.
 * @property {number} [done]
 * @property {number} [total]
 * @property {string | null} [failure]
 * @property {number[]} [accepted] The indexes of the rows that the reviews now carry out.
 * @property {number[]} [stale] Those of the rows that other reviews have put in doubt.
 * @property {boolean} [isOutdated]
 */

export {};
