/** Texts, extras and panels that follow the playhead. */

import { appearance, drawBlock } from "./blocks.js";
import { Details } from "./details.js";
import { el, fill, visibilityObserver } from "../shared/dom.js";

/**
 * @param {import("./types.js").Context} context
 * @param {string} place
 */
export function stepFields({ manifest, store, notices, closed }, place) {
  const fields = manifest.fields.filter(({ places }) => places.includes(place));
  const rows = fields.map(({ name }) => ({ name, value: el("dd", { role: "group", "aria-label": name }), drawn: "" }));
  const title = (/** @type {string} */ name) => el("dt", { title: manifest.descriptions[name] }, name);
  const entries = rows.map(({ name, value }) => el("div", {}, title(name), value));
  const element = el("dl", `eb-fields eb-fields-${place}`, ...entries);
  element.hidden = !rows.length;
  const numbers = fields.map((field) => manifest.fields.indexOf(field));
  const url = `${manifest.urls.episode}/details?fields=${numbers}`;
  const details = new Details(url, manifest.length, notices, closed, update);

  let isVisible = false;
  function update() {
    // Out of sight nothing is fetched, and nothing is left that could pass for a later step.
    const now = isVisible ? details.at(store.state.step) : undefined;
    rows.forEach((row, index) => {
      const look = now ? appearance(now.fields[index], now.pictures) : "loading";
      if (look === row.drawn) return;
      row.drawn = look;
      // Keeping its height while it loads stops the page from jumping.
      row.value.style.minHeight = now ? "" : `${row.value.offsetHeight}px`;
      const blocks = now?.fields[index].map((block) => drawBlock(block, now.pictures));
      fill(row.value, blocks ?? [el("p", "eb-muted", "Loading…")]);
    });
  }
  visibilityObserver(closed, (_, visible) => {
    isVisible = visible;
    update();
  }).observe(element);
  store.watch(["step"], update);
  return { element };
}
