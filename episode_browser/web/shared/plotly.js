/** Loads Plotly once, when the first chart needs it. */

import { el } from "./dom.js";

const RETRY_MS = 2000;

/** @type {Promise<any> | undefined} */
let loading;

/**
 * Tries until it has arrived, so that a tab outlives a restart of the server.
 * @param {string} src
 */
export function loadPlotly(src) {
  loading ??= new Promise((resolve) => {
    const attempt = () => {
      const script = document.head.appendChild(el("script", { src }));
      script.addEventListener("load", () => resolve(/** @type {any} */ (window).Plotly));
      script.addEventListener("error", () => {
        script.remove();
        setTimeout(attempt, RETRY_MS);
      });
    };
    attempt();
  });
  return loading;
}
