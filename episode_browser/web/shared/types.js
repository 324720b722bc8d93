/**
 * The shapes of findings, and of episodes in a list, as the server sends them.
 *
 * @typedef {{kind: string, action: string, label: string, isOpen: boolean}} Fix It is open while it has a finding to mend.
 *
 * @typedef {object} Finding
 * @property {string} check
 * @property {"error" | "warning" | "note"} severity
 * @property {number | null} episode
 * @property {number | null} step
 * @property {number | null} lastStep
 * @property {string | null} field
 * @property {string} message
 * @property {string} title
 * @property {string} why
 * @property {string} remedy
 * @property {Fix[]} fixes
 * @property {"dropped" | "fixed" | null} handled What a review has done about it.
 * @property {string} dismissal What a review stores to dismiss it.
 * @property {number[]} holders The episodes whose reviews store that.
 * @property {[number, number | null] | null} place The episode and step that show it.
 * @property {boolean} [isCommon] Whether it holds for most episodes.
 *
 * @typedef {object} Row
 * @property {number} id
 * @property {number | null} length
 * @property {string | null} task
 * @property {number | null} return
 * @property {boolean | null} success
 * @property {boolean} isScanned
 * @property {boolean} isWithoutFrames Whether it was scanned without decoding its frames.
 * @property {Finding[]} findings
 * @property {import("./review-types.js").Review} review
 * @property {Record<string, number | null>} measures Only where they were asked for.
 * @property {boolean} isInDoubt Whether an unsettled review may be of this episode.
 */

export {};
