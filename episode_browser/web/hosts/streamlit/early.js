/** Shows the linked episode while Streamlit starts, at the place where its page will then take the player over. */

import { currentLink } from "../../shared/address.js";
import { el } from "../../shared/dom.js";
import { sleep } from "../../shared/request.js";
import { LINK_CHANGED } from "./address-bar.js";
import { catchUpSoon } from "./catching-up.js";
import { manifestIn, manifestOf } from "./manifests.js";
import { closeEarly, showEarly, whenShown } from "./player.js";
import { isStarting, onceStarted } from "./starting.js";

const POLL_MS = 200;
const PATIENCE_MS = 1500; // for the first frames, on a slow machine
const NEXT_MANIFEST_MS = 40;
const PAUSE_MS = 300;
const MOST_TURNS = 4;

/** Streamlit forgets which page was asked for if the server restarts during its first run, and must be led back. */
let isLeadingBack = false;

/** server/streamlit/early.py holds Streamlit's script back until this event, or for a second if no player shows. */
const startStreamlit = () => dispatchEvent(new Event("episode-browser:start-streamlit"));

/**
 * After any failure, Streamlit starts without the early player, and its page explains what is wrong.
 * @param {Promise<Response>} opening
 */
export async function start(opening) {
  const [path, link] = [location.pathname, location.search];
  deferHistory(path);
  const manifest = await manifestIn(opening);
  // With the next episode's manifest at hand, its first frames are decoded together with this one's.
  const next = manifest && !manifest.isRemote && manifest.neighbours[manifest.neighbours.indexOf(manifest.id) + 1];
  if (manifest && next) await Promise.race([manifestOf(manifest, next), sleep(NEXT_MANIFEST_MS)]);
  if (!manifest || location.pathname !== path || location.search !== link) return void startStreamlit();
  const holder = el("div", "eb-early eb-own-theme");
  try {
    const themeKey = Object.keys(localStorage).find((key) => key.startsWith(`stActiveTheme-${path}`));
    holder.dataset.theme = /Light|Dark/.exec(localStorage.getItem(themeKey ?? "") ?? "")?.[0] ?? "";
    document.body.append(holder);
    const requested = Object.fromEntries(new URLSearchParams(link));
    showEarly({ ...manifest, requested }, holder);
    pauseInTurning().then(startStreamlit);
    removeWhenDone(holder, path);
  } catch (error) {
    console.warn("The player could not start before Streamlit.", error);
    closeEarly(holder);
    startStreamlit();
  }
}

/** Streamlit's start takes the processor for a second, so it waits until an episode has been on screen for a moment. */
async function pauseInTurning() {
  for (let turns = 0; turns < MOST_TURNS; turns++) {
    const episode = currentLink().get("episode");
    await whenShown(PATIENCE_MS);
    await sleep(PAUSE_MS);
    if (currentLink().get("episode") === episode) return;
  }
}

/**
 * Until Streamlit knows its pages, it ignores `popstate` or answers it with the first page. So the player follows the
 * link by itself, and Streamlit is told once its page has run.
 * @param {string} path
 */
function deferHistory(path) {
  /** @param {PopStateEvent} event */
  const defer = (event) => {
    if (!isStarting() || isLeadingBack || location.pathname !== path) return;
    event.stopImmediatePropagation();
    if (event.isTrusted) dispatchEvent(new Event(LINK_CHANGED));
    onceStarted(() => location.pathname === path && catchUpSoon());
  };
  addEventListener("popstate", defer, { capture: true });
}

/**
 * Removes the holder once the page has taken the player out of it, shows an alert, or has been left.
 * @type {(holder: HTMLElement, path: string) => void}
 */
function removeWhenDone(holder, path) {
  let mayLeave = false;
  addEventListener("popstate", ({ isTrusted }) => (mayLeave ||= isTrusted));
  addEventListener("click", ({ target }) => (mayLeave ||= !holder.contains(/** @type {Node} */ (target))), true);
  const poll = setInterval(() => {
    if (holder.firstChild && location.pathname !== path && !mayLeave) {
      mayLeave = isLeadingBack = true;
      return history.back();
    }
    const isInTheWay = location.pathname !== path || document.querySelector('[data-testid="stAlert"]');
    if (holder.firstChild && !isInTheWay) return;
    closeEarly(holder);
    clearInterval(poll);
  }, POLL_MS);
}
