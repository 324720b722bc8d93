/** The ways in which episodes can be aligned, and what each needs of them. */

import { byMatches, byShare, byStep, byTime } from "./alignment.js";
import { warp } from "./warping.js";

/** @import { Member } from "./member.js" */
/** @typedef {import("./alignment.js").Alignment & {anchors: number[] | null, caveat: string, held?: import("../player/types.js").Span}} Aligned */

/** @type {Record<string, string>} */
export const EVENTS = {
  motion: "start of motion",
  grasp: "first grasp",
  release: "first release",
  reward: "first reward",
};

/** @type {Record<string, string>} */
export const METHODS = {
  step: "by step",
  time: "by time",
  share: "by percent of the episode",
  ...Object.fromEntries(Object.entries(EVENTS).map(([name, event]) => [name, `at the ${event}`])),
  warp: "by dynamic time warping",
  moment: "at the chosen steps",
};

/** @param {string} method */
export const hasAnchors = (method) => method === "moment" || Object.hasOwn(EVENTS, method);

/** @param {Member[]} members */
const named = (members) => members.map(({ name }) => name).join(" and ");

/** @param {Member} reference */
const poseOf = ({ pose, signals }) =>
  Array.from({ length: pose ? signals.spec(pose).width : 0 }, (_, column) => ({ signal: pose ?? "", column }));

/**
 * Returns why a method cannot be used, or an empty text if it can.
 * @type {(method: string, members: Member[]) => string}
 */
export function whyUnavailable(method, members) {
  const [reference] = members;
  const clockless = members.filter(({ manifest }) => !manifest.hasTimes);
  if (method === "time" && clockless.length) return `no clock in ${named(clockless)}`;
  if (method === "moment") return "the link gives no step of each episode";
  if (method in EVENTS && !(method in reference.events)) return `none found in ${reference.name}`;
  const unlike = members.filter((member) => !poseOf(reference).some((series) => member.counterpart(reference, series)));
  if (method === "warp" && unlike.length)
    return reference.pose ? `no matching pose in ${named(unlike)}` : "no continuous pose";
  return "";
}

/**
 * @param {string} method
 * @param {Member[]} members
 * @param {number[] | null} linked The events' steps as a link gives them, since a longer scan may find others.
 * @returns {Promise<Aligned>}
 */
export async function align(method, members, linked) {
  const episodes = members.map(({ manifest, signals }) => ({
    length: manifest.length,
    time: manifest.hasTimes ? (/** @type {number} */ step) => signals.time(step) : null,
  }));
  const [plain, starts] = [{ anchors: null, caveat: "" }, members.map(() => 0)];
  if (method === "step") return { ...byStep(episodes, starts), ...plain };
  if (method === "share") return { ...byShare(episodes), ...plain };
  if (method === "warp") return { ...byMatches(await warped(members)), ...plain };
  await Promise.all(members.map(({ signals }) => signals.load([])));
  if (method === "time") return { ...byTime(episodes, starts), ...plain };
  const lacking = members.filter(({ events }) => method in EVENTS && !(method in events));
  const found = members.map((member) => member.events[method] ?? member.within(members[0].events[method] ?? 0));
  const anchors = linked ?? found;
  const areAtOneRate = new Set(members.map(({ manifest }) => manifest.fps)).size === 1;
  const alignBy = areAtOneRate || episodes.some(({ time }) => !time) ? byStep : byTime;
  const caveats = lacking.map(
    ({ name, rank }) => `No ${EVENTS[method]} was found in ${name}, so its step ${anchors[rank]} is used instead.`,
  );
  return { ...alignBy(episodes, anchors), anchors, caveat: caveats.join(" ") };
}

/** @param {Member[]} members */
function warped(members) {
  const [reference] = members;
  /** @param {Member} member */
  async function matches(member) {
    if (member === reference) return Array.from({ length: reference.manifest.length }, (_, step) => step);
    const ours = poseOf(reference).filter((series) => member.counterpart(reference, series));
    const theirs = ours.flatMap((series) => member.counterpart(reference, series) ?? []);
    /** @type {(owner: Member, all: typeof ours) => Promise<Float64Array[]>} */
    const read = async ({ signals, manifest }, all) => {
      await signals.load(all.map(({ signal }) => signal));
      return all.map((series) => signals.values(series) ?? new Float64Array(manifest.length));
    };
    return warp(await read(reference, ours), await read(member, theirs));
  }
  return Promise.all(members.map(matches));
}
