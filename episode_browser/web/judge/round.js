/** One pass through some rollouts in random order. It is kept over a reload of the tab. */

import { randomId, SessionValue } from "../shared/session.js";

/** @typedef {[dataset: number, episode: number]} Rollout */

/** A longer round would not fit the browser's storage, or anyone's patience. */
const MOST_ROLLOUTS = 5000;

/** @type {SessionValue<{link: string, id: string, order: Rollout[], at: number} | null>} */
const saved = new SessionValue("round", null);

/** @param {Rollout[]} rollouts */
function shuffled(rollouts) {
  const order = [...rollouts];
  for (let last = order.length - 1; last > 0; last--) {
    const other = Math.floor(Math.random() * (last + 1));
    [order[last], order[other]] = [order[other], order[last]];
  }
  return order;
}

export class Round {
  #state;

  /**
   * Goes on with this link's last round, without the rollouts that others have judged meanwhile.
   * @param {string} link
   * @param {Rollout[]} offered
   * @param {boolean} [isNew]
   */
  constructor(link, offered, isNew = false) {
    const earlier = !isNew && saved.value?.link === link && saved.value.order.length ? saved.value : undefined;
    if (earlier) {
      const [known, wanted] = [earlier.order, offered].map((rollouts) => new Set(rollouts.map(String)));
      // The one on view stays, since the undo that led back to it may not have reached the server yet.
      const kept = earlier.order.filter((each, at) => at <= earlier.at || wanted.has(String(each)));
      const added = earlier.at < kept.length ? offered.filter((each) => !known.has(String(each))) : [];
      // Newcomers are of one checkpoint as a rule, so they must not simply come last.
      const rest = added.length ? shuffled([...kept.splice(earlier.at + 1), ...added]) : [];
      this.#state = { ...earlier, order: [...kept, ...rest].slice(0, MOST_ROLLOUTS) };
    } else this.#state = { link, id: randomId(), order: shuffled(offered).slice(0, MOST_ROLLOUTS), at: 0 };
    saved.value = this.#state;
  }

  /** The place of the rollout on view, from 1. */
  get number() {
    return this.#state.at + 1;
  }

  get count() {
    return this.#state.order.length;
  }

  /** Names the current place, in this round only. */
  get key() {
    return `${this.#state.id} ${this.#state.at}`;
  }

  /** @returns {Rollout | undefined} */
  rollout(ahead = 0) {
    return this.#state.order[this.#state.at + ahead];
  }

  /** @param {number} by */
  move(by) {
    saved.value = this.#state = { ...this.#state, at: this.#state.at + by };
  }
}
