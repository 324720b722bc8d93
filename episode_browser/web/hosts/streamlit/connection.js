/** Follows Streamlit's own connection. A restarted server knows nothing of this tab until its page has run again. */

/** A window event: the server can be reached again. */
export const RECONNECTED = "episode-browser:reconnected";

const STATE = "data-test-connection-state";
const app = () => document.querySelector(`[${STATE}]`);

/** While it is not, a request to run the page is lost. */
export const isConnected = () => (app()?.getAttribute(STATE) ?? "CONNECTED") === "CONNECTED";

/**
 * @param {AbortSignal} closed
 * @param {() => void} react
 */
export function onReconnect(closed, react) {
  const watched = app();
  if (!watched) return;
  const observer = new MutationObserver(() => {
    if (!isConnected()) return;
    react();
    dispatchEvent(new Event(RECONNECTED));
  });
  observer.observe(watched, { attributeFilter: [STATE] });
  closed.addEventListener("abort", () => observer.disconnect());
}
