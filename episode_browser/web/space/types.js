/**
 * What the server sends, and what the parts of the 3D view share.
 *
 * @typedef {number[]} Point x, y and z.
 * @typedef {number[]} Transform Three rows of four: a rotation, and beside it a translation.
 * @typedef {[string, number]} Dimension A signal and one of its columns.
 * @typedef {(dimension: Dimension) => number} Read An episode's values at one step; NaN where it has none.
 *
 * @typedef {{signal: string, columns: number[], kind: string, is_guess: boolean}} Turn
 * @typedef {{name: string, signal: string, columns: number[], turn: Turn | null}} Pose
 *
 * @typedef {object} Joint
 * @property {string} name
 * @property {"revolute" | "continuous" | "prismatic" | "fixed"} kind
 * @property {string} parent
 * @property {string} child
 * @property {Transform} origin
 * @property {Point} axis
 * @property {[number, number] | null} limits
 * @property {[string, number, number] | null} mimic The joint that it follows, a factor and an offset.
 * @property {boolean} isGripper
 *
 * @typedef {{name: string, version: string, base: string, joints: Joint[]}} Robot
 * @typedef {{link: string, vertices: number[], triangles: number[], colour: number[] | null}} Shape
 * @typedef {{source: Dimension | null, unit: string, sign: number, offset: number}} Drive The offset is in degrees, or millimetres.
 *
 * @typedef {object} Space What can be drawn of an episode.
 * @property {Pose[]} poses
 * @property {Record<string, number[]>} summed By signal, the columns of changes per step, which are read as their sums.
 * @property {string[]} whyNoPath Why dimensions that are named like a place are not among the poses.
 * @property {string[]} whyUndriven Why states cannot move the robot.
 * @property {Record<string, string[]>} labels By signal, the labels of the dimensions that can be chosen.
 * @property {Robot | null} robot
 * @property {{joint: string, source: Dimension, match: string, unit: string, sign: number}[]} drives Our guesses.
 * @property {Record<string, Drive>} corrections The user's corrections, by joint.
 * @property {[Dimension, Dimension][]} commands A state, and the action that tells it where to go.
 * @property {string | null} cannotRemember Why corrections cannot be saved, if so.
 * @property {string[]} notes
 *
 * @typedef {object} Path Something whose way can be drawn: one hand, or both.
 * @property {string} name Its name in links.
 * @property {string} title
 * @property {string[]} hands
 * @property {string[]} signals The signals that it needs.
 * @property {(read: Read) => {at: Point, frame: Transform | null}[]} locate
 * @property {string} [caveat]
 * @property {Turn | null} [turn]
 * @property {boolean} [isOfRobot]
 *
 * @typedef {{points: Point[], colour: string, opacity: number, width: number, id?: number}} Line
 * @typedef {{robot: Robot, shapes: Shape[], links: Map<string, Transform>, tint: string | null}} Body
 *
 * @typedef {object} Scene
 * @property {Line[]} lines
 * @property {{at: Point, colour: string, isGrasp: boolean}[]} marks
 * @property {Transform[]} frames Each is drawn as three axes.
 * @property {Body[]} bodies
 * @property {Body[]} ghosts
 */

export {};
