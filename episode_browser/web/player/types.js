/**
 * The shapes that the server sends (see player/payloads.py) and that the player's parts share.
 *
 * @typedef {object} CameraSpec
 * @property {string} name
 * @property {{cause: string, message: string}} [error] Set if it has no frames at all.
 * @property {number} width
 * @property {number} height
 * @property {boolean} pixelated
 * @property {boolean} isColour
 * @property {string[]} warnings
 * @property {{codec: string, description: number[], matrix: VideoMatrixCoefficients, fullRange: boolean}} [video] Set if
 * the server can send its stored packets.
 * @property {string[]} [variants] Other ways to look at it.
 * @property {{low: number, high: number, unit: string | null, colours: string[]}} [scale] For depth.
 * @property {{title: string, ends: (number | null)[][]}} [arrows] By step: from x, y to x, y, as shares of the picture.
 *
 * @typedef {object} SignalSpec
 * @property {string} name
 * @property {string} role
 * @property {number} width
 * @property {"boolean" | "integer" | "real"} type
 * @property {number} precision The bits of a stored real number's significand.
 * @property {boolean} hasNames Whether its dimensions have names of their own, and not just those of its pair.
 * @property {boolean} isOwn Whether it comes from the user's file of columns.
 * @property {boolean} isSparse Whether it has fewer samples than the episode has steps.
 * @property {boolean} isWide Whether it has whole numbers that a float64 cannot hold.
 * @property {boolean} isSigned
 * @property {string[] | null} categories
 * @property {(number | null)[][] | null} bounds The lower ones, then the upper.
 * @property {number} firstStep Before this step, the signal has no value yet.
 * @property {number | null} samples Those of its stream, if it has a rate of its own.
 * @property {number} [sumBefore] Of a reward: its sum over the steps before those that a file holds.
 * @property {boolean} plottable
 * @property {boolean} shown Whether it is plotted when the link does not say.
 *
 * @typedef {{signal: string, column: number}} Series
 * @typedef {{label: string, series: Series[], velocity_of?: Series | null, inferred?: boolean, rate?: string}} Dimension
 * @typedef {{title: string, part: string, dimensions: Dimension[], rates?: string, is_padding?: boolean}} Group
 * @typedef {Record<string, Record<string, (number | null)[]>>} Declared Signal, then statistic, then dimension.
 * @typedef {{step: number, label: string, fault: boolean}} Mark
 * @typedef {[string, import("./blocks.js").Block[]]} MetadataRow
 * @typedef {[number, number]} Span First and last step, both included.
 *
 * @typedef {{step: number, side: string}} Grasp
 * @typedef {object} Progress Of the dataset's scan.
 * @property {string} version
 * @property {boolean} isRunning
 * @property {boolean} isSample
 * @property {number} scanned
 * @property {number} framesScanned
 * @property {number} count
 * @property {string | null} toTransfer
 * @property {boolean} isRemote
 * @property {boolean} hasCameras
 * @property {string | null} failure
 * @property {string} delay Why it is waiting for a server, if it is.
 * @property {boolean} maySteer False for a visitor, who may stop only a scan of their own.
 *
 * @typedef {object} EpisodeStatus What server/routes/dataset/routes.py says of one episode.
 * @property {Finding[]} findings
 * @property {{trim: Span | null, segments: {first: number, last: number, label: string}[]}} suggestions
 * @property {Grasp[]} grasps
 * @property {number} broken Episodes with an error, among those scanned.
 * @property {boolean} isChecked False if a part of it did not arrive.
 * @property {boolean} hasFrames Whether its frames have been checked.
 * @property {Progress} progress
 * @property {Finding[]} dismissed
 * @property {import("../shared/review-types.js").Review} review
 * @property {import("../shared/review-types.js").Unsettled[]} unsettled Earlier reviews that may be of this episode.
 * @property {string[]} labels Those that segments have been given.
 * @property {import("../shared/review-types.js").Signing} signing
 * @property {boolean} isReplaced Whether another recording had this number when it was opened.
 * @property {string} [meaningsVersion] A file has none, since its meanings cannot change.
 * @property {string | null} cannotReview The reason, if it cannot be reviewed.
 * @property {{neighbours: number[], rank: number | null, count: number, isPartial: boolean, problem: string | null} | null} selection
 *
 * @typedef {object} Manifest
 * @property {{api: string, episode: string, dataset: string, lastReview: string}} urls A file has only its episode's.
 * @property {boolean} [isReadOnly] Whether it is shown outside the app, where nothing can be reviewed.
 * @property {Span} [held] Set in a file: the steps that it holds.
 * @property {import("../shared/review-types.js").Shown} shown
 * @property {Record<string, string>} address The parameters that name this episode.
 * @property {Record<string, string>} requested The same, as the link spelt them.
 * @property {Record<string, string>} filter The parameters that pick its neighbours.
 * @property {string} name The dataset's.
 * @property {{isOffered: boolean, isShown: boolean}} [space] Whether there is a 3D tile, and whether from the start.
 * @property {boolean} isBeingRead Whether it has only its cameras so far.
 * @property {string[]} policies The names of those whose predictions are attached. This episode may have none.
 * @property {number[]} [policyRanks] Set in a file: the place that each had among all, which decides its colour.
 * @property {import("./layout-editor.js").LayoutSpec} [layout]
 * @property {string} fileStem Begins the names of saved files.
 * @property {number} id
 * @property {number} position
 * @property {number} count
 * @property {number[]} neighbours
 * @property {number} length
 * @property {number | null} fps
 * @property {string | null} error
 * @property {{step: number, text: string | null}[]} tasks
 * @property {CameraSpec[]} cameras
 * @property {SignalSpec[]} signals
 * @property {boolean} hasTimes Whether each step has a time in seconds.
 * @property {Group[]} groups As they were when the episode was opened. So are the meanings.
 * @property {import("../shared/meanings.js").Meanings} meanings
 * @property {{name: string, places: string[]}[]} fields Texts, extras and panels.
 * @property {Record<string, string>} descriptions
 * @property {string} unit What to call an episode.
 * @property {string[]} notes
 * @property {[string, string][]} parts Each file that it is joined from, and how that meets the steps.
 * @property {Record<"episode" | "dataset", import("../shared/unused.js").Unused[]>} unused
 * @property {boolean} isRemote Whether the dataset is on another server than the app.
 * @property {boolean} isShared Whether the app serves other machines.
 * @property {boolean | null} success
 * @property {Mark[]} marks
 * @property {{first: number, last: number, label: string}[]} segments The dataset's own.
 * @property {string | null} scanFor What the server can find by going through the pixels.
 * @property {{episode: Declared, dataset: Declared}} declared
 * @property {{episode: MetadataRow[], dataset: MetadataRow[], pictures: string[]}} metadata
 * @property {{name: string, kind: string, stored: string, declared: string, about: string}[]} schema
 * @property {{episode: string[], dataset: string[], announced: string[]}} warnings
 *
 * @typedef {object} View What a link holds besides the episode.
 * @property {number} step The step that every camera, cursor and number shows.
 * @property {Span | null} range
 * @property {boolean} loop
 * @property {number} speed
 * @property {number} rate Steps a second at normal speed.
 * @property {string[]} cameras
 * @property {string | null} enlarged
 * @property {string[]} variants Each a camera's name, a colon and the name of its chosen variant.
 * @property {string[]} flip Cameras that are shown upside down.
 * @property {string[]} swap Cameras that are shown with red and blue exchanged.
 * @property {string[]} signals
 * @property {string[]} policies Those whose predictions are shown.
 * @property {string[]} solo Curves that are shown alone: each a plot's title, a colon and an entry of its legend.
 * @property {string} axis
 * @property {string} plots
 * @property {string} curves The values, or their derivative or integral.
 * @property {boolean} normalise
 * @property {boolean} lag Whether states are shifted back by the dataset's lag.
 * @property {boolean} band
 * @property {boolean} space Whether the 3D tile is shown.
 * @property {string} path The one that it draws; empty for the likeliest.
 * @property {string} turn How it reads orientations; empty for our guess.
 * @property {string} tab
 *
 * @typedef {object} Activity
 * @property {Span} extent The steps that there are.
 * @property {number} target The step asked for, which `step` follows within moments.
 * @property {boolean} playing
 * @property {boolean} waiting Whether frames are holding up the playhead.
 * @property {number} loaded Counts the arrivals of signal values.
 * @property {boolean} hasPredictions Whether the policies' predictions have arrived.
 * @property {number | null} worstVisited The last of their worst moments that the user went to.
 * @property {EpisodeStatus | null} status
 * @property {{edition: string, reasons: import("../shared/types.js").Reason[]}} look Why the episode needs a look, and the name of the scan that says so.
 * @property {import("../shared/meanings.js").Meanings} meanings
 * @property {Group[]} groups
 * @property {Span | null} trim The review's, or the one that is being dragged.
 * @property {Span[]} cuts The review's, of which one may be being dragged.
 * @property {boolean} dark
 *
 * @typedef {View & Activity} State
 *
 * @typedef {object} Actor An episode in the 3D view.
 * @property {Manifest} manifest
 * @property {import("./signals.js").Signals} signals
 * @property {() => number} step
 * @property {() => Grasp[]} grasps
 * @property {import("./predictions.js").Predictions} [predictions] A comparison has none.
 *
 * @typedef {object} Host The page around the player: it keeps the link, and opens other episodes.
 * @property {boolean} isOurs Whether its link still names this episode.
 * @property {boolean} [hasLeft] Whether its link leads to another page, which is on its way.
 * @property {number | undefined} comingEpisode The one that it names instead, while that is on its way.
 * @property {() => URLSearchParams} parameters Returns the parameters of its link.
 * @property {() => string} link Returns the link to what is on screen.
 * @property {() => void} write Brings its link up to date.
 * @property {HTMLElement} [keysWithin] Where the focus must be for keys to count, if not anywhere in the page.
 * @property {boolean} [hasNoLinks]
 * @property {(event: PopStateEvent) => boolean} [isOwnEvent] Whether the host raised it for a link that is on screen.
 * @property {(context: Timed, actors: Actor[]) => {element: HTMLElement, resize: (width: number, height: number) => void}} spaceTile
 * @property {(offset: number) => void} goToNeighbour
 * @property {(id: number) => void} [goToEpisode]
 * @property {(filter: Record<string, string>) => void} goToDataset
 * @property {() => void} dropFilter
 * @property {() => void} [follow] Starts to follow the recording. Only the app can.
 * @property {(address: Record<string, string>, id: number | null, keepsView: boolean) => void} [reopen] Opens the dataset with another layout.
 * @property {(episodes: {address: Record<string, string>, id: number}[], view?: string[][]) => void} [compare] Missing if the host has no Compare page.
 *
 * @typedef {object} Frames What the clock and the playhead need of a source of frames.
 * @property {(step: number) => boolean} isReady
 * @property {(step: number) => boolean} holds
 * @property {(fetch: number[], decode: number[]) => void} prepare
 * @property {() => void} onArrival
 *
 * @typedef {Omit<Context, "frames" | "signals" | "predictions"> & {signals: Pick<Context["signals"], "span" | "time">}} Timed
 * What the controls and plots need. A comparison has it too, with the ticks of its clock for steps.
 *
 * @typedef {object} Context What every part of one episode's player is given.
 * @property {Manifest} manifest
 * @property {import("../shared/store.js").Store<State>} store
 * @property {import("./signals.js").Signals} signals
 * @property {import("./predictions.js").Predictions} predictions
 * @property {import("./frames/source.js").FrameSource} frames
 * @property {import("./playhead.js").Playhead} playhead
 * @property {import("./clock.js").Clock} clock
 * @property {import("../shared/notices.js").Notices} notices
 * @property {AbortSignal} closed Aborted when the episode leaves the page.
 */

/** @import { Finding } from "../shared/types.js" */

export {};
