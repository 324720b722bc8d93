/**
 * The shapes of server/routes/dataset/overview.py.
 *
 * @typedef {import("../../shared/types.js").Finding} Finding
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
 * @typedef {{findings: Finding[], count: number, episodes: number, filter: string, selection: string, isOpen: boolean, handled: number, fixes: import("../../shared/types.js").Fix[], mends: import("../export/types.js").Mend[]}} Group
 * @typedef {{title: string, why: string, needs: string, checked: number}} QuietCheck
 *
 * @typedef {{stacked: string, blended: string, counts: number[][], episodes: number[][], held: number, usualShare: number}} DrawnFrames
 * @typedef {object} FirstFrames What server/routes/looking.py says of the overlay.
 * @property {"waiting" | "offered" | "running" | "cancelled" | "done" | "failed"} state
 * @property {string[]} cameras
 * @property {string | null} camera It is null until the steadiest is known.
 * @property {[number, number][]} scenes Each with its number of episodes.
 * @property {number} scene
 * @property {number} count The episodes of the scene.
 * @property {number} total Those of them that are to be read.
 * @property {number} done
 * @property {string} cost
 * @property {string | null} failure
 * @property {number[]} unlike
 * @property {number[]} unreadable
 * @property {DrawnFrames | null} drawn
 *
 * @typedef {object} Overview
 * @property {About} about
 * @property {{groups: Group[], quiet: QuietCheck[], dismissed: Finding[], shown: import("../../shared/review-types.js").Shown, hasHandled: boolean, broken: number, doubtful: number}} checks
 * @property {{keep?: number, drop?: number, none?: number, warning?: string | null, signing?: import("../../shared/review-types.js").Signing, mayChange: boolean, failure?: string}} reviews
 * @property {PerEpisode | null} lengths
 * @property {PerEpisode | null} returns
 * @property {boolean} hasSignals
 * @property {boolean} isCostlyToRead Whether it is remote or huge.
 * @property {number} scanned
 * @property {number} withoutFrames The number of scanned episodes whose frames have not been decoded.
 * @property {number} failed Dropped episodes do not count.
 * @property {number} failedAndFaulty So many of those count as broken or doubtful too.
 * @property {string | null} sceneCamera Small pictures are taken from it, unless that is the first camera anyway.
 * @property {number} standingOut So many episodes stand out, though they have no problem and no verdict.
 * @property {{loads: boolean | null, sentence: string, reasons: string[]} | null} trainer Whether LeRobot will load it.
 * @property {import("../../shared/meanings.js").Meanings} meanings
 * @property {import("../../player/layout-editor.js").LayoutSpec} layout
 * @property {string} edition It changes with the dataset.
 * @property {{id: number, step: number | null, camera: string | null, severity: Finding["severity"] | null, caption: string}[]} pictured
 */

export {};
