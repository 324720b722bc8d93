/**
 * The shapes that server/routes/dataset/payloads.py declares for the table of episodes.
 *
 * @typedef {import("../../shared/types.js").Row} Row
 * @typedef {{label: string, condition: string | null, count: number}} RowGroup
 * @typedef {{name: string, isOrdered: boolean, named: number, classes: RowGroup[]}} Legend The first `named` classes have a colour.
 * @typedef {{where: string, sort: string, group: string}} Question
 *
 * @typedef {object} Listing A stretch of the rows that a filter picks.
 * @property {Row[]} rows
 * @property {number} start The index of the first of them.
 * @property {number} total
 * @property {number} matching The number of episodes, which is less than the total if the rows are moments.
 * @property {boolean} areMoments
 * @property {Question} question The filter in SQL, however the link spelt it.
 * @property {{name: string, kind: string}[]} columns
 * @property {string[]} named Those of the columns that the question or the colour names.
 * @property {RowGroup[]} groups
 * @property {Legend | null} legend
 * @property {string[]} remarks
 * @property {string | null} pictureCost
 * @property {string | null} sceneCamera
 * @property {boolean} isScanning
 * @property {boolean} isSearching Whether asking again will find more moments.
 * @property {boolean} isPartial
 * @property {string} selection It stands for all the rows.
 * @property {import("../../shared/review-types.js").Shown} shown
 * @property {string} edition
 * @property {string} ranking The name of the ranking that the rows' order rests on, or empty if it rests on none.
 * @property {boolean} hasNewOrder Whether the newest ranking would list other rows, or in another order.
 * @property {number | null} leastLikeness That of the weakest row, if the rows are matches.
 *
 * @typedef {{name: string, sql: string, family: string, kind: string, about: string}} Column
 * @typedef {{columns: Column[], dimensions: {name: string, sql: string, about: string}[], used: Record<string, string[]>}} Names `used` has the commonest tags and segments.
 * @typedef {{name: string, ticks: string[] | null, values: number[]}} Axis
 * @typedef {{ids: number[], x: Axis, y: Axis, levels: number[], colours: number[] | null, known: number, remarks: string[]}} Plot
 *
 * @typedef {import("../types.js").Chosen & {moments: {target: import("../../shared/reviewing.js").Target, count: number}, scope: string}} Chosen `scope` says what a change to all of a list of matches covers.
 * @typedef {{onPick: (event: MouseEvent) => void, onWhy: () => void, onLike: () => void}} RowActions
 * @typedef {{id: number, span: Row["span"], digest: string | undefined, change: number}} Picked A selected row, which may be far off screen.
 * @typedef {{element: HTMLElement, href: string, describe: (row: Row, listing: Listing) => void, showPicture?: (height: number) => void}} Item A tile, or a line of the table.
 */

export {};
