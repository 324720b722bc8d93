/** Buttons that copy a link or a command. */

import { withoutRanking } from "./address.js";
import { button, el, icon, setText } from "./dom.js";
import { explainIfLocal } from "./local-link.js";

/** @import { Notices } from "./notices.js" */

const COPIED_MS = 1800;

/**
 * @param {() => string} link
 * @param {{isShared: boolean, isRemote: boolean}} server
 * @param {Notices} notices
 */
export function copyLinkButton(link, server, notices) {
  const element = copyButton(
    "Copy link",
    () => withoutRanking(link()),
    notices,
    () => explainIfLocal(server, notices),
  );
  element.classList.add("eb-primary", "eb-copy");
  element.prepend(icon("link"));
  return element;
}

/**
 * @param {string} label
 * @param {() => string} text
 * @param {Notices} notices
 * @param {() => void} [onCopied]
 */
export function copyButton(label, text, notices, onCopied) {
  const caption = el("span", { "aria-live": "polite" }, label);
  async function copyNow() {
    if (!(await copyOrWarn(text(), notices))) return;
    onCopied?.();
    setText(caption, "Copied");
    setTimeout(() => setText(caption, label), COPIED_MS);
  }
  return button("eb-button", copyNow, caption);
}

/** @type {(text: string, notices: Notices) => Promise<boolean>} */
export async function copyOrWarn(text, notices) {
  const isCopied = await copy(text);
  if (!isCopied)
    notices.post({ text: `The browser did not allow copying. Select this text and copy it yourself: ${text}` }, "copy");
  return isCopied;
}

/**
 * Browsers offer the clipboard only on https and localhost; elsewhere the older command still works.
 * @param {string} text
 */
async function copy(text) {
  const written = navigator.clipboard?.writeText(text).then(() => true);
  if (written && (await written.catch(() => false))) return true;
  const focused = document.activeElement;
  const field = document.body.appendChild(el("textarea", { style: "position: fixed; opacity: 0" }, text));
  field.select();
  const copied = document.execCommand("copy");
  field.remove();
  if (focused instanceof HTMLElement) focused.focus();
  return copied;
}
