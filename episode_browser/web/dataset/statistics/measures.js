/** The measures that each episode has: their medians, and how each is computed. */

import { button, el, fill, table } from "../../shared/dom.js";
import { counted, formatMeasure } from "../../shared/format.js";
import { openDialog } from "../changes.js";
import { listEpisodes } from "../controls.js";
import { trimDialog } from "../trim-dialog.js";

/** @import { Context } from "../types.js" */
/** @import { Insights } from "./types.js" */

/** @param {Context} context */
export function measuresPart(context) {
  const { store } = context;
  const element = el("section", { class: "eb-measures", "aria-label": "For each episode", hidden: true });
  /** @param {Insights} insights */
  function update({ measures, trimmable, idleSteps, selection }) {
    const known = Object.entries(measures).filter(([, { absent }]) => !absent);
    const rows = known.map(([name, { title, median, method }]) => {
      // The least smooth episodes have the lowest values.
      const list = () => listEpisodes(store, { sort: name === "smoothness" ? name : `${name} desc` }, "table");
      const label = button({ class: "eb-link", title: "List the episodes by it" }, list, title);
      return [label, formatMeasure(median), el("span", "eb-muted", method)];
    });
    element.hidden = !rows.length;
    function trim() {
      const { about, edition = "" } = store.state.overview ?? {};
      const all = { target: { selection, filter: {} }, count: about?.count ?? 0, edition, task: null };
      openDialog(context, trimDialog(context, all, "idle"));
    }
    const idle = trimmable
      ? `${counted(idleSteps, "idle step")} can be trimmed from ${counted(trimmable, "episode")}.`
      : "No episode is idle for long enough at either end to be worth trimming.";
    const mayTrim = trimmable > 0 && store.state.overview?.reviews.mayChange;
    fill(element, [
      !measures.idle_head.absent &&
        el("div", "eb-remedy", el("p", {}, idle), mayTrim && button("eb-button", trim, "Trim idle ends…")),
      table(["For each episode", "Median", "How it is computed"], rows),
    ]);
  }
  return { element, update };
}
