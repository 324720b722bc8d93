/** Follows Streamlit's own connection. A restarted server knows nothing of this tab until its page has run again. */

import { RECONNECTED } from "../../shared/notices.js";
import { isStarting } from "./starting.js";

const STATE = "data-test-connection-state";
const app = () => document.querySelector(`[${STATE}]`);

/** Streamlit answers this as it answers Back: by running the page with the link that is in the address bar. */
export const runPage = () => dispatchEvent(new PopStateEvent("popstate"));

/** @param {string} url */
export function navigate(url) {
  history.pushState({}, "", url);
  runPage();
}

/** While Streamlit is disconnected, a request to run the page is lost. While it starts, early.js keeps the request. */
export const isConnected = () => isStarting() || (app()?.getAttribute(STATE) ?? "CONNECTED") === "CONNECTED";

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

/** @type {import("../../shared/address.js").Router} */
export const router = { runPage, navigate, onReconnect };
