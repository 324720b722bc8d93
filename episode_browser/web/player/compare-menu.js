/** The menu that opens a comparison with this episode. */

import { sameParameters } from "../shared/address.js";
import { button, el, fill, icon } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { popoverMenu } from "../shared/menu.js";
import { fetchJson } from "../shared/request.js";

/** @typedef {{address: Record<string, string>, id: number, name: string}} Pinned */
/** @typedef {{usual: number | null, scanned: number, isRunning: boolean}} Relatives */

const PINNED = "episode-browser pinned"; // for all of this browser's tabs, since the other dataset may be in another
const WHILE_SCANNING_MS = 1000;
const LOOKING = "Looking for the usual episode…";

/**
 * @param {import("./types.js").Context} context
 * @param {import("./types.js").Host} host
 */
export function compareMenu({ manifest, notices, closed }, host) {
  const { address, id, name, count } = manifest;
  const attributes = {
    class: "eb-button eb-compare-button",
    "aria-label": "Compare",
    title: "Compare with other episodes",
  };
  const { element, menu, close } = popoverMenu("Compare", attributes, icon("compare"), el("span", {}, "Compare"));
  const own = { address, id, name };
  const other = (/** @type {number} */ number) => ({ address, id: number });
  /** @type {(caption: string, episodes: Parameters<NonNullable<typeof host.compare>>[0], first?: () => void) => HTMLElement} */
  function item(caption, episodes, first) {
    const choose = () => {
      close();
      first?.();
      if (host.isOurs) host.compare?.(episodes);
    };
    return button("eb-menu-item", choose, caption);
  }
  const [found, more] = [el("div"), el("div")];
  menu.append(more, found); // Items that arrive late go last, so that no item moves under the pointer.

  function offerPinning() {
    /** @type {Pinned | null} */
    const pinned = JSON.parse(localStorage.getItem(PINNED) ?? "null");
    const isHere = pinned && sameParameters(pinned.address, address);
    const at = manifest.neighbours.indexOf(id);
    const next = manifest.neighbours[at + 1] ?? manifest.neighbours[at - 1];
    const pin = () => localStorage.setItem(PINNED, JSON.stringify(own));
    fill(more, [
      pinned &&
        !(isHere && pinned.id === id) &&
        item(`With the pinned episode ${pinned.id}${isHere ? "" : ` of ${pinned.name}`}`, [pinned, own]),
      item("Compare other episodes with this one", next === undefined ? [own] : [own, other(next)], pin),
    ]);
  }

  let asking = new AbortController();
  /** @param {AbortSignal} signal */
  async function offerRelatives(signal) {
    /** @type {Relatives | undefined} */
    const relatives = await fetchJson(`${manifest.urls.episode}/relatives`, signal, notices);
    if (!relatives) return;
    const { usual, scanned, isRunning } = relatives;
    const lacking = isRunning ? LOOKING : "No other scanned episode of its task can serve as the usual one.";
    fill(found, [
      usual === null
        ? el("p", "eb-muted", lacking)
        : item(`With the usual episode of its task, ${usual}`, [other(usual), own]),
      usual !== null &&
        scanned < count &&
        el("p", "eb-muted", `Among the ${counted(scanned, "episode")} scanned so far.`),
    ]);
    if (isRunning) setTimeout(() => offerRelatives(signal), WHILE_SCANNING_MS);
  }

  menu.addEventListener("toggle", () => {
    asking.abort();
    if (menu.hidden) return;
    asking = new AbortController();
    if (!found.firstChild) fill(found, [el("p", "eb-muted", LOOKING)]);
    offerPinning();
    offerRelatives(asking.signal);
  });
  closed.addEventListener("abort", () => asking.abort());
  return element;
}
