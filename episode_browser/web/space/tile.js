/** The place of the 3D view among the cameras. Its data is fetched only once it is shown. */

import { episodesInSpace } from "./episodes.js";
import { button, el, fill, icon, iconButton } from "../shared/dom.js";

/** @import { Grasp, Manifest, Timed } from "../player/types.js" */

/**
 * @typedef {object} Actor An episode in the scene.
 * @property {Manifest} manifest
 * @property {import("../player/signals.js").Signals} signals
 * @property {() => number} step
 * @property {() => Grasp[]} grasps
 */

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
    fill(body, [view?.element ?? el("p", "eb-muted", "The 3D view did not arrive. Reload the page.")]);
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

/** @param {Timed} context */
export function spaceSwitch({ store }) {
  const show = () => store.set({ space: !store.state.space, enlarged: null });
  const element = button(
    { class: "eb-chip eb-space-switch", title: "The motion in space (V)" },
    show,
    icon("space"),
    "3D",
  );
  store.watch(["space"], ({ space }) => (element.ariaPressed = String(space)));
  return element;
}
