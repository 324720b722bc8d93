/** The changes that a page can make to one dataset's reviews, and how it hears of everyone else's. */

import { typedName } from "./author.js";
import { counted } from "./format.js";
import { lastUndoable, REVIEWS_CHANGED, send } from "./outbox.js";
import { randomId, TAB } from "./session.js";

/** @import { Shown } from "./review-types.js" */
/** @typedef {{episodes: number[], shown: Shown, since?: number}} Listed `since` is the last change of their reviews that was shown. */
/** @typedef {Listed | {selection: string, filter: Record<string, string>, since?: number} | {suggestions: string, since?: number}} Target */
/** @typedef {{url: string, dataset: string}} Place Where a dataset's changes go. */

const POLL_MS = 2000;

/** @type {(url: string, address: Record<string, string>) => Place} */
export const placeOf = (url, { source, subset, split }) => ({ url, dataset: JSON.stringify([source, subset, split]) });

/** @param {Target} target */
export const queryOf = (target) => new URLSearchParams("filter" in target ? target.filter : {});

/** @param {{review: {change: number}}[]} rows */
export const lastChangeIn = (rows) => Math.max(0, ...rows.map(({ review }) => review.change));

const signed = () => ({ request: `${TAB}.${randomId()}`, author: typedName() });

export class Reviewing {
  /** @param {Place} place */
  constructor(place) {
    this.place = place;
  }

  get canUndo() {
    return Boolean(lastUndoable(this.place.dataset));
  }

  /**
   * @param {Target} target
   * @param {object} edit One field, as server/routes/reviews/edits.py takes it.
   * @param {string} label
   * @param {object} [draft]
   */
  edit(target, edit, label, draft) {
    const { url, dataset } = this.place;
    const since = target.since ?? JSON.parse(lastSeen ?? "null");
    const body = { ...signed(), ...target, since, edit };
    return send({ url: `${url}/review?${queryOf(target)}`, body, label, dataset, draft });
  }

  /**
   * @param {[number, number | null][]} choices Each recording, with the episode that it is, or null to discard it.
   * @param {Shown} shown
   * @param {string} label
   */
  settle(choices, shown, label) {
    const { url, dataset } = this.place;
    return send({ url: `${url}/settle`, body: { ...signed(), choices, shown }, label, dataset });
  }

  /**
   * @param {File} file
   * @param {string} stamp Of its preview.
   */
  import(file, stamp) {
    const [{ url, dataset }, body] = [this.place, signed()];
    const query = new URLSearchParams({ ...body, name: file.name, stamp });
    return send({ url: `${url}/import?${query}`, body, label: `import of ${file.name}`, dataset }, file);
  }

  /**
   * @param {(label: string) => void} [onUndone] Is told which change it was.
   * @returns {Promise<string | undefined>} A message with the outcome, or undefined if the undo was refused.
   */
  async undo(onUndone) {
    const { url, dataset } = this.place;
    const receipt = await send({ url: `${url}/undo`, body: signed(), label: "undo", dataset, isUndo: true });
    if (!receipt) return undefined;
    const { label, changed, overriddenBy = [] } = receipt;
    const others = overriddenBy.map((name) => name || "someone").join(" and ");
    if (!label) return "Nothing to undo.";
    onUndone?.(label);
    if (!changed) return `Undoing “${label}” changed nothing${others ? `: what ${others} has set stays` : ""}.`;
    return others
      ? `Undone for ${counted(changed, "episode")}: ${label}. What ${others} changed since stays.`
      : `Undone: ${label}.`;
  }
}

/** @type {string | undefined} The number of anyone's last change, as JSON. */
let lastSeen;
let [watchers, timer] = [0, 0];

/**
 * Calls `react` after a change by this tab, and within seconds of one by anyone else.
 * @param {string} url
 * @param {AbortSignal} closed
 * @param {() => void} react
 */
export function watchReviews(url, closed, react) {
  async function ask() {
    const answer = document.hidden || !watchers ? undefined : await fetch(url).catch(() => undefined);
    const last = answer?.ok ? await answer.text().catch(() => lastSeen) : lastSeen;
    if (last !== lastSeen) {
      lastSeen = last;
      dispatchEvent(new Event(REVIEWS_CHANGED));
    }
    timer = window.setTimeout(ask, POLL_MS);
  }
  addEventListener(REVIEWS_CHANGED, react, { signal: closed });
  watchers++;
  closed.addEventListener("abort", () => watchers--);
  timer ||= window.setTimeout(ask, POLL_MS);
}
