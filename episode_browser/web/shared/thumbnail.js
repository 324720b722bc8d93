/** Small pictures of episodes. Only those in view are fetched, a few at a time, so that the player's frames come first. */

import { el, svg } from "./dom.js";

/** @import { Box } from "./types.js" */

const AT_ONCE = 3;
const RETRY_MS = 3000;

/** @type {Set<Thumbnail>} The thumbnails that need a new picture, the most urgent first. */
let queued = new Set();
let fetching = 0;
/** @type {WeakMap<Element, Thumbnail>} */
const thumbnails = new WeakMap();
const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) thumbnails.get(target)?.setVisible(isIntersecting);
});

/**
 * @param {string} dataset The address of its routes.
 * @param {number} id
 * @param {Record<string, string | number | null | undefined>} parameters See server/routes/dataset/thumbnails.py.
 */
export function thumbnailUrl(dataset, id, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value || value === 0);
  return `${dataset}/thumbnails/${id}?${new URLSearchParams(given.map((pair) => pair.map(String)))}`;
}

function fetchMore() {
  for (const thumbnail of queued) {
    if (fetching >= AT_ONCE) return;
    if (thumbnail.isBusy) continue;
    queued.delete(thumbnail);
    fetching++;
    thumbnail.load().finally(() => {
      fetching--;
      fetchMore();
    });
  }
}

/**
 * The drawing has the picture's shape, so that the two are fitted into a tile alike.
 * @type {(box: Box, image: HTMLImageElement) => SVGElement}
 */
function outline([left, top, right, bottom], { naturalWidth: width, naturalHeight: height }) {
  const place = { x: left * width, y: top * height, width: (right - left) * width, height: (bottom - top) * height };
  const attributes = { class: "eb-box", viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" };
  return svg("svg", attributes, svg("rect", place), svg("rect", place));
}

export class Thumbnail {
  isBusy = false;
  #image = el("img", { alt: "", draggable: "false" });
  element = el("div", { class: "eb-still", "data-state": "loading" }, this.#image);
  #wanted = "";
  #shown = "";
  /** @type {Box | null} It belongs to the wanted picture. */
  #box = null;
  /** @type {{box: Box, element: SVGElement} | undefined} */
  #outlined;
  #isVisible = false;
  #onShown;

  /** @param {(step: number | null, image: HTMLImageElement) => void} [onShown] The step is null if it has no picture. */
  constructor(onShown) {
    this.#onShown = onShown;
    thumbnails.set(this.element, this);
    observer.observe(this.element);
  }

  /**
   * @param {string} url
   * @param {{isUrgent?: boolean, box?: Box | null}} [options] The box is drawn only while this very picture is shown.
   */
  show(url, { isUrgent = false, box = null } = {}) {
    [this.#wanted, this.#box] = [url, box];
    this.#drawBox(url === this.#shown && this.element.dataset.state === "shown" ? box : null);
    // The last picture stays, dimmed, until this one is there.
    this.element.classList.toggle("eb-stale", url !== this.#shown);
    this.#queue(isUrgent);
  }

  /** @param {Box | null} box */
  #drawBox(box) {
    if (box === (this.#outlined?.box ?? null)) return;
    this.#outlined?.element.remove();
    this.#outlined = box ? { box, element: this.element.appendChild(outline(box, this.#image)) } : undefined;
  }

  /** @param {boolean} isVisible */
  setVisible(isVisible) {
    this.#isVisible = isVisible;
    this.#queue(false);
  }

  /** @param {boolean} isUrgent */
  #queue(isUrgent) {
    if (!this.#isVisible || this.#wanted === this.#shown) return void queued.delete(this);
    queued = isUrgent ? new Set([this, ...queued]) : queued.add(this);
    fetchMore();
  }

  async load() {
    const url = this.#wanted;
    this.isBusy = true;
    try {
      const response = await fetch(url);
      if (response.ok) await this.#draw(await response.blob());
      this.element.dataset.state = response.ok ? "shown" : "failed";
      this.element.title = response.ok ? "" : (await response.text()).slice(0, 300);
      this.#shown = url;
      this.#onShown?.(response.ok ? Number(response.headers.get("X-Step")) : null, this.#image);
      this.show(this.#wanted, { box: this.#box });
    } catch {
      setTimeout(() => this.#queue(false), RETRY_MS);
    } finally {
      this.isBusy = false;
    }
  }

  /** @param {Blob} picture */
  async #draw(picture) {
    const image = el("img", { alt: "", draggable: "false", src: URL.createObjectURL(picture) });
    await image.decode().finally(() => URL.revokeObjectURL(image.src));
    this.#drawBox(null);
    this.#image.replaceWith(image);
    this.#image = image;
  }
}
