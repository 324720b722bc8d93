/** The texts and extras of the current step, as a list of names and values. */

import { el, setText, visibilityObserver } from "./dom.js";

/**
 * @param {import("./types.js").Context} context
 * @param {(index: number) => boolean} includesText
 * @param {boolean} [withExtras]
 */
export function stepTexts({ manifest, store, details, closed }, includesText, withExtras = false) {
  const texts = manifest.texts.map(({ name }, index) => ({ name, index, kind: /** @type {const} */ ("texts") }));
  const extras = manifest.extras.map((name, index) => ({ name, index, kind: /** @type {const} */ ("extras") }));
  const fields = [...texts.filter(({ index }) => includesText(index)), ...(withExtras ? extras : [])];
  const rows = fields.map((field) => ({ ...field, value: el("dd") }));
  const element = el("dl", "eb-texts", ...rows.map(({ name, value }) => el("div", {}, el("dt", {}, name), value)));
  element.hidden = !rows.length;

  let isVisible = false;
  function update() {
    // Out of sight nothing is fetched, and nothing is left that could pass for a later step.
    const now = isVisible ? details.at(store.state.step) : undefined;
    for (const { kind, index, value } of rows) {
      setText(value, now ? now[kind][index] || "–" : "Loading…");
      value.classList.toggle("eb-muted", !now?.[kind][index]);
    }
  }
  visibilityObserver(closed, (_, visible) => {
    isVisible = visible;
    update();
  }).observe(element);
  store.watch(["step"], update);
  details.onArrival(update);
  return { element, isEmpty: !rows.length };
}
