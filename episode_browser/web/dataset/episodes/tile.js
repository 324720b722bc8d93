/** One episode or moment in the gallery. Its picture follows the slider, or the pointer that is over it. */

import { el, fill, setText } from "../../shared/dom.js";
import { editMarks, verdictMark, worstMark } from "../../shared/review-marks.js";
import { Thumbnail, thumbnailUrl } from "../../shared/thumbnail.js";
import { cellText, hrefOf } from "./question.js";
import { selectBox } from "./select-box.js";

/** @import { Context } from "../types.js" */
/** @import { Listing, Row } from "./types.js" */

/** Pictures are taken at every so many per cent of an episode, so that they can be cached. */
export const POSITION_STEP = 5;

export class Tile {
  #step = el("span", "eb-tile-step");
  #value = el("span", "eb-tile-value");
  #marks = el("span", "eb-tile-marks");
  #caption = el("p", "eb-muted");
  /** @type {number | undefined} */
  #pointedAt;
  #height = 180;
  #edition = "";
  #row;
  #context;
  #still;
  #link;

  /**
   * @param {Context} context
   * @param {Row} row
   * @param {(event: MouseEvent) => void} onPick
   * @param {(aspect: number) => void} onShape
   */
  constructor(context, row, onPick, onShape) {
    const { id, span } = row;
    this.#row = row;
    this.#context = context;
    this.#still = new Thumbnail((step, image) => {
      setText(this.#step, step === null ? "" : `step ${step}`);
      if (step !== null) onShape(image.naturalWidth / image.naturalHeight);
    });
    const number = el("b", {}, String(id));
    const picture = el("div", "eb-tile-picture", this.#still.element, number, this.#marks, this.#value, this.#step);
    const name = span ? `${id}, steps ${span.join("–")}` : id;
    this.#link = context.link.anchor("", { "aria-label": `Episode ${name}`, tabindex: -1 }, picture, this.#caption);
    this.element = el("div", { class: "eb-tile", role: "option", "data-id": id }, this.#link);
    this.element.append(selectBox(this.element, name, onPick));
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

  /** @type {(row: Row, listing: Listing) => void} */
  describe(row, { edition, named }) {
    [this.#row, this.#edition] = [row, edition];
    const telling = named.filter((name) => name !== "task");
    const facts = [
      row.span && `steps ${row.span.join("–")}`,
      ...telling.map((name) =>
        name === "steps" ? `${cellText(row.length)} steps` : `${name} ${cellText(row.values[name])}`,
      ),
    ];
    const worst = worstMark(row);
    const caption = [...facts, worst?.title, row.task].filter(Boolean);
    this.#link.href = hrefOf(this.#context, row);
    this.#link.title = [...caption, ...row.findings.map(({ message }) => message)].join("\n");
    const failure = row.outcome === "failure" && el("span", { class: "eb-failure", title: "It failed" }, "✕");
    const review = failure ? { ...row.review, outcome: null } : row.review; // One cross is enough.
    fill(this.#marks, [failure, worst, ...editMarks({ ...row, review }), verdictMark(row)]);
    setText(this.#caption, caption.join(" · "));
    const value = row.values[telling[0]] ?? null;
    setText(this.#value, row.span?.join("–") ?? (value === null ? "" : cellText(value)));
  }

  /** @param {number} height Pictures are fetched at this height. */
  showPicture(height = this.#height) {
    const [{ given, store }, { id, span }] = [this.#context, this.#row];
    const at = this.#pointedAt ?? store.state.at;
    const place = span ? { step: span[0] + Math.round(((span[1] - span[0]) * at) / 100) } : { at };
    this.#height = height;
    const url = thumbnailUrl(given.urls.dataset, id, {
      edition: this.#edition,
      camera: store.state.camera,
      ...place,
      height,
    });
    this.#still.show(url, { isUrgent: this.#pointedAt !== undefined });
  }

  /** @param {number | undefined} percent */
  #point(percent) {
    if (this.#pointedAt === percent) return;
    this.#pointedAt = percent;
    this.showPicture();
  }
}
