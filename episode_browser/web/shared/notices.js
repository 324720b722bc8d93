/** Messages above the cameras. */

import { RECONNECTED } from "./connection.js";
import { button, el, icon, iconButton } from "./dom.js";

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
   * @param {import("../player/types.js").Notice} notice
   * @param {string} [topic] A later notice on the same topic replaces this one.
   */
  post({ text, severity = "warning", action, isAboutOutage, isLasting, onGone }, topic = text) {
    this.withdraw(topic);
    const dismiss = () => {
      this.withdraw(topic);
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
      action && button("eb-button", act, action.label),
      !isLasting && iconButton("close", "Dismiss", dismiss),
    );
    this.#posted.set(topic, element);
    this.element.append(element);
  }

  /** @param {string} topic */
  withdraw(topic) {
    this.#posted.get(topic)?.remove();
    this.#posted.delete(topic);
  }
}
