/** One episode or moment in the gallery. Its picture is that of its reason, or follows the slider or the pointer. */

import { el, fill, setText } from "../../shared/dom.js";
import { editMarks, verdictMark, worstMark } from "../../shared/review-marks.js";
import { Thumbnail, thumbnailUrl } from "../../shared/thumbnail.js";
import { shownCamera } from "../controls.js";
import { cellText, hrefOf, pictureOf, toldReason } from "./question.js";
import { likeButton, selectBox, whyButton } from "./row-buttons.js";

/** @import { Context } from "../types.js" */
/** @import { Listing, Row, RowActions } from "./types.js" */

/** Pictures are taken at every so many per cent of an episode, so that they can be cached. */
export const POSITION_STEP = 5;

/**
 * A small tile has room for about two words.
 * @type {Record<string, string | undefined>}
 */
const SHORT_REASONS = { odd_moment: "Odd moment", other_task: "Other task?", odd_motion: "Odd motion" };
/** The words on a small tile cover about this share of its height. */
const LABEL_SHARE = 0.2;

export class Tile {
  #step = el("span", "eb-tile-step");
  #value = el("span", "eb-tile-value");
  #marks = el("span", "eb-tile-marks");
  #reason = el("span", "eb-tile-reason");
  #caption = el("p", "eb-muted");
  /** @type {number | undefined} */
  #pointedAt;
  #height = 180;
  #edition = "";
  #row;
  #context;
  #still;
  #link;
  #why;

  /**
   * @param {Context} context
   * @param {Row} row
   * @param {RowActions} actions
   * @param {(aspect: number) => void} onShape
   */
  constructor(context, row, { onPick, onWhy, onLike }, onShape) {
    const { id, span } = row;
    this.#row = row;
    this.#context = context;
    this.#still = new Thumbnail((step, image) => {
      setText(this.#step, step === null ? "" : `step ${step}`);
      // A reason's camera may have another shape than that of most tiles.
      const { state } = context.store;
      const usual = shownCamera(state) ?? state.overview?.about.cameras[0];
      const isUsualCamera = (this.#pictured?.camera ?? usual) === usual;
      if (step !== null && isUsualCamera) onShape(image.naturalWidth / image.naturalHeight);
    });
    const number = el("b", {}, String(id));
    const picture = el(
      "div",
      "eb-tile-picture",
      this.#still.element,
      this.#reason,
      number,
      this.#marks,
      this.#value,
      this.#step,
    );
    const name = span ? `${id}, steps ${span.join("–")}` : id;
    this.#link = context.link.anchor("", { "aria-label": `Episode ${name}`, tabindex: -1 }, picture, this.#caption);
    this.element = el("div", { class: "eb-tile", role: "option", "data-id": id }, this.#link);
    this.#why = whyButton(name, onWhy);
    this.element.append(
      el("span", "eb-tile-buttons", selectBox(this.element, name, onPick), this.#why, likeButton(name, onLike)),
    );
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

  /** Returns the reason whose frame the tile shows, unless the user has chosen another. */
  get #pictured() {
    const { state } = this.#context.store;
    return state.at === null && !state.camera ? toldReason(state, this.#row) : undefined;
  }

  /** @type {(row: Row, listing: Listing) => void} */
  describe(row, { edition, named }) {
    [this.#row, this.#edition] = [row, edition];
    // The place in the list says all that the score of an order would.
    const telling = named.filter((name) => !["task", "needs_look", "like_rejected"].includes(name));
    const reason = toldReason(this.#context.store.state, row);
    const facts = [
      row.span && `steps ${row.span.join("–")}`,
      row.likeness !== null && `likeness ${row.likeness.toFixed(2)}`,
      ...telling.map((name) =>
        name === "steps" ? `${cellText(row.length)} steps` : `${name} ${cellText(row.values[name])}`,
      ),
    ];
    const worst = worstMark(row);
    const caption = [...facts, worst?.title !== reason?.text && worst?.title, row.task].filter(Boolean);
    this.#link.href = hrefOf(this.#context, row);
    this.#link.title = [
      ...row.reasons.map(({ text }) => text),
      ...caption,
      ...row.findings.map(({ message }) => message),
    ].join("\n");
    const failure = row.outcome === "failure" && el("span", { class: "eb-failure", title: "It failed" }, "✕");
    const review = failure ? { ...row.review, outcome: null } : row.review; // One cross is enough.
    fill(this.#marks, [failure, worst, ...editMarks({ ...row, review }), verdictMark(row)]);
    fill(this.#caption, [
      reason && el("span", "eb-told", reason.text),
      reason && caption.length > 0 && " · ",
      caption.join(" · "),
    ]);
    setText(this.#reason, reason ? (SHORT_REASONS[reason.kind] ?? reason.text) : "");
    const [, top, , bottom] = reason?.box ?? [0, 0, 1, 1];
    this.#reason.classList.toggle("eb-below", top < LABEL_SHARE && bottom < 0.5);
    this.#why.hidden = !row.reasons.length;
    const value = row.values[telling[0]] ?? row.likeness?.toFixed(2) ?? null;
    setText(this.#value, row.span?.join("–") ?? (value === null ? "" : cellText(value)));
  }

  /** @param {number} height Pictures are fetched at this height. */
  showPicture(height = this.#height) {
    const [{ given, store }, row, reason] = [this.#context, this.#row, this.#pictured];
    const wanted = { edition: this.#edition, camera: reason?.camera ?? shownCamera(store.state), height };
    const isPointedAt = this.#pointedAt !== undefined;
    this.#height = height;
    if (reason && reason.step !== null && !isPointedAt)
      return this.#still.show(thumbnailUrl(given.urls.dataset, row.id, { ...wanted, step: reason.step }), {
        box: reason.box,
      });
    const url = pictureOf(this.#context, row, { ...wanted, at: this.#pointedAt ?? store.state.at });
    this.#still.show(url, { isUrgent: isPointedAt });
  }

  /** @param {number | undefined} percent */
  #point(percent) {
    if (this.#pointedAt === percent) return;
    this.#pointedAt = percent;
    this.showPicture();
  }
}
