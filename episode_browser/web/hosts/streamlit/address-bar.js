/** Keeps the address bar and the player in step. The link is the only record of which episode is open. */

import { namesOf } from "../../compare/link.js";
import {
  sameParameters,
  currentLink,
  DATASET_KEYS,
  FILTER_KEYS,
  readable,
  REOPEN_INTERVAL_MS,
} from "../../shared/address.js";
import { isConnected, navigate, onReconnect, runPage } from "./connection.js";
import { EPISODE_FORGOTTEN } from "../../shared/request.js";
import { spaceTile } from "../../space/tile.js";
import { catchUpSoon, isCatchingUp } from "./catching-up.js";
import { readFramesAhead } from "../../player/frames/source.js";
import { forgetManifests, manifestOf } from "./manifests.js";
import { onceStarted } from "./starting.js";
import { readSignalsAhead } from "../../player/signals.js";
import { followView, lastingParameters, readView, writeView } from "../../player/view-link.js";

/** @import { Manifest } from "../../player/types.js" */

/** A window event, whose detail is a number: the player is to open that episode, and keep its view. */
export const OPEN_EPISODE = "episode-browser:open";
/** A window event: Back or Forward has changed the link, and Streamlit cannot follow it yet. */
export const LINK_CHANGED = "episode-browser:link-changed";
const EPISODE_KEYS = [...DATASET_KEYS, "episode"];
/** The plots come first, but the page's run, the film strip and the sidebar's list come after. */
const READING_AHEAD_MS = 100;

let isFirstOfTab = true;

/** @type {(one: Manifest, other: Manifest) => boolean} */
export const sameDataset = (one, other) => sameParameters(one.address, other.address, DATASET_KEYS);

/**
 * Whether the address bar names this episode, and not one that is still on its way.
 * @param {Manifest} manifest
 */
export function isInAddressBar(manifest) {
  const link = Object.fromEntries(currentLink());
  const isSame =
    sameParameters(link, manifest.address, EPISODE_KEYS) || sameParameters(link, manifest.requested, EPISODE_KEYS);
  const namesAnother = /^\d+$/.test(link.episode) && Number(link.episode) !== manifest.id;
  return isSame && !namesAnother && sameParameters(link, manifest.filter, FILTER_KEYS);
}

export class AddressBar {
  parameters = currentLink;
  spaceTile = spaceTile;
  isOwnEvent = isCatchingUp;
  #path = location.pathname;
  #manifest;
  #store;
  #notices;
  #show;
  #closed;

  /**
   * @param {import("../../player/types.js").Context} context
   * @param {(manifest: Manifest) => void} show Replaces this player with another episode's.
   */
  constructor({ manifest, store, notices, playhead, closed }, show) {
    this.#show = show;
    this.#closed = closed;
    this.#notices = notices;
    this.#manifest = manifest;
    this.#store = store;
    followView({ store, closed }, () => this.write());
    // A click may be about to leave this view, and Back must find it as it was.
    document.addEventListener("pointerdown", () => this.write(), { capture: true, signal: closed });
    const runAgain = () => {
      this.write();
      runPage();
    };
    let lastReopening = -Infinity;
    const reopen = () => {
      if (!this.isOurs || performance.now() - lastReopening < REOPEN_INTERVAL_MS) return;
      lastReopening = performance.now();
      forgetManifests();
      runAgain();
    };
    addEventListener(EPISODE_FORGOTTEN, reopen, { signal: closed });
    onceStarted(() => closed.aborted || onReconnect(closed, runAgain));
    /** @param {Event} event */
    const open = (event) => {
      event.preventDefault();
      const id = /** @type {CustomEvent<number>} */ (event).detail;
      if (id !== (this.comingEpisode ?? manifest.id)) this.goToEpisode(id);
    };
    addEventListener(OPEN_EPISODE, open, { signal: closed });
    const followLink = () => this.comingEpisode === undefined || this.#showAtOnce(this.comingEpisode);
    addEventListener(LINK_CHANGED, followLink, { signal: closed });
    // A link's first frame takes long in a new tab, so the next episode can be ready by then.
    if (isFirstOfTab) this.#readAhead();
    else playhead.whenShown().then(() => setTimeout(() => this.#readAhead(), READING_AHEAD_MS));
    isFirstOfTab = false;
  }

  /** The full link to what is on screen. */
  link() {
    return this.#url(this.#manifest.id, writeView(this.#store.state, this.#manifest));
  }

  /** Whether the address bar still names this episode. */
  get isOurs() {
    return location.pathname === this.#path && isInAddressBar(this.#manifest);
  }

  get hasLeft() {
    return location.pathname !== this.#path;
  }

  /** The episode that the address bar names, if that is another one of this dataset. */
  get comingEpisode() {
    const link = Object.fromEntries(currentLink());
    const isHere = location.pathname === this.#path && sameParameters(link, this.#manifest.address, DATASET_KEYS);
    const id = /^\d+$/.test(link.episode) ? Number(link.episode) : undefined;
    return isHere && !this.isOurs && id !== this.#manifest.id ? id : undefined;
  }

  write() {
    if (this.isOurs && location.href !== this.link()) history.replaceState(history.state, "", this.link());
  }

  /**
   * Counts from the episode in the address bar, so that quick presses add up. During an outage they do not.
   * @param {number} offset
   * @returns {number | undefined}
   */
  neighbour(offset) {
    const { neighbours, id } = this.#manifest;
    const here = neighbours.indexOf(this.isOurs || !isConnected() ? id : Number(currentLink().get("episode")));
    return here < 0 ? undefined : neighbours[here + offset];
  }

  /** @param {number} offset */
  goToNeighbour(offset) {
    const id = this.neighbour(offset);
    if (id !== undefined) this.goToEpisode(id);
  }

  /** @param {number} id */
  goToEpisode(id) {
    this.write();
    const link = this.#url(id, [["step", "0"], ...lastingParameters(this.#store.state, this.#manifest)]);
    history[this.isOurs || isConnected() ? "pushState" : "replaceState"]({}, "", link);
    if (isConnected()) return void this.#showAtOnce(id);
    runPage();
    const text = `The server cannot be reached. Episode ${id} will open when it is back.`;
    this.#notices.post({ text, isAboutOutage: true }, "next episode");
  }

  /** A remote dataset is left to the server, which reads ahead after the requests that someone waits for. */
  async #readAhead() {
    const next = this.#closed.aborted || this.#manifest.isRemote ? undefined : this.neighbour(1);
    const coming = next === undefined ? undefined : await manifestOf(this.#manifest, next);
    if (!coming?.length || coming.isBeingRead || this.#closed.aborted) return;
    const { view } = readView(new URLSearchParams(lastingParameters(this.#store.state, this.#manifest)), coming);
    readSignalsAhead(coming, view.signals);
    readFramesAhead(coming, view);
  }

  /**
   * The page runs only afterwards, for its sidebar and title, or to fetch the episode or say why it has not come.
   * @param {number} id
   */
  async #showAtOnce(id) {
    catchUpSoon();
    const manifest = await manifestOf(this.#manifest, id);
    const coming = manifest && { ...manifest, requested: manifest.address };
    if (this.#closed.aborted || this.hasLeft) return;
    if (coming && isInAddressBar(coming)) this.#show(coming);
    else if (this.comingEpisode === id) runPage();
  }

  /** @param {Record<string, string>} filter */
  goToDataset(filter) {
    this.write();
    const query = new URLSearchParams({ ...this.#manifest.address, ...filter });
    this.#leaveFor(`${this.#path.replace(/episode\/?$/, "dataset")}?${readable(query)}`);
  }

  /** @type {(episodes: {address: Record<string, string>, id: number}[], view?: string[][]) => void} */
  compare(episodes, view = []) {
    this.write();
    const isOursLast = sameParameters(episodes[episodes.length - 1].address, this.#manifest.address, DATASET_KEYS);
    const filter = isOursLast ? this.#manifest.filter : {};
    const query = new URLSearchParams([...namesOf(episodes), ...Object.entries(filter), ...view]);
    this.#leaveFor(`${this.#path.replace(/episode\/?$/, "compare")}?${readable(query)}`);
  }

  /** @type {(address: Record<string, string>, id: number | null, keepsView: boolean) => void} */
  reopen = (address, id, keepsView) => {
    this.write();
    const view = keepsView ? writeView(this.#store.state, this.#manifest) : [["step", "0"]];
    const place = id === null ? [] : [["episode", String(id)], ...view];
    const query = new URLSearchParams([...Object.entries(address), ...place]);
    this.#leaveFor(`${this.#path}?${readable(query)}`);
  };

  follow() {
    this.write();
    if (!currentLink().has("follow")) this.#leaveFor(`${this.link()}&follow=1`);
  }

  dropFilter() {
    this.write();
    this.#leaveFor(this.#url(this.#manifest.id, writeView(this.#store.state, this.#manifest), {}));
  }

  /** @param {string} url */
  #leaveFor(url) {
    onceStarted(() => navigate(url));
  }

  /**
   * @param {number} id
   * @param {[string, string][]} view
   */
  #url(id, view, filter = this.#manifest.filter) {
    const episode = Object.entries({ ...this.#manifest.address, episode: String(id), ...filter });
    if (currentLink().has("follow")) episode.push(["follow", "1"]);
    return `${location.origin}${this.#path}?${readable(new URLSearchParams([...episode, ...view]))}`;
  }
}
