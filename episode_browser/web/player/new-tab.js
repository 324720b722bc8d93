/** Links from a dialog of the player to other episodes. They open a new tab, so that this episode stays as it is. */

import { el } from "../shared/dom.js";

/** @type {(manifest: import("./types.js").Manifest) => import("../shared/evidence.js").LinkTo} */
export const linksInNewTab =
  ({ address }) =>
  (episode, step, ...children) => {
    const query = new URLSearchParams({ ...address, episode: String(episode), step: String(step ?? 0) });
    return el("a", { href: `${location.pathname}?${query}`, target: "_blank" }, ...children);
  };

/** @type {(manifest: import("./types.js").Manifest) => (group: string, caption: string) => HTMLElement} */
export const groupsInNewTab =
  ({ address }) =>
  (group, caption) => {
    const query = new URLSearchParams({ ...address, group, view: "gallery" });
    return el("a", { href: `dataset?${query}`, target: "_blank" }, caption);
  };
