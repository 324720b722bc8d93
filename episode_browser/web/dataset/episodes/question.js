/** Changes the filter, the order and the grouping, and says how rows are told apart and written. */

import { formatMeasure } from "../../shared/format.js";
import { PALETTES } from "../../player/plots/specs.js";
import { joined } from "./completion.js";

/** @import { Context } from "../types.js" */
/** @import { Legend, Question, Row } from "./types.js" */

// These are steps of viridis, which colour-blind people see in the same order.
const RAMP = ["#482878", "#3e4a89", "#31688e", "#26828e", "#1f9e89", "#35b779", "#6ece58", "#b5de2b", "#fde725"];
const UNNAMED = "#8a93a0";
/** These words have their own place in the palette, so that a success is never red. */
const TELLING = new Map(
  Object.entries({ success: 0, keep: 0, note: 0, failure: 1, drop: 1, error: 1, warning: 4, none: 7 }),
);

/** @type {(store: Context["store"], change: Partial<Question>) => void} */
export function askAbout(store, change) {
  const parts = Object.entries({ ...store.state.question, ...change }).filter(([, text]) => text);
  store.set({ filter: Object.fromEntries(parts), from: 0 });
}

/** @type {(store: Context["store"], condition: string) => void} */
export const narrow = (store, condition) => askAbout(store, { where: joined(store.state.question.where, condition) });

/** @param {Pick<Row, "id" | "span">} row */
export const keyOf = ({ id, span }) => (span ? `${id}:${span[0]}` : String(id));

/** @type {(context: Context, row: Row) => string} */
export function hrefOf({ link, store }, { id, span }) {
  const moment = span && { step: span[0], range: span[1] > span[0] ? span.join("-") : null };
  return link.toEpisode(id, { ...store.state.filter, ...moment });
}

/** @param {Row["values"][string]} value */
export const cellText = (value) =>
  typeof value === "number" ? formatMeasure(value) : value === null ? "–" : String(value);

/** @type {(legend: Legend, index: number, isDark: boolean) => string} */
export function colourOf({ named, isOrdered, classes }, index, isDark) {
  if (index >= named) return UNNAMED;
  const areTelling = classes.slice(0, named).every(({ label }) => TELLING.has(label));
  if (!isOrdered)
    return PALETTES[isDark ? "dark" : "light"][(areTelling ? TELLING.get(classes[index].label) : index) ?? 0];
  const ramp = isDark ? RAMP.slice(2) : RAMP.slice(0, -1); // Either end would vanish on one of the backgrounds.
  return ramp[Math.round((index * (ramp.length - 1)) / Math.max(named - 1, 1))];
}
