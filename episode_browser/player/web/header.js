/** The episode's name, its task at the current step, and the ways to another episode or person. */

import { button, el, icon, iconButton, setText } from "./dom.js";
import { explainIfLocal } from "./sharing.js";

const COPIED_MS = 1800;

/**
 * @param {import("./types.js").Context} context
 * @param {import("./address-bar.js").AddressBar} addressBar
 * @param {() => void} showHelp
 */
export function header({ manifest, store, notices }, addressBar, showHelp) {
  const { id, position, count, tasks, unit, success } = manifest;
  const previous = iconButton("back", "Previous episode", () => addressBar.goToNeighbour(-1), "[");
  const next = iconButton("forward", "Next episode", () => addressBar.goToNeighbour(1), "]");
  [previous.disabled, next.disabled] = [position === 0, position === count - 1];
  const total = count.toLocaleString("en");
  const place = id === position ? ` of ${total}` : ` (${position + 1} of ${total})`;
  const task = el("p", "eb-task");
  store.watch(["step"], ({ step }) => {
    const text = tasks.findLast((run) => run.step <= step)?.text;
    setText(task, text || manifest.address.subset || (manifest.error ? "" : "No task text"));
    task.title = text ?? "";
    task.classList.toggle("eb-muted", !text);
  });

  const caption = el("span", { "aria-live": "polite" }, "Copy link");
  async function copyLink() {
    const link = addressBar.link();
    if (!(await copy(link))) return notices.post({ text: `The browser would not copy the link: ${link}` }, "copy");
    explainIfLocal(manifest, notices);
    setText(caption, "Copied");
    setTimeout(() => setText(caption, "Copy link"), COPIED_MS);
  }
  return el(
    "header",
    "eb-header",
    el("div", "eb-pager", previous, next),
    el("h1", {}, `${unit[0].toUpperCase()}${unit.slice(1)} ${id}`, el("span", "eb-muted", place)),
    success !== null &&
      el("span", `eb-outcome eb-${success ? "success" : "failure"}`, success ? "✓ Success" : "✕ Failure"),
    task,
    button(
      { class: "eb-icon-button", "aria-label": "Keyboard shortcuts", title: "Keyboard shortcuts (?)" },
      showHelp,
      "?",
    ),
    button("eb-button eb-primary eb-copy", copyLink, icon("link"), caption),
  );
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
