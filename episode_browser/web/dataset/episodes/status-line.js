/** The line above the list, which says what its order rests on. Its height is fixed, so that no tile moves. */

import { button, el, onceButton, setText } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { keysDialog } from "../../shared/keyboard.js";
import { openDialog } from "../changes.js";
import { suggestButton } from "../controls.js";
import { HELP } from "./keys.js";
import { shownView } from "./order.js";

/** @import { Context, State } from "../types.js" */
/** @import { Listing } from "./types.js" */

/**
 * @param {Context} context
 * @param {() => Listing | undefined} current
 * @param {() => void} reorder
 */
export function statusLine(context, current, reorder) {
  const { given, store } = context;
  const text = el("p", "eb-muted");
  const title = "The episodes keep their places until you press this (N)";
  const offer = onceButton({ class: "eb-button eb-primary", title }, reorder, "Show the new order");
  const help = button("eb-chip", () => openDialog(context, keysDialog(HELP)));
  function update() {
    const [listing, { state }] = [current(), store];
    text.title = listing ? sentences(listing, state, given.isRemote).filter(Boolean).join(" ") : "";
    setText(text, text.title);
    offer.hidden = !listing?.hasNewOrder;
    help.hidden = shownView(state) === "plot" || !offer.hidden;
    setText(help, `${state.overview?.reviews.mayChange ? "K keeps · D drops · " : ""}W shows why · more keys`);
  }
  store.watch(["progress"], update);
  return { element: el("div", "eb-status-line", offer, text, help, suggestButton(store)), update };
}

/** @type {(listing: Listing, state: State, isRemote: boolean) => (string | false | null | undefined)[]} */
function sentences({ remarks, areMoments, isPartial, isScanning, ranking, hasNewOrder }, state, isRemote) {
  const { stage, hasCameras, sampled = 0, count = 0 } = state.progress ?? {};
  const work = stage === "samples" ? "The pictures are still being looked at" : "The scan is still running";
  // The server says this itself of a list of matches.
  const lacksPictures = ranking && !stage && hasCameras && sampled < count && !state.filter.like;
  const waitsForScan = areMoments && isPartial && isRemote && !isScanning && !state.filter.like;
  return [
    ranking && stage && `${work}, and the order stays until you ask for a new one.`,
    hasNewOrder && !stage && "More is known than when this list was ordered.",
    ...remarks,
    lacksPictures && `The pictures of ${counted(count - sampled, "episode")} have not been looked at.`,
    waitsForScan && "The rest is searched as the scan fetches it.",
  ];
}
