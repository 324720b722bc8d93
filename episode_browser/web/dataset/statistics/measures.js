/** The measures that each episode has: their medians, and how each is computed. */

import { button, el, fill, table } from "../../shared/dom.js";
import { formatMeasure } from "../../shared/format.js";
import { listEpisodes } from "../controls.js";

/** @import { Context } from "../types.js" */
/** @import { Insights } from "./types.js" */

/** @param {Context} context */
export function measuresPart({ store }) {
  const element = el("section", { class: "eb-measures", "aria-label": "For each episode", hidden: true });
  /** @param {Insights} insights */
  function update({ measures }) {
    const known = Object.entries(measures).filter(([, { absent }]) => !absent);
    const rows = known.map(([name, { title, median, method }]) => {
      // The least smooth episodes have the lowest values.
      const list = () => listEpisodes(store, { sort: name === "smoothness" ? name : `${name} desc` }, "table");
      const label = button({ class: "eb-link", title: "List the episodes by it" }, list, title);
      return [label, formatMeasure(median), el("span", "eb-muted", method)];
    });
    element.hidden = !rows.length;
    fill(element, [table(["For each episode", "Median", "How it is computed"], rows)]);
  }
  return { element, update };
}
