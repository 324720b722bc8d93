/** Leads to the episodes that are like this one, or to the moments that are like some of its steps. */

import { button, el, fill, icon, onceButton, showOnce } from "../shared/dom.js";
import { popoverMenu } from "../shared/menu.js";
import { trainingDialog } from "./training-set.js";

/** @import { Context, Host, Span } from "./types.js" */

const LABEL = "More like this";

/**
 * @param {Context} context
 * @param {Host} host
 * @param {Span | null} steps Null stands for the whole episode.
 */
export function findAlike({ manifest }, host, steps) {
  if (!host.isOurs || !manifest.length) return;
  const like = steps ? `${manifest.id}:${steps.join("-")}` : String(manifest.id);
  host.goToDataset(manifest.cameras.length && !manifest.isRemote ? { like, view: "gallery" } : { like });
}

/** @type {(context: Context, host: Host) => HTMLElement} */
export function likenessMenu(context, host) {
  const attributes = { class: "eb-button eb-likeness-button", "aria-label": LABEL, title: `${LABEL} (M)` };
  const { element, menu, close } = popoverMenu(LABEL, attributes, icon("alike"), el("span", {}, LABEL));
  /** @type {(caption: string, steps: Span | null, key: string) => HTMLElement} */
  function item(caption, steps, key) {
    const choose = () => {
      close();
      findAlike(context, host, steps);
    };
    return button(
      "eb-menu-item eb-with-key",
      choose,
      caption,
      el("span", { class: "eb-muted", "aria-hidden": "true" }, key),
    );
  }
  /** @type {(caption: string, steps: Span, asks: boolean) => HTMLElement} */
  function trainingItem(caption, steps, asks) {
    /** @type {NonNullable<Host["compare"]>} */
    const compare = (episodes, view) => (host.isOurs ? host.compare?.(episodes, view) : undefined);
    const choose = () => {
      close();
      const modal = trainingDialog(context, steps.join("-"), compare, { asks });
      context.closed.addEventListener("abort", () => modal.close());
      showOnce(modal, element);
    };
    return onceButton("eb-menu-item", choose, caption);
  }
  menu.addEventListener("toggle", () => {
    if (menu.hidden) return;
    context.clock.pause(); // The menu names the step on view.
    const { range, step } = context.store.state;
    fill(menu, [
      range && item(`Moments like steps ${range.join("–")}`, range, "M"),
      item("Episodes like this one", null, range ? "" : "M"),
      item(`Moments like step ${step}`, [step, step], "Shift+M"),
      ...(host.compare
        ? [
            el("p", "eb-muted eb-menu-part", "In the training set"),
            range && trainingItem(`Nearest demonstration to steps ${range.join("–")}`, range, false),
            trainingItem(`Nearest demonstration to step ${step}`, [step, step], false),
            trainingItem("Choose the training set…", range ?? [step, step], true),
          ]
        : []),
    ]);
  });
  return element;
}
