/** Brings the meanings, and the plots that rest on them, up to date once a scan has settled them. */

import { fetchJson } from "../shared/request.js";

/** @param {import("./types.js").Context} context */
export function followMeanings({ manifest, store, notices, closed }) {
  let isAsking = false;
  store.watch(["status", "meanings"], async ({ status, meanings }) => {
    if (isAsking || !status?.meaningsVersion || status.meaningsVersion === meanings.version) return;
    isAsking = true;
    const answer = await fetchJson(`${manifest.urls.episode}/meanings`, closed, notices);
    isAsking = false;
    if (!answer) return;
    manifest.layout = answer.layout;
    // Plots that stay the same are not drawn anew under the pointer.
    const isSame = JSON.stringify(answer.groups) === JSON.stringify(store.state.groups);
    store.set({ meanings: answer.meanings, groups: isSame ? store.state.groups : answer.groups });
  });
}
