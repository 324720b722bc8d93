/** Keeps each pane scrolled to the same place from one episode to the next. */

export const PANES = ".eb-pane, .eb-readout-body";
const SETTLED_MS = 3000; // by then the values have arrived, and the pane has its height

/** @type {Map<string, number>} */
const positions = new Map();

/** @param {Element} pane */
const nameOf = (pane) => pane.ariaLabel ?? pane.className;

/**
 * @param {HTMLElement} root
 * @param {import("./types.js").Context} context
 * @param {boolean} isContinued Whether it follows another episode of the same dataset.
 */
export function keepScrolling(root, { store, closed }, isContinued) {
  if (!isContinued) positions.clear();
  const waiting = new Map(positions);
  const restore = () => {
    for (const pane of root.querySelectorAll(PANES)) {
      const top = waiting.get(nameOf(pane));
      if (top !== undefined) pane.scrollTop = top;
    }
  };
  /** @param {Event} event */
  const note = ({ target }) => {
    if (!(target instanceof Element) || !target.matches(PANES) || !target.clientHeight) return;
    if (!waiting.has(nameOf(target))) positions.set(nameOf(target), target.scrollTop);
  };
  const options = { capture: true, passive: true, signal: closed };
  root.addEventListener("scroll", note, options);
  for (const type of ["wheel", "pointerdown", "touchstart"])
    root.addEventListener(type, () => waiting.clear(), options);
  setTimeout(() => waiting.clear(), SETTLED_MS);
  store.watch(["loaded", "status"], () => requestAnimationFrame(restore));
}
