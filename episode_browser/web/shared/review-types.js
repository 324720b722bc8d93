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
 * @typedef {{changed: number, agreed?: number, overrides?: string[], overriddenBy?: string[], tooShort?: number[], stale?: number[]}} Changed By a change or an undo.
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
 * @typedef {{id: number, length: number, kept: number[][], removed: number[][]}} Effect What a change would do to one episode's steps.
 * @typedef {{episodes: number, steps: number, tooShort: number[], tooShortCount: number, rows: Effect[]}} TrimPreview
 *
 * @typedef {Effect & {message: string, step: number | null, camera: string | null, grasps: number[][], cautions: string[]}} ChangeRow
 * @typedef {ChangeRow & {task: string | null, isPossible: boolean}} FixRow What a finding's fix would do to one episode.
 * @typedef {{rows: FixRow[], count: number, stamp: string, edition: string, hasCameras: boolean}} FixPreview
 */

export {};
