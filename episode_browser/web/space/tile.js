/** The 3D view's tile among the cameras. Its data is fetched only once it is shown. */

import { episodesInSpace } from "./episodes.js";
import { el, fill, iconButton } from "../shared/dom.js";

/** @import { Actor, Timed } from "../player/types.js" */

/**
 * @param {Timed} context
 * @param {Actor[]} actors
 */
export function spaceTile(context, actors) {
  const { store, playhead } = context;
  const body = el("div", "eb-space-body", el("p", "eb-muted", "Loading…"));
  let openSettings = () => {};
  const caption = el(
    "figcaption",
    {},
    el("span", "eb-camera-name", el("bdi", {}, "3D")),
    iconButton("settings", "Path and joints", () => openSettings()),
    iconButton("enlarge", "Fill the screen with the 3D view, or leave it", () =>
      document.fullscreenElement ? document.exitFullscreen() : element.requestFullscreen(),
    ),
    iconButton("close", "Hide the 3D view", () => store.set({ space: false })),
  );
  const element = el("figure", { class: "eb-camera eb-space", "aria-label": "3D view" }, caption, body);
  let isAsked = false;
  store.watch(["space"], async ({ space }) => {
    if (!space && document.fullscreenElement === element) document.exitFullscreen();
    if (!space || isAsked) return;
    isAsked = true;
    await playhead.whenShown();
    const view = await episodesInSpace(context, actors);
    fill(body, [view?.element ?? el("p", "eb-muted", "The 3D view could not be loaded. Reload the page.")]);
    openSettings = view?.openSettings ?? openSettings;
  });
  return {
    element,
    /**
     * @param {number} width
     * @param {number} height
     */
    resize(width, height) {
      [element.style.width, body.style.height] = [`${Math.floor(width)}px`, `${height}px`];
    },
  };
}
