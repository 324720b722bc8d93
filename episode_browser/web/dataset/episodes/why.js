/** A dialog that shows why the current episode needs a look, beside a usual one. It follows the list's keys. */

import { choice, dialog, el, fill, iconButton, onceButton } from "../../shared/dom.js";
import { reasonFigures } from "../../shared/reason.js";
import { verdictMark } from "../../shared/review-marks.js";
import { changeDetector } from "../../shared/store.js";
import { openDialog } from "../changes.js";
import { listedBy } from "./order.js";
import { hrefAt } from "./question.js";

/** @import { Context } from "../types.js" */
/** @import { Reason } from "../../shared/types.js" */
/** @import { Listing, Row } from "./types.js" */

export class WhyDialog {
  #heading = el("div", "eb-tools");
  #frames = el("div");
  #footer = el("footer");
  /** It takes the focus, so that Enter does not press a button. */
  #body = el("div", { class: "eb-why-body", tabindex: -1, autofocus: true }, this.#heading, this.#frames, this.#footer);
  /** @type {HTMLDialogElement | undefined} */
  #modal;
  /** This is the reason that was picked among several. */
  #picked = { id: -1, index: 0 };
  #hasChanged = changeDetector();
  #haveFramesChanged = changeDetector();
  #context;
  #current;
  #act;

  /**
   * @param {Context} context
   * @param {() => {row: Row | undefined, listing: Listing | undefined}} current
   * @param {(key: string) => void} act It does what that key of the list does.
   */
  constructor(context, current, act) {
    this.#context = context;
    this.#current = current;
    this.#act = act;
    context.store.watch(["filter", "tab"], () => this.close());
  }

  get isOpen() {
    return Boolean(this.#modal?.open);
  }

  /** Returns the episode and the reason that are on view. */
  get shown() {
    const { row } = this.#current();
    if (!row || !this.isOpen) return undefined;
    const index = this.#picked.id === row.id && this.#picked.index < row.reasons.length ? this.#picked.index : 0;
    return { row, index, reason: row.reasons[index] ?? noReason(row) };
  }

  open() {
    if (this.isOpen || !this.#current().row) return;
    this.#modal = dialog("Why it needs a look", this.#body);
    this.#modal.classList.add("eb-why");
    openDialog(this.#context, this.#modal);
    this.update();
  }

  close() {
    this.#modal?.close();
  }

  update() {
    const [{ listing }, shown, { given, store, link }] = [this.#current(), this.shown, this.#context];
    // The next row may still be on its way, and the keys do nothing until it is here.
    this.#body.ariaBusy = String(!shown);
    if (!shown || !listing) return;
    const { row, index, reason } = shown;
    const source = { dataset: given.urls.dataset, edition: listing.edition };
    if (this.#haveFramesChanged(source, row.id, reason, listedBy(store.state))) {
      /** @type {import("../../shared/evidence.js").LinkTo} */
      const linkTo = (id, step, ...children) =>
        link.anchor(hrefAt(this.#context, id, id === row.id ? reason : { step, span: null }), {}, ...children);
      const hasCameras = Boolean(store.state.overview?.about.cameras.length);
      fill(this.#frames, [hasCameras && reasonFigures(source, row.id, reason, linkTo)]);
    }
    if (!this.#hasChanged(row, index, listedBy(store.state))) return;
    const task = el("span", { class: "eb-muted eb-why-task", title: row.task }, row.task);
    fill(this.#heading, [el("b", {}, `Episode ${row.id}`), this.#reasons(row, index), verdictMark(row), task]);
    fill(this.#footer, this.#buttons(row, reason));
    this.#body.focus();
  }

  /** @type {(row: Row, index: number) => HTMLElement} */
  #reasons(row, index) {
    if (row.reasons.length < 2) return el("span", {}, (row.reasons[0] ?? noReason(row)).text);
    const captions = Object.fromEntries(row.reasons.map(({ text }, at) => [at, text]));
    const reasons = choice("Reasons", captions, (at) => {
      this.#picked = { id: row.id, index: Number(at) };
      this.update();
    });
    reasons.show(String(index));
    return reasons.element;
  }

  /** @type {(row: Row, reason: Reason) => import("../../shared/dom.js").Child[]} */
  #buttons({ id }, { usual }) {
    const { store, link } = this.#context;
    /** @type {(caption: string, key: string) => HTMLElement} */
    const verdict = (caption, key) =>
      onceButton(
        { class: "eb-button", title: `${caption} episode ${id} (${key.toUpperCase()})` },
        () => this.#act(key),
        caption,
      );
    return [
      el(
        "div",
        "eb-pager",
        iconButton("back", "Previous episode", () => this.#act("arrowleft"), "←"),
        iconButton("forward", "Next episode", () => this.#act("arrowright"), "→"),
      ),
      ...(store.state.overview?.reviews.mayChange ? [verdict("Keep", "k"), verdict("Drop", "d")] : []),
      el("span", "eb-last"),
      onceButton("eb-button", () => this.#act("m"), "More like this"),
      usual && link.anchor(link.toComparison([id, usual[0]]), { class: "eb-button" }, "Compare"),
      onceButton("eb-button eb-primary", () => this.#act("enter"), "Open"),
    ];
  }
}

/** @type {(row: Row) => Reason} */
const noReason = ({ isScanned }) => ({
  kind: "",
  text: isScanned ? "Nothing stands out in what has been scanned" : "It has not been scanned",
  step: null,
  span: null,
  camera: null,
  box: null,
  usual: null,
});
