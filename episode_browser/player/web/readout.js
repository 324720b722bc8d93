/** The panel beside the cameras: every shown value and text at the current step. */

import { el, fill, setText } from "./dom.js";
import { formatNumber, formatValue } from "./format.js";
import { stepTexts } from "./step-texts.js";

/** @import { Channel, Context, Group, Series } from "./types.js" */

/** @param {Context} context */
export function readout(context) {
  const { manifest, store, signals } = context;
  const [heading, time] = [el("h2"), el("span", "eb-muted")];
  const returns = signals.rewards.map(({ name }) => ({ name, value: el("output", { "aria-live": "off" }) }));
  const totals = returns.map(({ name, value }) => {
    const caption = returns.length > 1 ? `Return so far, ${name}` : "Return so far";
    value.ariaLabel = caption;
    return el("span", { class: "eb-return", title: `The sum of ${name} up to this step` }, `${caption} `, value);
  });
  const groups = el("div", "eb-readout-groups");
  const texts = stepTexts(context, (index) => manifest.texts[index].beside);
  /** @type {{series: Series, cell: HTMLElement}[]} */
  let cells = [];

  /** @param {Channel} channel */
  function row({ label, series }) {
    const values = series.map((one) => {
      const cell = el("span", { role: "cell" });
      cells.push({ series: one, cell });
      return cell;
    });
    const summaries = series.flatMap((one) => signals.summary(one) ?? []);
    const ends = summaries.flatMap(({ min, max }) => (min === null || max === null ? [] : [min, max]));
    const spec = signals.spec(series[0].signal);
    const extent = ends.length ? [Math.min(...ends), Math.max(...ends)].map((end) => shortValue(spec, end)) : [];
    const name = el("span", { role: "rowheader", title: label }, label);
    return el("div", { role: "row" }, name, ...values, el("span", { role: "cell" }, extent.join(" … ")));
  }

  /** @param {Group} group */
  function block(group) {
    const { series } = group.channels[0];
    const columns = series.length > 1 ? series.map(({ signal }) => signals.spec(signal).role) : ["now"];
    const title = el("span", { role: "columnheader", title: group.title }, group.part || shortTitle(group));
    const captions = [...columns, "min … max"].map((text) => el("span", { role: "columnheader" }, text));
    const head = el("div", { role: "row", class: "eb-readout-head" }, title, ...captions);
    const attributes = {
      role: "table",
      "aria-label": `${group.title} ${group.part}`.trim(),
      "data-columns": columns.length,
    };
    return el("div", attributes, head, ...group.channels.map(row));
  }

  function update() {
    const { step } = store.state;
    const seconds = signals.time(step);
    setText(heading, `At step ${step}`);
    setText(time, Number.isFinite(seconds) ? `${seconds.toFixed(2)} s` : "");
    for (const { name, value } of returns) setText(value, formatNumber(signals.returns(name)?.[step]));
    for (const { series, cell } of cells) {
      setText(cell, formatValue(signals.spec(series.signal), signals.values(series)?.[step]));
    }
  }

  store.watch(["signals", "loaded", "range"], () => {
    cells = [];
    fill(groups, gatherScalars(signals.shownGroups()).map(block));
    update();
  });
  store.watch(["step"], update);
  const body = el("div", { class: "eb-readout-body", tabindex: 0 }, texts.element, groups);
  const panel = el("div", "eb-readout-panel", el("header", {}, heading, time, ...totals), body);
  return el("section", { class: "eb-readout", "aria-label": "Values at this step" }, panel);
}

/**
 * Lone scalars share one block instead of each repeating its name as a heading.
 * @param {Group[]} groups
 */
function gatherScalars(groups) {
  const lone = groups.filter(({ title, channels }) => channels.length === 1 && channels[0].label === title);
  const rest = groups.filter((group) => !lone.includes(group));
  const channels = lone.flatMap((group) => group.channels);
  return channels.length ? [...rest, { title: "Single values", part: "", inferred: false, channels }] : rest;
}

/** @param {Group} group */
function shortTitle({ title, channels }) {
  const { series } = channels[0];
  return series.length > 1 ? series[0].signal.replace(/^actions?\W?/, "") : title;
}

/**
 * @param {import("./types.js").SignalSpec} spec
 * @param {number} value
 */
function shortValue(spec, value) {
  if (spec.type !== "real") return String(value);
  const size = Math.abs(value);
  return size !== 0 && (size < 0.001 || size >= 1e6) ? value.toExponential(0) : String(Number(value.toPrecision(3)));
}
