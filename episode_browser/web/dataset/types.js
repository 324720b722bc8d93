/**
 * The shapes that server/routes/dataset/payloads.py declares, and that the Dataset page's parts share.
 *
 * @typedef {import("../shared/types.js").Finding} Finding
 * @typedef {{stage: "rows" | "samples" | "frames" | null, sampled: number, toSample: string | null, isCostly: boolean, isRanking: boolean}} Looking
 * @typedef {import("../player/types.js").Progress & Looking} Progress
 * @typedef {import("./overview/types.js").Overview} Overview
 *
 * @typedef {object} Given What the page is told up front.
 * @property {{main: string, plotly: string, dataset: string, lastReview: string}} urls
 * @property {string | null} folder The dataset's local folder, which the page does not show.
 * @property {string} name
 * @property {string} fileStem The start of the names of saved files.
 * @property {number} count The episodes that the sidebar counts.
 * @property {Record<string, string>} address
 * @property {Record<string, string>} checks The title of each check.
 * @property {Record<string, string>} measures The title of each insight that every episode has.
 * @property {boolean} isRemote
 * @property {boolean} isShared
 * @property {{rollouts: string, predictions: string} | null} samples What goes with the sample, if this is the sample.
 *
 * @typedef {{target: import("../shared/reviewing.js").Target, count: number, edition: string, task: string | null}} Chosen The episodes of a bulk change, and the task that those in view share.
 *
 * @typedef {object} State
 * @property {Record<string, string>} filter The link's parameters that pick and order episodes.
 * @property {string} ranking The name of the ranking that the list is pinned to, or empty to take the newest.
 * @property {string} tab
 * @property {string} view
 * @property {import("./episodes/types.js").Question} question The filter in SQL.
 * @property {import("./episodes/types.js").Names | null} names
 * @property {number} from The index of the row at the top of the list.
 * @property {string[]} columns Those that the table shows, or none for the usual ones.
 * @property {string} colour The column that colours the episodes, if any.
 * @property {string} camera The gallery's camera, or empty for the first that works.
 * @property {string} size The size of the gallery's tiles.
 * @property {number | null} at How far through its episode each tile is, in per cent. It is null until the slider is moved.
 * @property {string} x The scatter plot's horizontal axis, or empty for the default.
 * @property {string} y
 * @property {string} path
 * @property {string} turn
 * @property {string} per The column by which success rates are grouped, `-` for the dataset, or empty for the default.
 * @property {string} among The condition that picks the trials. It is not the list's filter, which a click on a count sets.
 * @property {Record<string, string>} others The link's parameters that name further datasets, such as `b.source`.
 * @property {import("./episodes/types.js").Picked[]} selected
 * @property {string} only `kept`, or `all` for all but the dropped.
 * @property {Progress | null} progress
 * @property {string} version It changes whenever the server has something new.
 * @property {Overview | null} overview
 * @property {boolean} dark
 *
 * @typedef {object} Context
 * @property {Given} given
 * @property {import("../shared/store.js").Store<State>} store
 * @property {import("../shared/notices.js").Notices} notices
 * @property {import("./link.js").Link} link
 * @property {import("./feed.js").Feed} feed
 * @property {import("../shared/reviewing.js").Reviewing} reviewing
 * @property {AbortSignal} closed
 */

export {};
