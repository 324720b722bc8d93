/** A question that is answered by one button, or cancelled. */

import { button, dialog, el, onceButton } from "../shared/dom.js";

/** @type {(title: string, text: string, caption: string, apply: () => void) => HTMLDialogElement} */
export function confirming(title, text, caption, apply) {
  const confirm = () => {
    apply();
    modal.close();
  };
  const cancel = button({ class: "eb-button", autofocus: true }, () => modal.close(), "Cancel");
  const modal = dialog(
    title,
    el("p", {}, text),
    el("footer", {}, cancel, onceButton("eb-button eb-primary", confirm, caption)),
  );
  return modal;
}
