/**
 * The shapes of server/routes/dataset/exporting.py.
 *
 * @typedef {{format: string, fps: number | null, task: string | null, leave_out: string[], allow: string[], cut_missing: boolean, by_segment: boolean}} Options
 *
 * @typedef {object} Plan
 * @property {string} headline
 * @property {import("../../shared/review-types.js").Shown} shown
 * @property {string[][]} fields Each one's name, its origin, and how it is written.
 * @property {[string, string][]} leftOut
 * @property {string[]} notes
 * @property {[number | null, string][]} problems
 * @property {number} problemCount
 * @property {number[]} faulty The episodes that have a problem.
 * @property {string[]} culprits The fields that could be left out to solve a problem.
 * @property {string[]} allowable
 * @property {boolean} canCut
 * @property {boolean} hasSegments
 * @property {boolean} lacksTasks
 *
 * @typedef {object} ExportState
 * @property {"none" | "planning" | "planned" | "writing" | "done" | "failed" | "cancelled"} stage
 * @property {string | null} suggestedFolder
 * @property {string | null} command What a visitor of a shared server can run instead.
 * @property {string} [name]
 * @property {Options} [options]
 * @property {string} [work] The name of the current stage.
 * @property {[number, number]} [progress]
 * @property {string | null} [failure]
 * @property {Plan | null} [plan]
 * @property {boolean} [isCurrent]
 * @property {string} [link]
 * @property {string} [folderName] It is set once the writing begins.
 * @property {{title: string, text: string, caution: string}[]} [commands]
 */

export {};
