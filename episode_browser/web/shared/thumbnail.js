/** Small pictures of episodes. Only those in view are fetched, a few at a time, so that the player's frames come first. */

import { el } from "./dom.js";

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

export class Thumbnail {
  isBusy = false;
  #image = el("img", { alt: "", draggable: "false" });
  element = el("div", { class: "eb-still", "data-state": "loading" }, this.#image);
  #wanted = "";
  #shown = "";
  #isVisible = false;
  #onShown;

  /** @param {(step: number | null, image: HTMLImageElement) => void} [onShown] The step is null if it has no picture. */
  constructor(onShown) {
    this.#onShown = onShown;
    thumbnails.set(this.element, this);
    observer.observe(this.element);
  }

  /** @param {string} url */
  show(url, isUrgent = false) {
    this.#wanted = url;
    // The last picture stays, dimmed, until this one is there.
    this.element.classList.toggle("eb-stale", url !== this.#shown);
    this.#queue(isUrgent);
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
      this.show(this.#wanted);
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
    this.#image.replaceWith(image);
    this.#image = image;
  }
}
