/** Follows a recording: shows the watcher's verdict above the player and in the tab's title, and turns to new episodes. */

import { OPEN_EPISODE } from "./address-bar.js";
import { currentLink, readable, REOPEN_INTERVAL_MS, sameParameters } from "../../shared/address.js";
import { isConnected, navigate, runPage } from "./connection.js";
import { isDark } from "../../shared/dom.js";
import { followBanner } from "./follow-banner.js";
import { forgetManifests } from "./manifests.js";
import { EPISODE_SHOWN } from "./player.js";
import { isEditing } from "../../player/review/editor.js";
import { OWN_PAGE, sleep } from "../../shared/request.js";

/** @import { FollowStatus } from "./follow-banner.js" */
/** @typedef {{address: Record<string, string>, name: string, url: string}} Followed */

const POLL_MS = 400;
const IDLE_MS = 4000; // The page does not turn away from someone who has touched it this lately.
const REACTION_MS = 1200; // What is pressed this soon after the page has turned was meant for the episode before.
const REVIEW_KEYS = /^[kdyfgtcasne]$/i;
const REMARK_MS = 5000;

/** @type {Following | undefined} */
let current;

/** @param {{data: Followed, parentElement: HTMLElement}} component */
export function mount({ data, parentElement }) {
  if (!current?.isFor(data.address)) {
    current?.close();
    current = new Following(data);
  }
  const following = current;
  following.placeIn(parentElement);
  return () => following.isOnScreen || following.close();
}

const linkedEpisode = () => currentLink().get("episode");
const player = () => document.querySelector(".eb:has(> .eb-header)");

class Following {
  #closing = new AbortController();
  #followed;
  #banner = followBanner(
    (episode) => this.#turnTo(episode),
    () => this.#stop(),
  );
  /** @type {FollowStatus | undefined} */
  #status;
  /** The newest episode and the count of verdicts, when the page last turned. */
  #turnedFor = { newest: /** @type {number | null} */ (null), news: 0 };
  #at = { touched: -Infinity, turned: -Infinity, refused: -Infinity, ran: performance.now() };
  #title = "";
  /** @type {number | undefined} The page is turning to this episode by itself, and has not shown it yet. */
  #coming;

  /** @param {Followed} followed */
  constructor(followed) {
    this.#followed = followed;
    const { signal } = this.#closing;
    for (const type of ["keydown", "pointerdown", "pointermove", "click"])
      addEventListener(type, (event) => this.#onInput(event), { capture: true, signal });
    addEventListener(EPISODE_SHOWN, (event) => this.#onShown(/** @type {CustomEvent} */ (event).detail), { signal });
    // Streamlit writes its own title at each run.
    const observer = new MutationObserver(() => this.#writeTitle());
    observer.observe(document.head, { subtree: true, childList: true, characterData: true });
    signal.addEventListener("abort", () => observer.disconnect());
    this.#poll();
  }

  get isOnScreen() {
    return this.#banner.element.isConnected;
  }

  /** @param {Record<string, string>} address The player spells the link its own way, once there is an episode. */
  isFor(address) {
    const known = [this.#followed.address, this.#status?.verdicts[0]?.address];
    return !this.#closing.signal.aborted && known.some((each) => each && sameParameters(each, address));
  }

  /** @param {HTMLElement} parent */
  placeIn(parent) {
    if (this.#banner.element.parentElement !== parent) parent.append(this.#banner.element);
    this.#banner.element.classList.toggle("eb-dark", isDark(this.#banner.element));
  }

  close() {
    this.#closing.abort();
    this.#banner.element.remove();
  }

  async #poll() {
    const { signal } = this.#closing;
    const url = `${this.#followed.url}?${new URLSearchParams(this.#followed.address)}`;
    while (!signal.aborted) {
      let failure;
      try {
        const response = await fetch(url, { headers: OWN_PAGE, signal });
        if (response.ok) this.#status = await response.json();
        failure = response.ok ? this.#status?.failure : (await response.text()).slice(0, 500);
      } catch {
        failure = "The server cannot be reached, so new episodes are not checked. Trying again…";
      }
      if (signal.aborted || !currentLink().has("follow") || !this.isOnScreen) return this.close();
      if (!failure && this.#status) this.#keepUp(this.#status);
      this.#show(failure);
      await sleep(POLL_MS);
    }
  }

  /** @param {string | null | undefined} failure */
  #show(failure) {
    const wasRefused = performance.now() - this.#at.refused < REMARK_MS;
    const { title } = this.#banner.show({ status: this.#status, failure, shown: linkedEpisode(), wasRefused });
    this.#title = `${title} · ${this.#followed.name}`;
    this.#writeTitle();
    // The player would call the files of an episode broken, while it is being recorded again.
    const isRewritten = this.#status?.state === "writing" && String(this.#status.episode) === linkedEpisode();
    this.#banner.element.classList.toggle("eb-hides-player", isRewritten && !this.#isInUse());
  }

  #writeTitle() {
    const title = this.#title.replace(/\s+/g, " ").trim();
    if (title && currentLink().has("follow") && document.title !== title) document.title = title;
  }

  /** @param {FollowStatus} status */
  #keepUp({ newest, news }) {
    if (newest === null || !isConnected() || this.#isInUse()) return;
    const before = this.#turnedFor;
    const isLost = !player() && performance.now() - this.#at.ran > REOPEN_INTERVAL_MS;
    const isOnView = String(newest) === linkedEpisode();
    this.#turnedFor = { newest, news };
    if (newest === before.newest && !isLost && !(isOnView && news !== before.news)) return;
    if (player() && !(isOnView && before.newest === null)) {
      this.#at.turned = performance.now();
      this.#coming = isOnView ? undefined : newest;
    }
    this.#turnTo(newest);
  }

  /**
   * A slow turn must not use up the time in which a key is still meant for the episode before.
   * @param {number} episode
   */
  #onShown(episode) {
    if (episode !== this.#coming) return;
    this.#coming = undefined;
    this.#at.turned = performance.now();
  }

  #isInUse() {
    const isTyping = isEditing() || document.activeElement?.matches("textarea, input[type=text], [role=combobox]");
    const hasDialog = document.querySelector("dialog[open], .eb-menu:not([hidden])");
    return Boolean(player() && (isTyping || hasDialog || performance.now() - this.#at.touched < IDLE_MS));
  }

  /** @param {number} episode */
  #turnTo(episode) {
    forgetManifests(); // One may have been read ahead while its episode was half written.
    this.#at.ran = performance.now();
    if (String(episode) === linkedEpisode()) return void runPage();
    if (!dispatchEvent(new CustomEvent(OPEN_EPISODE, { detail: episode, cancelable: true }))) return;
    const link = new URLSearchParams({ ...this.#followed.address, episode: String(episode), follow: "1" });
    navigate(`${location.pathname}?${readable(link)}`);
  }

  #stop() {
    const link = currentLink();
    if (!link.has("follow")) return;
    link.delete("follow");
    navigate(`${location.pathname}?${readable(link)}`);
  }

  /** @param {Event} event */
  #onInput(event) {
    const target = event.target instanceof Element ? event.target : document.body;
    if (
      target.closest(".eb-follow") ||
      (event instanceof PointerEvent && event.type === "pointermove" && !event.buttons)
    )
      return;
    const isKey = event instanceof KeyboardEvent;
    const isReview = isKey
      ? REVIEW_KEYS.test(event.key) && !event.ctrlKey && !event.metaKey && !isEditing()
      : event.type === "click" && target.closest(".eb-review, .eb-task");
    if (isReview && performance.now() - this.#at.turned < REACTION_MS) {
      event.preventDefault();
      event.stopImmediatePropagation();
      this.#at.refused = performance.now();
      if (isKey) this.#at.turned = performance.now(); // The letters of a note must not be taken for shortcuts.
    }
    this.#at.touched = performance.now();
  }
}
