/** Shows the linked episode while Streamlit starts, at the place where its page will then take the player over. */

import { afterPaint, el } from "../../shared/dom.js";
import { closeEarly, showEarly } from "./player.js";

const POLL_MS = 200;

/** server/streamlit/early.py holds Streamlit's script back until this event, or for a second. */
const startStreamlit = () => dispatchEvent(new Event("episode-browser:start-streamlit"));

/**
 * After any failure, Streamlit starts without the early player, and its page explains what is wrong.
 * @param {Promise<Response>} opening
 */
export async function start(opening) {
  const [path, link] = [location.pathname, location.search];
  const manifest = await opening.then((response) => (response.ok ? response.json() : undefined)).catch(() => {});
  if (!manifest || location.pathname !== path || location.search !== link) return void startStreamlit();
  const holder = el("div", "eb-early eb-own-theme");
  try {
    const themeKey = Object.keys(localStorage).find((key) => key.startsWith(`stActiveTheme-${path}`));
    holder.dataset.theme = /Light|Dark/.exec(localStorage.getItem(themeKey ?? "") ?? "")?.[0] ?? "";
    document.body.append(holder);
    const requested = Object.fromEntries(new URLSearchParams(link));
    showEarly({ ...manifest, requested }, holder)?.then(() => afterPaint(startStreamlit));
    removeWhenDone(holder, path);
  } catch (error) {
    console.warn("The player could not start before Streamlit.", error);
    closeEarly(holder);
    startStreamlit();
  }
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
    // Streamlit forgets which page was asked for if the server restarts during its first run.
    if (holder.firstChild && location.pathname !== path && !mayLeave) {
      mayLeave = true;
      return history.back();
    }
    const isInTheWay = location.pathname !== path || document.querySelector('[data-testid="stAlert"]');
    if (holder.firstChild && !isInTheWay) return;
    closeEarly(holder);
    clearInterval(poll);
  }, POLL_MS);
}
