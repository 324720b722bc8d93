/** Small frames of the first camera on screen, each from the middle of its stretch of the axis. */

import { changeDetector } from "../../shared/store.js";
import { request } from "../../shared/transport.js";
import { anySignal } from "../../shared/aborting.js";
import { el, fill, onResize } from "../../shared/dom.js";
import { readRecords } from "../frames/records.js";
import { CAMERA_KEYS } from "../state.js";
import { frameQuery } from "../view-link.js";
import { AXIS_KEYS, stepAtFraction } from "./axis.js";

const HEIGHT = 48;
const MAX_FRAMES = 32;
const SETTLE_MS = 350; // an episode that is only passed through costs nothing

/** @param {import("../types.js").Context} context */
export function filmStrip(context) {
  const { manifest, store, frames, playhead, closed } = context;
  const element = el("div", { class: "eb-strip", "aria-hidden": "true" });
  const hasChanged = changeDetector();
  let [timer, fetching] = [0, new AbortController()];

  function plan() {
    const index = manifest.cameras.findIndex(({ name }) => name === frames.shownCameras()[0]);
    const camera = manifest.cameras[index];
    if (!camera || !element.clientWidth) return { url: "", steps: [] };
    const fitting = Math.round(element.clientWidth / ((HEIGHT * camera.width) / camera.height));
    const count = Math.min(Math.max(fitting, 1), MAX_FRAMES);
    const steps = Array.from({ length: count }, (_, at) => stepAtFraction(context, (at + 0.5) / count));
    const query = `${frameQuery(camera, store.state)}height=${Math.ceil(HEIGHT * devicePixelRatio)}`;
    return { url: `${manifest.urls.episode}/frames/${index}${query}&steps=${[...new Set(steps)]}`, steps };
  }

  function update() {
    const { url, steps } = plan();
    if (closed.aborted || !hasChanged(url, steps.length)) return;
    clearTimeout(timer);
    fetching.abort();
    fetching = new AbortController();
    const signal = anySignal(closed, fetching.signal);
    const cells = steps.map((step) => el("div", { "data-step": step }));
    fill(element, cells);
    if (url) timer = window.setTimeout(() => playhead.whenShown().then(() => load(url, cells, signal)), SETTLE_MS);
  }

  store.watch([...AXIS_KEYS, ...CAMERA_KEYS], update);
  onResize(element, closed, update);
  return element;
}

/** @type {(url: string, cells: HTMLElement[], signal: AbortSignal) => Promise<void>} */
async function load(url, cells, signal) {
  /** @param {import("../frames/records.js").FrameRecord} record */
  const show = ({ step, picture }) => {
    for (const cell of cells.filter(({ dataset }) => picture && dataset.step === String(step))) {
      const image = el("img", { alt: "", draggable: "false", src: URL.createObjectURL(picture ?? new Blob()) });
      image.addEventListener("load", () => URL.revokeObjectURL(image.src));
      cell.append(image);
    }
  };
  try {
    const { ok, body } = await request(url, { signal, priority: "low" });
    if (ok && body) await readRecords(body, show);
  } catch {
    // The cameras say what is wrong, and the strip stays blank.
  }
}
