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
 * @typedef {[number, number, number, number]} Box Left, top, right and bottom, as shares of a picture.
 *
 * @typedef {object} Reason Why an episode needs a look.
 * @property {string} kind
 * @property {string} text
 * @property {number | null} step
 * @property {[number, number] | null} span
 * @property {string | null} camera
 * @property {Box | null} box It is about the frame of that step and camera, and no other.
 * @property {[number, number] | null} usual A usual episode, and its step at the like moment.
 *
 * @typedef {object} Row
 * @property {number} id
 * @property {number | null} length
 * @property {string | null} task
 * @property {"success" | "failure" | null} outcome
 * @property {boolean} isScanned
 * @property {boolean} isWithoutFrames Whether it was scanned without decoding its frames.
 * @property {Finding[]} findings
 * @property {import("./review-types.js").Review} review
 * @property {Record<string, number | string | boolean | null>} values Those of the listing's columns.
 * @property {[number, number] | null} span The first and the last step, if the row is a moment.
 * @property {Reason[]} reasons The strongest first.
 * @property {number | null} likeness It is 1 for the same, if the row is a match.
 * @property {number | null} colour Its class in the legend.
 * @property {boolean} isInDoubt Whether an unsettled review may be of this episode.
 */

export {};
