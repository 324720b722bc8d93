/**
 * The shapes that server/routes/reviews/payloads.py declares.
 *
 * @typedef {{revision: string, listing: string, content: string | null, distinct?: Record<string, string>}} Shown The dataset and recordings on screen.
 * @typedef {{id: string, text: string, step: number | null, author: string, time: string}} Note
 * @typedef {{id: string, first: number, last: number, label: string}} Segment
 *
 * @typedef {object} Review
 * @property {string | null} verdict
 * @property {[number, number] | null} trim
 * @property {string | null} task
 * @property {Segment[]} segments
 * @property {Note[]} notes
 * @property {string[]} dismissed
 * @property {[number, number][]} cuts
 * @property {"success" | "failure" | null} outcome
 * @property {string[]} tags
 * @property {string} author Of the last change.
 * @property {string} time
 * @property {number} change Its number, by which a page says what it has shown.
 *
 * @typedef {{recording: number, episode: number, summary: string, reason: string, isGone: boolean, candidates: number[]}} Unsettled
 * @typedef {{name: string, isFixed: boolean}} Signing
 * @typedef {{changed: number, agreed?: number, overrides?: string[], overriddenBy?: string[], tooShort?: number[]}} Changed By a change or an undo.
 * @typedef {{episodes: number, steps: number | null, seconds: number | null}} Totals
 *
 * @typedef {object} KeepList
 * @property {Totals} before
 * @property {Totals} after
 * @property {number} edited
 * @property {string | null} warning
 * @property {Unsettled[]} unsettled
 * @property {number} unsettledCount
 * @property {Shown} shown
 * @property {{title: string, text: string, caution: string}[]} commands
 *
 * @typedef {{id: number, length: number, before: [number, number], after: [number, number]}} TrimRow
 * @typedef {{episodes: number, steps: number, tooShort: number[], tooShortCount: number, rows: TrimRow[]}} TrimPreview
 *
 * @typedef {object} FixRow What a finding's fix would do to one episode.
 * @property {number} id
 * @property {number} length
 * @property {[number, number]} before
 * @property {[number, number] | null} after It is null if the episode would be dropped.
 * @property {string | null} task
 * @property {string} message
 * @property {number | null} step
 * @property {string | null} camera
 * @property {[number, number][]} grasps
 * @property {string[]} cautions
 * @property {boolean} isPossible
 *
 * @typedef {{rows: FixRow[], count: number, stamp: string, edition: string, hasCameras: boolean}} FixPreview
 */

export {};
