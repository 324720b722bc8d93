/**
 * The shapes that the Statistics tab is sent.
 *
 * @typedef {import("../overview/types.js").Histogram} Histogram
 *
 * @typedef {object} SignalStatistics
 * @property {string} name
 * @property {string} role
 * @property {string[]} labels
 * @property {number} steps
 * @property {number} rankError
 * @property {number} precision
 * @property {Record<string, (number | null)[]>} statistics
 * @property {number[][][]} extremes Its axes are lowest or highest, episode or step, and dimension.
 * @property {[string, number][] | null} counts
 * @property {(Histogram | null)[]} histograms
 *
 * @typedef {{method: string, absent: string | null}} Part How an insight was computed, or why it was not.
 * @typedef {{action: string, state: string, kind: string, steps: number, quartiles: number[], episodes: number}} JointLag
 * @typedef {{actions: string[], shares: number[], transitions: number[][]}} DiscreteActions
 *
 * @typedef {object} Insights
 * @property {number | null} fps
 * @property {number} scanned
 * @property {Part & {steps: number | null, joints: JointLag[]}} lag
 * @property {Part & {values: number[], chunk_steps: number | null}} autocorrelation
 * @property {Record<string, Part & {title: string, median: number | null}>} measures
 * @property {Part & DiscreteActions} discrete_actions
 *
 * @typedef {Partial<DiscreteActions> & {subset: string | null, episodes?: number, scanned?: number, returns?: Record<string, number | null> | null, isRunning: boolean, failure: string | null}} Subset
 */

export {};
