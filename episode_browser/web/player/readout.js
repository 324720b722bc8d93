/** The panel beside the cameras: every shown value and text at the current step. */

import { el, fill, setText } from "../shared/dom.js";
import { formatNumber, formatValue, withoutPadding } from "../shared/format.js";
import { joystick } from "./joystick.js";
import { spaceSwitch } from "./space-switch.js";
import { stepFields } from "./step-fields.js";

/** @import { Context, Dimension, Group, Series } from "./types.js" */
/** @typedef {(value: number | bigint | undefined) => string} Write */

const END_DIGITS = 3;
const LONG_ROW = 34; // characters; beyond it, the range may need a line of its own
const LONGEST_NAME = 16; // characters that a name keeps before the range gives way

/**
 * @param {Context} context
 * @param {HTMLElement} notes
 */
export function readout(context, notes) {
  const { manifest, store, signals } = context;
  const [heading, time] = [el("h2"), el("span", "eb-muted")];
  const returns = signals.rewards.map(({ name }) => ({ name, value: el("output", { "aria-live": "off" }) }));
  const totals = returns.map(({ name, value }) => {
    const caption = returns.length > 1 ? `Return so far, ${name}` : "Return so far";
    value.ariaLabel = caption;
    return el("span", { class: "eb-return", title: `The sum of ${name} up to this step` }, `${caption} `, value);
  });
  const groups = el("div", "eb-readout-groups");
  const texts = stepFields(context, "beside");
  /** @type {{series: Series, cell: HTMLElement, write: Write}[]} */
  let cells = [];

  /**
   * @param {Dimension} dimension
   * @param {{value: number, extent: number}} room The characters that its block's columns need, which it may raise.
   */
  function row({ label, series }, room) {
    const ends = series.flatMap((one) => {
      const [spec, formatReal] = [signals.spec(one.signal), signals.format(one)];
      /** @type {Write} */
      const write = (value) =>
        Number.isNaN(value) && store.state.step < spec.firstStep ? "none yet" : formatValue(spec, value, formatReal);
      cells.push({ series: one, cell: el("span", { role: "cell" }), write });
      const formatEnd = signals.format(one, END_DIGITS);
      return signals.ends(one).map((value) => {
        const text = spec.type === "real" ? withoutPadding(formatEnd(Number(value))) : String(value);
        return { value, text, room: write(value).length };
      });
    });
    ends.sort((one, other) => Number(one.value > other.value) - Number(one.value < other.value));
    const spec = signals.spec(series[0].signal);
    const extent = ends.length && !spec.categories ? `${ends[0].text} … ${ends[ends.length - 1].text}` : "";
    const values = cells.slice(-series.length).map(({ cell }) => cell);
    room.value = Math.max(room.value, ...ends.map((end) => (spec.categories ? 0 : end.room)));
    room.extent = Math.max(room.extent, extent.length);
    const title = manifest.descriptions[spec.name] ?? label;
    const name = el("span", { role: "rowheader", title }, el("bdi", {}, label));
    return el("div", { role: "row" }, name, ...values, el("span", { role: "cell" }, extent));
  }

  /** @param {Group} group */
  function block(group) {
    const { series } = group.dimensions[0];
    const columns = series.length > 1 ? series.map(({ signal }) => signals.spec(signal).role) : ["now"];
    const name = group.part || (series.length > 1 ? "Dimension" : group.title);
    const title = el("span", { role: "columnheader", title: group.title }, el("bdi", {}, name));
    const captions = [...columns, "min … max"].map((text) => el("span", { role: "columnheader" }, text));
    const head = el("div", { role: "row", class: "eb-readout-head" }, title, ...captions);
    const label = `${group.title} ${group.part}`.trim();
    const attributes = { role: "table", "aria-label": label, "data-columns": columns.length };
    const room = { value: 0, extent: 0 };
    const element = el("div", attributes, head, ...group.dimensions.map((dimension) => row(dimension, room)));
    const nameLength = Math.min(Math.max(...group.dimensions.map(({ label }) => label.length)), LONGEST_NAME);
    element.style.setProperty("--name-length", String(nameLength));
    element.style.setProperty("--value-digits", String(room.value));
    element.style.setProperty("--extent-digits", String(room.extent));
    element.classList.toggle("eb-long-numbers", series.length * room.value + room.extent > LONG_ROW);
    return element;
  }

  function update() {
    const { step } = store.state;
    const seconds = signals.time(step);
    setText(heading, `At step ${step}`);
    setText(time, Number.isFinite(seconds) ? `${seconds.toFixed(2)} s` : "");
    for (const { name, value } of returns) setText(value, formatNumber(signals.returns(name)?.[step]));
    for (const { series, cell, write } of cells) setText(cell, write(signals.valueAt(series, step)));
  }

  store.watch(["signals", "groups", "loaded", "range"], () => {
    cells = [];
    fill(groups, gatherScalars(context, signals.shownGroups()).map(block));
    if (!cells.length)
      fill(groups, [el("p", "eb-muted", manifest.signals.length ? "No signal is chosen." : "No signals.")]);
    update();
  });
  store.watch(["step"], update);
  const body = el("div", { class: "eb-readout-body", tabindex: 0 }, notes, texts.element, groups);
  const header = el("header", {}, heading, time, ...totals, manifest.space?.isOffered && spaceSwitch(context));
  const panel = el("div", "eb-readout-panel", header, joystick(context), body);
  return el("section", { class: "eb-readout", "aria-label": "Values at this step" }, panel);
}

/**
 * Scalars share a block, one for pairs and one for the rest, instead of each repeating its name as a heading.
 * @param {Context} context
 * @param {Group[]} groups
 * @returns {Group[]}
 */
function gatherScalars({ signals }, groups) {
  const lone = groups.filter(({ dimensions }) => signals.spec(dimensions[0].series[0].signal).width === 1);
  /** @type {(title: string, size: number) => Group[]} */
  const gathered = (title, size) => {
    const dimensions = lone.map((group) => group.dimensions[0]).filter(({ series }) => series.length === size);
    return dimensions.length ? [{ title, part: "", dimensions }] : [];
  };
  return [
    ...gathered("Action and state", 2),
    ...groups.filter((group) => !lone.includes(group)),
    ...gathered("Single values", 1),
  ];
}
