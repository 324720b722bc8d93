/** The entry of a notebook's cell. Requests travel over the notebook's own channel: see notebook/widget.py. */

import { Player } from "../player/player.js";
import { followView, lastingParameters, writeView } from "../player/view-link.js";
import { el } from "../shared/dom.js";
import { EPISODE_FORGOTTEN } from "../shared/request.js";
import { randomId } from "../shared/session.js";
import { intercept } from "../shared/transport.js";
import { standaloneHost } from "./standalone.js";

/** @import { Context, Manifest } from "../player/types.js" */

/**
 * @typedef {object} Model The widget's.
 * @property {(name: string) => any} get
 * @property {(name: string, value: unknown) => void} set
 * @property {() => void} save_changes
 * @property {(content: object) => void} send
 * @property {(event: string, react: (...given: any[]) => void) => void} on
 */

/** @param {{model: Model}} widget */
export function initialize({ model }) {
  /** @type {Map<string, (response: Response) => void>} */
  const waiting = new Map();
  model.on("msg:custom", ({ id, status }, [content]) => waiting.get(id)?.(new Response(content ?? null, { status })));
  intercept(model.get("_base"), (path, { method = "GET", body, signal }) => {
    const id = randomId();
    const answer = new Promise((resolve, reject) => {
      waiting.set(id, resolve);
      signal?.addEventListener("abort", () => reject(signal.reason), { once: true });
      model.send({ id, path, method, body });
    });
    return answer.finally(() => waiting.delete(id));
  });
}

/** @param {{model: Model, el: HTMLElement}} widget */
export function render({ model, el: cell }) {
  // The attribute keeps JupyterLab from taking the keys for its own commands.
  const frame = el("div", { class: "eb-notebook", tabindex: 0, "data-lm-suppress-shortcuts": "true" });
  cell.append(frame);
  frame.style.setProperty("--height", `${model.get("height")}px`);
  const closing = new AbortController();
  /** @type {Player | undefined} */
  let player;
  let isSending = false;

  /** @param {Record<string, number>} changes */
  function sendToKernel(changes) {
    isSending = true;
    for (const [name, value] of Object.entries(changes)) model.set(name, value);
    isSending = false;
    model.save_changes();
  }

  /** @param {Context} context */
  function host(context) {
    const { manifest, store } = context;
    function write() {
      const step = store.state.target;
      if (model.get("episode") === manifest.id && model.get("step") !== step) sendToKernel({ step });
    }
    followView(context, write);
    /** @param {number} offset */
    function goToNeighbour(offset) {
      const episode = manifest.neighbours[manifest.neighbours.indexOf(model.get("episode")) + offset];
      if (episode !== undefined) sendToKernel({ episode });
    }
    const parameters = () => new URLSearchParams(writeView(store.state, manifest));
    return standaloneHost({ parameters, link: () => "", hasNoLinks: true, keysWithin: frame, goToNeighbour, write });
  }

  function show() {
    if (closing.signal.aborted || !frame.clientWidth) return;
    /** @type {Manifest} */
    const manifest = JSON.parse(model.get("_manifest"));
    if (player?.manifest.urls.episode === manifest.urls.episode) return;
    const hadFocus = frame.contains(document.activeElement);
    const carried = player && lastingParameters(player.view, player.manifest);
    player?.close();
    player = new Player(manifest, new URLSearchParams({ step: model.get("step") }), frame, host, { carried });
    if (hadFocus) frame.focus({ preventScroll: true });
  }

  // The notebook puts the cell on its page only later, and the player must know its colours and its room.
  const sizes = new ResizeObserver(() => requestAnimationFrame(show));
  sizes.observe(frame);
  model.on("change:_manifest", show);
  model.on("change:step", () => isSending || player?.seek(model.get("step")));
  addEventListener(EPISODE_FORGOTTEN, () => model.send({ reopen: true }), { signal: closing.signal });
  return () => {
    closing.abort();
    sizes.disconnect();
    player?.close();
  };
}
