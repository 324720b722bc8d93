/** Small controls that several panes use. */

import { el, iconButton, onceButton, setText } from "../shared/dom.js";

/** @type {(store: import("./types.js").Context["store"], filter: Record<string, string>, view?: string) => void} */
export const listEpisodes = (store, filter, view = store.state.view) =>
  store.set({ filter, from: 0, view, tab: "episodes" });

/**
 * Returns the camera of the page's small pictures. Null stands for the first that works.
 * @param {import("./types.js").State} state
 */
export const shownCamera = ({ camera, overview }) => camera || (overview?.sceneCamera ?? null);

/** @param {import("./types.js").Context["store"]} store */
export const suggestButton = (store) =>
  onceButton(
    {
      class: "eb-button",
      title: "List what to drop, trim and cut in the whole dataset. Nothing changes until you accept it",
    },
    () => store.set({ tab: "suggestions" }),
    "Suggest reviews",
  );

/** @type {(label: string, placeholder: string, inputmode: "numeric" | "decimal") => HTMLInputElement} */
export const numberField = (label, placeholder, inputmode) =>
  el("input", { type: "text", inputmode, class: "eb-number", "aria-label": label, placeholder });

/**
 * @param {string} noun It names what is turned, such as "page".
 * @param {(by: number) => void} turn
 */
export function pager(noun, turn) {
  const label = el("span", "eb-muted");
  const previous = iconButton("back", `Previous ${noun}`, () => turn(-1));
  const next = iconButton("forward", `Next ${noun}`, () => turn(1));
  /** @type {(text: string, number: number, last: number) => void} */
  const show = (text, number, last) => {
    setText(label, text);
    [previous.disabled, next.disabled] = [number === 1, number === last];
  };
  return { element: el("div", "eb-tools", label, el("div", "eb-pager", previous, next)), label, show };
}
