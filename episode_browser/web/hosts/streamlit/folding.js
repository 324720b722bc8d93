/** Folds Streamlit's sidebar away on a narrow window, where the player needs the room, and out again on a wide one. */

const NARROW = matchMedia("(width < 1000px)");
const FOLDED_BY_US = "episode-browser folded"; // Streamlit remembers the state too, for all of this browser's tabs
let hasChecked = false;

/** @param {string} selector */
const press = (selector) => /** @type {HTMLElement | null} */ (document.querySelector(selector))?.click();

function follow() {
  const isOpen = !document.querySelector('[data-testid="stExpandSidebarButton"]');
  if (NARROW.matches && isOpen) {
    localStorage.setItem(FOLDED_BY_US, "1");
    press('[data-testid="stSidebarCollapseButton"] button');
  } else if (!NARROW.matches && localStorage.getItem(FOLDED_BY_US)) {
    localStorage.removeItem(FOLDED_BY_US);
    if (!isOpen) press('[data-testid="stExpandSidebarButton"]');
  }
}

/**
 * A sidebar that the user opens again on a narrow window stays open.
 * @param {AbortSignal} closed
 */
export function foldWhenNarrow(closed) {
  if (!hasChecked) follow();
  hasChecked = true;
  NARROW.addEventListener("change", follow, { signal: closed });
}
