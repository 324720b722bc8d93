/**
 * The shapes that server/routes/dataset/evaluating.py and server/routes/predictions.py give.
 *
 * @typedef {object} Group
 * @property {string} name
 * @property {number} trials
 * @property {number | null} rate
 * @property {number[]} interval
 * @property {string[]} figures The rate and the ends of its interval, as they are written.
 * @property {string | null} condition
 * @property {number[][]} outcomes For each dataset, the successes, the failures and the episodes with no outcome.
 *
 * @typedef {{groups: Group[], sentences: string[], pairs: string[], pairCount: number, assumption: string | null, warnings: string[], notes: string[]}} Rates
 *
 * @typedef {object} Trials
 * @property {{name: string, address: Record<string, string>}[]} datasets The page's own comes first.
 * @property {{letter: string, place: number | null, problem: string | null}[]} others
 * @property {{name: string, family: string}[]} columns
 * @property {string} per
 * @property {boolean} isRunning
 * @property {string | null} problem
 * @property {Rates | null} rates
 *
 * @typedef {{error: number | null, error_by_horizon: (number | null)[][], mean_by_horizon: (number | null)[]}} Errors
 * @typedef {{field: string, dimensions: string[], unit: string, episodes: number, horizon: number, repeating: Errors}} Extent
 * @typedef {{worst: {episode: number, step: number, error: number}[], sentence: string, warnings: string[], notes: string[], refused: string[]}} Remarks
 * @typedef {Errors & Extent & Remarks} Figures
 * @typedef {{name: string, location: string, column: string, problem: string | null, figures: Figures | null}} Policy
 * @typedef {{policies: Policy[], notes: string[], working: string | null}} Policies
 */

export {};
