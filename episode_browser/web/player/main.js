/** Streamlit's entry to the player. It calls `mount` again whenever its page runs or the theme changes. */
import { AddressBar, currentLink, lastingParameters, linkNames, sameDataset } from "./address-bar.js";
import { leavePicker, leavePickersAfterChoice } from "../shared/pickers.js";
import { Player } from "./player.js";
import { writeView } from "./view-link.js";

/** @import { Manifest } from "./types.js" */

/** @type {WeakMap<HTMLElement, Player>} */
const players = new WeakMap();
/** @type {Pick<Player, "manifest" | "view"> | undefined} What this tab showed last, also on an earlier page. */
let latest;

/** @param {{data: Manifest, parentElement: HTMLElement}} component */
export function mount({ data: manifest, parentElement }) {
  const before = players.get(parentElement);
  const identity = (/** @type {Manifest} */ { urls, filter }) => JSON.stringify([urls.episode, filter]);
  if (before && identity(before.manifest) === identity(manifest) && !before.isClosed) {
    before.refresh(manifest);
  } else {
    if (before && !before.isClosed && isSameEpisode(before.manifest, manifest)) before.host.write();
    // During quick presses of `]` the address bar may already be further on.
    const link = linkNames(manifest) ? currentLink() : new URLSearchParams();
    const carried = link.has("step") ? [] : carriedParameters(manifest).filter(([name]) => !link.has(name));
    const isContinued = Boolean(latest && sameDataset(latest.manifest, manifest));
    const first = before && !before.isClosed && isSameEpisode(before.manifest, manifest) ? before.first : undefined;
    const goesOnPlaying = first && before?.manifest.isBeingRead && before.view.playing;
    before?.close();
    leavePicker();
    const player = new Player(manifest, link, parentElement, streamlitHost, { carried, isContinued, first });
    players.set(parentElement, (latest = player));
    if (goesOnPlaying) player.play();
  }
  return () => players.get(parentElement)?.close();
}

/** @param {import("./types.js").Context} context */
function streamlitHost({ manifest, store, notices, closed }) {
  leavePickersAfterChoice(closed);
  return new AddressBar(manifest, store, notices, closed);
}

/** @type {(one: Manifest, other: Manifest) => boolean} */
const isSameEpisode = (one, other) => sameDataset(one, other) && one.id === other.id;

/**
 * Links that Python makes, as in the sidebar, know nothing of the view, so the last one goes on.
 * @param {Manifest} manifest
 */
function carriedParameters(manifest) {
  if (!latest || latest.manifest.address.source !== manifest.address.source) return [];
  return (isSameEpisode(latest.manifest, manifest) ? writeView : lastingParameters)(latest.view, latest.manifest);
}
