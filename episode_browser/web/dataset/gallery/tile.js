/** One episode in the gallery. Its picture follows the slider, or the pointer that is over it. */

import { el, fill, icon, setText } from "../../shared/dom.js";
import { editMarks, verdictMark, worstMark } from "../../shared/review-marks.js";
import { Thumbnail, thumbnailUrl } from "../../shared/thumbnail.js";

/** @import { Context, Row } from "../types.js" */

/** Pictures are taken at every so many per cent of an episode, so that they can be cached. */
export const POSITION_STEP = 5;

export class Tile {
  #step = el("span", "eb-tile-step");
  #marks = el("span", "eb-tile-marks");
  #task = el("p", "eb-muted");
  /** @type {number | undefined} */
  #pointedAt;
  #height = 180;
  #context;
  #edition;
  #still;
  #link;

  /**
   * @param {Context} context
   * @param {number} id
   * @param {string} edition
   * @param {{onPick: (event: MouseEvent) => void, onShape: (aspect: number) => void}} listeners
   */
  constructor(context, id, edition, { onPick, onShape }) {
    this.id = id;
    this.#context = context;
    this.#edition = edition;
    this.#still = new Thumbnail((step, image) => {
      setText(this.#step, step === null ? "" : `step ${step}`);
      if (step !== null) onShape(image.naturalWidth / image.naturalHeight);
    });
    const picture = el("div", "eb-tile-picture", this.#still.element, el("b", {}, String(id)), this.#marks, this.#step);
    this.#link = context.link.anchor("", { "aria-label": `Episode ${id}`, tabindex: -1 }, picture, this.#task);
    const box = el(
      "button",
      { type: "button", class: "eb-tile-box", "aria-label": `Select episode ${id}`, tabindex: -1 },
      icon("check"),
    );
    box.addEventListener("click", onPick);
    this.element = el("div", { class: "eb-tile", role: "option", "data-id": id }, this.#link, box);
    this.element.addEventListener("click", (event) => event.shiftKey && onPick(event), { capture: true });
    picture.addEventListener("pointermove", ({ clientX, pointerType }) => {
      const { left, width } = picture.getBoundingClientRect();
      const share = Math.min(Math.max((clientX - left) / width, 0), 1);
      if (pointerType === "mouse") this.#point(POSITION_STEP * Math.round((100 * share) / POSITION_STEP));
    });
    picture.addEventListener("pointerleave", () => this.#point(undefined));
  }

  get href() {
    return this.#link.href;
  }

  /** @param {Row} row */
  describe(row) {
    const { link, store } = this.#context;
    this.#link.href = link.toEpisode(row.id, store.state.filter);
    this.#link.title = [row.task, ...row.findings.map(({ message }) => message)].filter(Boolean).join("\n");
    this.element.dataset.verdict = row.review.verdict ?? "";
    const failure = row.success === false && el("span", { class: "eb-failure", title: "Recorded as a failure" }, "✕");
    fill(this.#marks, [failure, worstMark(row), ...editMarks(row), verdictMark(row)]);
    setText(this.#task, row.task ?? "");
  }

  /** @param {number} height Pictures are fetched at this height. */
  showPicture(height = this.#height) {
    const { given, store } = this.#context;
    const { camera, at } = store.state;
    this.#height = height;
    const wanted = { edition: this.#edition, camera, at: this.#pointedAt ?? at, height };
    const url = thumbnailUrl(given.urls.dataset, this.id, wanted);
    this.#still.show(url, this.#pointedAt !== undefined);
  }

  /** @param {number | undefined} percent */
  #point(percent) {
    if (this.#pointedAt === percent) return;
    this.#pointedAt = percent;
    this.showPicture();
  }
}
