/** Streamlit's entry to the player. It calls `mount` again whenever its page runs or the theme changes. */
import { AddressBar, isInAddressBar, sameDataset } from "./address-bar.js";
import { currentLink } from "../../shared/address.js";
import { leavePicker, leavePickersAfterChoice } from "./pickers.js";
import { Player } from "../../player/player.js";
import { beginStarting, endStarting } from "./starting.js";
import { lastingParameters, writeView } from "../../player/view-link.js";

/** @import { Manifest } from "../../player/types.js" */

/** A window event, whose detail is the number of the episode that the player has turned to. */
export const EPISODE_SHOWN = "episode-browser:shown";
const POLL_MS = 100;

/** @type {Player | undefined} What this tab showed last, also on an earlier page. */
let latest;
/** @type {HTMLElement | undefined} */
let parent;

/** @param {{data: Manifest, parentElement: HTMLElement}} component */
export function mount({ data: manifest, parentElement }) {
  const former = parent;
  parent = parentElement;
  if (latest && !latest.isClosed && former !== parent) {
    if (former?.matches(".eb-early")) takeOver(latest, former);
    else latest.close();
  }
  if (!isLate(manifest)) show(manifest);
  endStarting();
  latest?.catchUp();
  return () => parent === parentElement && latest?.close();
}

/**
 * Whether the manifest comes from a run for an earlier link. Such a run must not take the player back, even while
 * the player is waiting for a further episode.
 * @param {Manifest} manifest
 */
function isLate(manifest) {
  if (!latest || latest.isClosed || isInAddressBar(manifest)) return false;
  const { isOurs, comingEpisode } = latest.host;
  return isOurs || (comingEpisode !== undefined && comingEpisode !== manifest.id);
}

/**
 * Waits while a button is held, since moving the player would end that click or drag.
 * @param {Player} player
 * @param {HTMLElement} holder
 */
function takeOver(player, holder) {
  if (player.isClosed || !parent) return;
  if (holder.matches(":active")) setTimeout(takeOver, POLL_MS, player, holder);
  else player.moveTo(parent);
}

/**
 * Shows nothing if the page has been quicker.
 * @param {Manifest} manifest
 * @param {HTMLElement} holder
 */
export function showEarly(manifest, holder) {
  if (parent) return;
  parent = holder;
  beginStarting();
  show(manifest);
}

/** @param {number} patienceMs */
export const whenShown = (patienceMs) => latest?.whenShown(patienceMs);

/** @param {HTMLElement} holder It is removed, with the player if the page has not taken that over. */
export function closeEarly(holder) {
  if (holder.firstChild) latest?.close();
  holder.remove();
  endStarting();
}

/** @param {Manifest} manifest */
function show(manifest) {
  const before = latest?.isClosed ? undefined : latest;
  const identity = (/** @type {Manifest} */ { urls, filter }) => JSON.stringify([urls.episode, filter]);
  if (before && identity(before.manifest) === identity(manifest)) return before.refresh(manifest);
  const isSame = before && isSameEpisode(before.manifest, manifest);
  if (isSame) before.host.write();
  // During quick presses of `]` the address bar may already be further on.
  const link = isInAddressBar(manifest) ? currentLink() : new URLSearchParams();
  const carried = link.has("step") ? [] : carriedParameters(manifest).filter(([name]) => !link.has(name));
  const isContinued = Boolean(latest && sameDataset(latest.manifest, manifest));
  const keepsPlaying = isSame && before.manifest.isBeingRead && before.view.playing;
  before?.close();
  leavePicker();
  const continuation = { carried, isContinued, first: isSame ? before.first : undefined };
  latest = new Player(manifest, link, parent ?? document.body, streamlitHost, continuation);
  dispatchEvent(new CustomEvent(EPISODE_SHOWN, { detail: manifest.id }));
  if (keepsPlaying) latest.play();
}

/** @param {import("../../player/types.js").Context} context */
function streamlitHost(context) {
  leavePickersAfterChoice(context.closed);
  return new AddressBar(context, show);
}

/** @type {(one: Manifest, other: Manifest) => boolean} */
const isSameEpisode = (one, other) => sameDataset(one, other) && one.id === other.id;

/**
 * Links that Python makes, as in the sidebar, hold no view, so the last view carries over.
 * @param {Manifest} manifest
 */
function carriedParameters(manifest) {
  if (!latest || latest.manifest.address.source !== manifest.address.source) return [];
  return (isSameEpisode(latest.manifest, manifest) ? writeView : lastingParameters)(latest.view, latest.manifest);
}
