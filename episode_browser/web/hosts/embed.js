/** The entry of /embed: the player alone, for a frame in another page. */

import { currentLink, readable, REOPEN_INTERVAL_MS } from "../shared/address.js";
import { Player } from "../player/player.js";
import { followView, writeView } from "../player/view-link.js";
import { el, fill } from "../shared/dom.js";
import { EPISODE_FORGOTTEN, OWN_PAGE } from "../shared/request.js";
import { standaloneHost } from "./standalone.js";

/** @import { Context, Manifest } from "../player/types.js" */

/**
 * @param {Promise<Response>} first The answer for this link, which the page asked for before this script had arrived.
 * @param {string} api
 */
export async function start(first, api) {
  /** @type {Player | undefined} */
  let player;
  let lastOpening = performance.now() - REOPEN_INTERVAL_MS;

  /** @param {Promise<Response>} asked */
  async function show(asked) {
    const response = await asked.catch(() => undefined);
    if (!response?.ok) {
      const text = (await response?.text()) ?? "The server cannot be reached.";
      // A player that is on screen says so itself, and keeps trying.
      if (!player) fill(document.body, [el("p", { class: "eb-failure-page", role: "alert" }, text)]);
      return;
    }
    /** @type {Manifest} */
    const manifest = await response.json();
    if (player?.manifest.urls.episode === manifest.urls.episode) return;
    player?.host.write();
    player?.close();
    fill(document.body, []);
    document.title = `Episode ${manifest.id} · ${manifest.name}`;
    const alone = { ...manifest, isReadOnly: true, neighbours: [manifest.id], filter: {} };
    player = new Player(alone, currentLink(), document.body, embeddingHost, { first: player?.first });
  }

  addEventListener(EPISODE_FORGOTTEN, () => {
    if (performance.now() - lastOpening < REOPEN_INTERVAL_MS) return;
    lastOpening = performance.now();
    show(fetch(`${api}/open${location.search}`, { headers: OWN_PAGE }));
  });
  await show(first);
}

/** @param {Context} context */
function embeddingHost(context) {
  const { manifest, store } = context;
  const query = () =>
    readable(new URLSearchParams([...Object.entries(manifest.address), ...writeView(store.state, manifest)]));
  const write = () => history.replaceState(null, "", `?${query()}`);
  followView(context, write);
  const page = location.pathname.replace(/embed\/?$/, "episode");
  return standaloneHost({ parameters: currentLink, link: () => `${location.origin}${page}?${query()}`, write });
}
