/** Loads Plotly once, when the first chart needs it. */

import { el } from "../dom.js";

/** @type {Promise<any> | undefined} */
let loading;

/** @param {string} src */
export function loadPlotly(src) {
  loading ??= new Promise((resolve, reject) => {
    const script = document.head.appendChild(el("script", { src }));
    script.addEventListener("load", () => resolve(/** @type {any} */ (window).Plotly));
    script.addEventListener("error", () => {
      loading = undefined;
      reject(new Error("The plotting library did not load. Reload the page."));
    });
  });
  return loading;
}
