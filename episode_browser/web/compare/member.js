/** One of the compared episodes: its frames, its signals, and the step of its own that it shows. */

import { FrameSource } from "../player/frames/source.js";
import { framePicture } from "../player/picture.js";
import { firstState } from "../player/state.js";
import { Signals } from "../player/signals.js";
import { defaultView } from "../player/view-link.js";
import { Store } from "../shared/store.js";

/** @import { Manifest, Series } from "../player/types.js" */

/**
 * @typedef {object} Given What pages/compare.py sends of it.
 * @property {Manifest} manifest
 * @property {Record<string, number>} events The step of each event that it has.
 * @property {import("../player/types.js").Grasp[]} grasps
 * @property {string | null} pose The signal that best tells where the robot is.
 */

export class Member {
  /**
   * @param {Given} given
   * @param {{rank: number, count: number, letter: string}} place
   * @param {import("../shared/notices.js").Notices} notices
   * @param {AbortSignal} closed
   */
  constructor({ manifest, events, grasps, pose }, { rank, count, letter }, notices, closed) {
    this.manifest = manifest;
    this.events = events;
    this.grasps = grasps;
    this.pose = pose;
    this.rank = rank;
    /** This tells it from the others, in the middle of a sentence. */
    this.name = `episode ${manifest.id}${letter && ` of ${letter.toUpperCase()}`}`;
    this.letter = letter;
    this.store = new Store(firstState({ ...defaultView(manifest), cameras: [], signals: [] }, manifest, false));
    this.frames = new FrameSource(manifest, this.store, notices, closed, count);
    this.signals = new Signals(manifest, this.store, notices, closed);
    this.pictures = new Map(
      manifest.cameras
        .filter(({ error }) => !error)
        .map((camera) => [camera.name, framePicture(this, camera, `${camera.name}, ${this.name}`)]),
    );
  }

  /** @param {number} step */
  within(step) {
    return Math.min(Math.max(step, 0), this.manifest.length - 1);
  }

  /**
   * Returns its dimension that matches one of another episode: the same name, in a signal of the same name or role.
   * Without names, it returns the one in the same position.
   * @param {Member} other
   * @param {Series} series
   * @returns {(Series & {isByPosition?: boolean}) | undefined}
   */
  counterpart(other, series) {
    if (other === this) return series;
    const [label, { role, width }] = [other.#labelOf(series), other.signals.spec(series.signal)];
    const isNamed = !/^[\d,]+$/.test(label ?? "");
    const alike = this.#labelled.filter(
      (own) => own.label === label && (isNamed || this.signals.spec(own.signal).width === width),
    );
    const ofRole = isNamed ? alike.filter(({ signal }) => this.signals.spec(signal).role === role) : [];
    const byName =
      alike.find(({ signal }) => signal === series.signal) ?? (ofRole.length === 1 ? ofRole[0] : undefined);
    return byName ?? (this.#matchesByPosition(other, series.signal) ? { ...series, isByPosition: true } : undefined);
  }

  /**
   * Says whether both have this signal at one width, with no names to match its dimensions by.
   * @param {Member} other
   * @param {string} name
   */
  #matchesByPosition(other, name) {
    const [ours, theirs] = [this.signals.spec(name), other.signals.spec(name)];
    if (ours?.width !== theirs.width || (ours.hasNames && theirs.hasNames)) return false;
    const [own, others] = [this, other].map((one) => one.#labelled.filter(({ signal }) => signal === name));
    const labels = new Set(own.map(({ label }) => label));
    return !others.some(({ label }) => labels.has(label));
  }

  /** @type {(Series & {label: string})[] | undefined} */
  #known;

  get #labelled() {
    const dimensions = this.manifest.groups.flatMap((group) => group.dimensions);
    this.#known ??= dimensions.flatMap(({ label, series }) => series.map((each) => ({ ...each, label })));
    return this.#known;
  }

  /** @param {Series} series */
  #labelOf({ signal, column }) {
    return this.#labelled.find((own) => own.signal === signal && own.column === column)?.label;
  }
}
