/** Changes the filter, the order and the grouping, and says how rows are told apart, opened, pictured and written. */

import { formatMeasure } from "../../shared/format.js";
import { PALETTES } from "../../player/plots/specs.js";
import { momentInLink } from "../../shared/reason.js";
import { thumbnailUrl } from "../../shared/thumbnail.js";
import { joined } from "./completion.js";
import { listedBy } from "./order.js";

/** @import { Context, State } from "../types.js" */
/** @import { Reason } from "../../shared/types.js" */
/** @import { Legend, Question, Row } from "./types.js" */

// These are steps of viridis, which colour-blind people see in the same order.
const RAMP = ["#482878", "#3e4a89", "#31688e", "#26828e", "#1f9e89", "#35b779", "#6ece58", "#b5de2b", "#fde725"];
const UNNAMED = "#8a93a0";
/** These words have their own place in the palette, so that a success is never red. */
const TELLING = new Map(
  Object.entries({ success: 0, keep: 0, note: 0, failure: 1, drop: 1, error: 1, warning: 4, none: 7 }),
);

/** @type {(store: Context["store"], change: Partial<Question & {like: string, by: string}>) => void} */
export function askAbout(store, change) {
  const { like, by } = store.state.filter;
  const parts = Object.entries({ like, by, ...store.state.question, ...change }).filter(([, text]) => text);
  store.set({ filter: Object.fromEntries(parts), from: 0 });
}

/** @type {(store: Context["store"], condition: string) => void} */
export const narrow = (store, condition) => askAbout(store, { where: joined(store.state.question.where, condition) });

/** @param {Pick<Row, "id" | "span">} row */
export const keyOf = ({ id, span }) => (span ? `${id}:${span[0]}` : String(id));

/**
 * A moment or a match is listed for another cause, which its episode's reason must not displace.
 * @type {(state: State, row: Row) => Reason | undefined}
 */
export const toldReason = ({ filter }, { span, reasons }) => (span || filter.like ? undefined : reasons[0]);

/** @type {(context: Context, id: number, moment: Pick<Reason, "step" | "span">) => string} */
export const hrefAt = ({ link, store }, id, moment) =>
  link.toEpisode(id, { ...listedBy(store.state), ...momentInLink(moment) });

/** @type {(context: Context, row: Row) => string} */
export const hrefOf = (context, row) =>
  hrefAt(context, row.id, toldReason(context.store.state, row) ?? { step: null, span: row.span });

/**
 * Where the slider rests until it is moved. A match is about its middle, and anything else shows best at its end.
 * @param {State} state
 */
export const usualPosition = ({ filter }) => (filter.like?.includes(":") ? 50 : 100);

/**
 * Returns the address of the frame that is `at` per cent through the episode or the moment.
 * @param {Context} context
 * @param {Pick<Row, "id" | "span">} row
 * @param {{edition: string, camera: string | null, at: number | null, height: number}} wanted
 */
export function pictureOf({ given, store }, { id, span }, wanted) {
  const { at: asked, ...rest } = wanted;
  const at = asked ?? usualPosition(store.state);
  const place = span ? { step: span[0] + Math.round(((span[1] - span[0]) * at) / 100) } : { at };
  return thumbnailUrl(given.urls.dataset, id, { ...rest, ...place });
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
