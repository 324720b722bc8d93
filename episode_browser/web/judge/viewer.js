/** One rollout, made of the player's parts that say nothing of where it comes from. It plays at once. */

import { fitPictures } from "../player/camera-layout.js";
import { Clock } from "../player/clock.js";
import { FrameSource } from "../player/frames/source.js";
import { framePicture } from "../player/picture.js";
import { Playhead } from "../player/playhead.js";
import { watchSeen } from "../player/review/seen.js";
import { firstState } from "../player/state.js";
import { playControls, scrubber } from "../player/timeline/controls.js";
import { defaultView } from "../player/view-link.js";
import { el, onResize } from "../shared/dom.js";
import { Store } from "../shared/store.js";

/** @import { Manifest, Timed } from "../player/types.js" */

/** @param {Manifest} manifest */
export const workingCameras = ({ cameras }) =>
  cameras.filter(({ error }) => !error).sort((one, other) => one.name.localeCompare(other.name));

/**
 * @param {Manifest} manifest
 * @param {{speed: number, names: string[], notices: Timed["notices"], closed: AbortSignal}} page `names` are those
 * of the cameras that all datasets have.
 */
export function rolloutViewer(manifest, { speed, names, notices, closed }) {
  const store = new Store(firstState({ ...defaultView(manifest), speed }, manifest, false));
  const frames = new FrameSource(manifest, store, notices, closed);
  const playhead = new Playhead(store, frames, closed);
  const clock = new Clock(store, playhead, frames, closed);
  const signals = { span: () => store.state.extent, time: () => NaN };
  /** @type {Timed} */
  const context = { manifest, store, notices, playhead, clock, signals, closed };

  const tiles = workingCameras(manifest).map((camera, at) => {
    const label = names.includes(camera.name) ? camera.name : `Camera ${at + 1}`;
    const picture = framePicture({ store, frames }, camera, label, "This frame cannot be shown.");
    const element = el("figure", "eb-camera", picture.element);
    playhead.onFrames(() => picture.paint(element));
    picture.paint(element);
    return { element, picture, aspect: camera.width / camera.height };
  });
  const wall = el("div", "eb-wall", ...tiles.map(({ element }) => element));
  const room = el("div", "eb-judged-cameras", wall);
  function arrange() {
    const aspects = tiles.map(({ aspect }) => aspect);
    const { pictureHeight, width } = fitPictures(aspects, room.clientWidth, room.clientHeight);
    if (!pictureHeight) return;
    wall.style.width = `${width}px`;
    for (const { element, picture, aspect } of tiles) {
      element.style.width = `${Math.floor(pictureHeight * aspect)}px`;
      picture.element.style.height = `${pictureHeight}px`;
      picture.fetchFor(pictureHeight);
    }
  }
  queueMicrotask(arrange); // once it is on the page, and before it is painted
  onResize(room, closed, arrange);
  const isSeen = watchSeen(playhead, () => tiles.some(({ element }) => element.dataset.state === "shown"));
  const parts = [room, el("div", "eb-time", playControls(context), scrubber(context))];
  clock.toggle();
  return { parts, context, isSeen };
}
