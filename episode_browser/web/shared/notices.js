/** Messages that float over the foot of the page, so that nothing moves when they come or go. */

import { el, icon, iconButton, onceButton } from "./dom.js";

const DOUBLE_CLICK_MS = 500;

/** @typedef {{text: string, severity?: "error" | "warning" | "info", isAboutOutage?: boolean, isLasting?: boolean, onGone?: () => void, action?: {label: string, run: () => void}}} Notice */

/** A window event: the server can be reached again. */
export const RECONNECTED = "episode-browser:reconnected";

export class Notices {
  element = el("div", "eb-notices");
  /** @type {Map<string, HTMLElement>} */
  #posted = new Map();

  /** @param {AbortSignal} closed */
  constructor(closed) {
    addEventListener(RECONNECTED, () => this.endOutage(), { signal: closed });
  }

  endOutage() {
    for (const [topic, element] of this.#posted) if ("outage" in element.dataset) this.withdraw(topic);
  }

  /**
   * @param {Notice} notice
   * @param {string} [topic] A later notice on the same topic replaces this one.
   */
  post({ text, severity = "warning", action, isAboutOutage, isLasting, onGone }, topic = text) {
    const dismiss = () => {
      this.#fade(topic, element);
      onGone?.();
    };
    const act = () => {
      dismiss();
      action?.run();
    };
    const element = el(
      "div",
      { class: `eb-notice eb-${severity}`, role: "alert", "data-outage": isAboutOutage },
      icon(severity === "info" ? "info" : "warning"),
      el("span", { title: text }, text),
      action && onceButton("eb-button", act, action.label),
      !isLasting && iconButton("close", "Dismiss", dismiss),
    );
    const replaced = this.#posted.get(topic);
    if (replaced) replaced.replaceWith(element);
    else this.element.append(element);
    this.#posted.set(topic, element);
  }

  /**
   * The notice keeps its place for a moment, unseen, or the rest of a double click would reach what lies beneath.
   * @param {string} topic
   * @param {HTMLElement} element
   */
  #fade(topic, element) {
    element.removeAttribute("role");
    element.classList.add("eb-gone");
    setTimeout(() => this.#posted.get(topic) === element && this.withdraw(topic), DOUBLE_CLICK_MS);
  }

  /** @param {string} topic */
  withdraw(topic) {
    this.#posted.get(topic)?.remove();
    this.#posted.delete(topic);
  }
}
