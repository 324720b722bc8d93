/** Streamlit's entry to the player. It calls `mount` again whenever the data or the theme changes. */

import { currentLink, lastingParameters, linkNames, sameDataset } from "./address-bar.js";
import { Player } from "./player.js";

/** @type {WeakMap<HTMLElement, Player>} */
const players = new WeakMap();

/** @param {{data: import("./types.js").Manifest, parentElement: HTMLElement}} component */
export function mount({ data: manifest, parentElement }) {
  const before = players.get(parentElement);
  const identity = (/** @type {typeof manifest} */ { urls, filter }) => JSON.stringify([urls.episode, filter]);
  if (before && identity(before.manifest) === identity(manifest) && !before.isClosed) {
    before.refresh(manifest);
  } else {
    const isSameEpisode = before && sameDataset(before.manifest, manifest) && before.manifest.id === manifest.id;
    if (isSameEpisode) before.addressBar.write();
    // During quick presses of `]` the address bar may already be further on.
    const link = linkNames(manifest) ? currentLink() : new URLSearchParams();
    if (before && sameDataset(before.manifest, manifest) && !link.has("step")) {
      for (const [name, value] of lastingParameters(before.view, before.manifest)) link.append(name, value);
    }
    before?.close();
    // The picker that chose this episode would otherwise keep the keys.
    const focused = document.activeElement;
    if (focused instanceof HTMLElement && focused.matches("[role=combobox], [type=number]")) focused.blur();
    players.set(parentElement, new Player(manifest, link, parentElement));
  }
  return () => players.get(parentElement)?.close();
}
