/**
 * The shapes that server/routes/dataset/payloads.py declares, and that the Dataset page's parts share.
 *
 * @typedef {import("../shared/types.js").Finding} Finding
 * @typedef {import("../shared/types.js").Row} Row
 * @typedef {import("../player/types.js").Progress} Progress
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
 *
 * @typedef {object} About
 * @property {string} format
 * @property {string} unit
 * @property {number} count
 * @property {number | null} steps
 * @property {number | null} fps
 * @property {string | null} duration
 * @property {string[]} cameras
 * @property {string[]} subsets
 * @property {string[]} splits
 * @property {[string, number][]} tasks The most common tasks, each with its number of episodes.
 * @property {number} taskCount
 * @property {boolean} tasksArePartial
 * @property {{yes: number, of: number} | null} success
 * @property {string[]} notes
 * @property {string[][]} schema
 *
 * @typedef {{start: number, width: number, counts: number[]}} Histogram
 * @typedef {{ids: number[], values: number[], levels: number[], known: number, median: number, histogram: Histogram}} PerEpisode
 * @typedef {{ids: number[], rows: string[], dimensions: number, mean: (number | null)[][], std: (number | null)[][]}} HeatMap
 * @typedef {{findings: Finding[], count: number, episodes: number, filter: string, selection: string, isOpen: boolean, handled: number, fixes: import("../shared/types.js").Fix[]}} Group
 * @typedef {{title: string, why: string, needs: string, checked: number}} QuietCheck
 *
 * @typedef {object} Overview
 * @property {About} about
 * @property {{groups: Group[], quiet: QuietCheck[], dismissed: Finding[], shown: import("../shared/review-types.js").Shown, hasHandled: boolean, broken: number, doubtful: number}} checks
 * @property {{keep?: number, drop?: number, none?: number, warning?: string | null, signing?: import("../shared/review-types.js").Signing, mayChange: boolean, failure?: string}} reviews
 * @property {PerEpisode | null} lengths
 * @property {PerEpisode | null} returns
 * @property {HeatMap | null} heatMap
 * @property {number} scanned
 * @property {number} withoutFrames The number of scanned episodes whose frames have not been decoded.
 * @property {{loads: boolean | null, sentence: string, reasons: string[]} | null} trainer Whether LeRobot will load it.
 * @property {import("../shared/meanings.js").Meanings} meanings
 * @property {import("../player/layout-editor.js").LayoutSpec} layout
 * @property {string} edition It changes with the dataset.
 * @property {{id: number, step: number | null, severity: Finding["severity"] | null, caption: string}[]} pictured
 *
 * @typedef {{rows: Row[], matching: number, page: number, pages: number, isPartial: boolean, isScanning: boolean, selection: string, shown: import("../shared/review-types.js").Shown, edition: string, pictureCost: string | null}} Listing
 * @typedef {{target: import("../shared/reviewing.js").Target, count: number, edition: string, task: string | null}} Chosen The episodes of a bulk change, and the task that those in view share.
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
 * @property {Record<string, string>} axes The title of each axis that the scatter plot can have.
 * @property {string} x
 * @property {string} y
 * @property {{ids: number[], x: number[], y: number[], levels: number[], known: number}} points
 * @property {number} trimmable The number of episodes with a suggested trim.
 * @property {number} idleSteps
 * @property {string} selection It stands for all episodes.
 *
 * @typedef {Partial<DiscreteActions> & {subset: string | null, episodes?: number, scanned?: number, returns?: Record<string, number | null> | null, isRunning: boolean, failure: string | null}} Subset
 *
 * @typedef {object} State
 * @property {Record<string, string>} filter The link's parameters that pick and order episodes.
 * @property {string} tab
 * @property {string} view
 * @property {number} page
 * @property {string} camera The gallery's camera, or empty for the first that works.
 * @property {string} size The size of the gallery's tiles.
 * @property {number} at How far through its episode each tile is, in per cent.
 * @property {string} x The scatter plot's horizontal axis, or empty for the default.
 * @property {string} y
 * @property {string} path
 * @property {string} turn
 * @property {number[]} selected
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
