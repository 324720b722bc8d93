/** Shows the linked episode while Streamlit starts, at the place where its page will then take the player over. */

import { afterPaint, el } from "../../shared/dom.js";
import { showEarly } from "./player.js";

const LOOKING_MS = 200;

/** server/early.py holds Streamlit's scripts back until this, or for a second. */
const startStreamlit = () => dispatchEvent(new Event("episode-browser:start-streamlit"));

/**
 * @param {Promise<Response>} opening Any failure is left for the page to explain.
 */
export async function start(opening) {
  const [path, link] = [location.pathname, location.search];
  const manifest = await opening.then((response) => (response.ok ? response.json() : undefined)).catch(() => {});
  if (!manifest || location.pathname !== path || location.search !== link) return void startStreamlit();
  const theme = Object.keys(localStorage).find((key) => key.startsWith(`stActiveTheme-${path}`));
  const chosen = /Light|Dark/.exec(localStorage.getItem(theme ?? "") ?? "")?.[0];
  const holder = document.body.appendChild(el("div", { class: "eb-early", "data-theme": chosen }));
  const requested = Object.fromEntries(new URLSearchParams(link));
  const { close, shown } = showEarly({ ...manifest, requested }, holder);
  shown?.then(() => afterPaint(startStreamlit));
  let mayLeave = false;
  addEventListener("popstate", ({ isTrusted }) => (mayLeave ||= isTrusted));
  addEventListener("click", ({ target }) => (mayLeave ||= !holder.contains(/** @type {Node} */ (target))), true);
  const looking = setInterval(() => {
    // Streamlit forgets which page was asked for if the server restarts during its first run.
    if (holder.firstChild && location.pathname !== path && !mayLeave) {
      mayLeave = true;
      return history.back();
    }
    const isInTheWay = location.pathname !== path || document.querySelector('[data-testid="stAlert"]');
    if (holder.firstChild && !isInTheWay) return;
    if (holder.firstChild) close();
    holder.remove();
    clearInterval(looking);
  }, LOOKING_MS);
}
