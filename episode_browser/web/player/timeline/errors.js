/** The lane of the policies' errors, with their legend, and the notices of what is wrong with their files. */

import { button, el, fill, icon, setText, svg } from "../../shared/dom.js";
import { outlineOf } from "../plots/chart.js";
import { PALETTES } from "../plots/specs.js";
import { thin } from "../plots/thin.js";
import { colourOfPolicy, rowInForce } from "../predictions.js";
import { AXIS_KEYS, fractionOf, placeOnAxis } from "./axis.js";
import { worstControls } from "./worst.js";

/** @import { Chunks } from "../predictions.js" */
/** @import { Context } from "../types.js" */

const [WIDTH, HEIGHT] = [1000, 100]; // The drawing is stretched to the lane.
const HEADROOM = 2;
const KEYS = /** @type {const} */ (["hasPredictions", "policies"]);
const ABOUT = "Each chunk's mean distance from the recorded action, from the step at which it was predicted";

/** @type {Set<string>} A notice that was dismissed does not come again with each episode. */
const dismissed = new Set();

/** @param {number} error */
const errorText = (error) => (error < 1000 ? error.toFixed(error < 10 ? 2 : 0) : error.toExponential(0));

/**
 * Returns the two cells of the timeline's row, and the part that lies on the axis.
 * @param {Context} context
 */
export function errorsRow(context) {
  const { manifest, store, predictions } = context;
  const drawing = svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": "true" });
  const [cursor, scale] = [el("div", "eb-lanes-cursor"), el("span", "eb-muted")];
  const lane = el("div", { class: "eb-lane eb-error-lane", title: ABOUT }, drawing, cursor);
  store.watch([...AXIS_KEYS, "step"], ({ step }) => placeOnAxis(context, cursor, step));
  store.watch([...AXIS_KEYS, ...KEYS, "dark"], () => {
    const top = draw(context, drawing);
    const unit = predictions.shown()[0]?.chunks.isChoice ? "of the choices wrong" : "std. deviations";
    setText(scale, top === undefined ? "of the predictions" : `0–${errorText(top)} ${unit}`);
  });
  store.watch([...KEYS], () => announce(context));
  const repeating = el("span", "eb-repeating-key", el("i"), "repeating the last action");
  const entries = manifest.policies.map((name) => legendEntry(context, name));
  const legend = el("div", { class: "eb-legend", role: "group", "aria-label": "Policies" }, ...entries, repeating);
  const caption = el("div", { title: ABOUT }, el("b", {}, "Error"), scale);
  const label = el("div", "eb-error-label", caption, worstControls(context));
  return { cells: [label, el("div", "eb-error-cell", legend, lane)], lane };
}

/**
 * Returns the error at the top of the lane, or undefined if there is nothing to draw.
 * @type {(context: Context, drawing: SVGElement) => number | undefined}
 */
function draw(context, drawing) {
  const { manifest, store, signals, predictions } = context;
  /** @type {(chunks: Chunks, errors: (number | null)[]) => {steps: number[], values: (number | null)[]}} */
  function byStep(chunks, errors) {
    const all = new Float64Array(manifest.length).map((_, step) => errors[rowInForce(chunks, step)] ?? NaN);
    const steps = thin(all, signals.span(), WIDTH);
    return { steps, values: steps.map((step) => (Number.isFinite(all[step]) ? all[step] : null)) };
  }
  const shown = Number.isFinite(fractionOf(context, signals.span()[0])) ? predictions.shown() : [];
  const [own, repeating] = [
    shown.map(({ chunks }) => byStep(chunks, chunks.errors)),
    shown.map(({ chunks }) => byStep(chunks, chunks.repeating)),
  ];
  const [most, mostRepeating] = [own, repeating].map((each) =>
    Math.max(...each.flatMap(({ values }) => values.filter((value) => value !== null))),
  );
  // Repeating is cut off where it would flatten the policies' errors.
  const top = Math.max(most, Math.min(mostRepeating, HEADROOM * most || Infinity));
  const x = (/** @type {number} */ step) => Number((WIDTH * fractionOf(context, step)).toFixed(2));
  const y = (/** @type {number} */ error) => Number((HEIGHT * Math.max(1 - error / (top > 0 ? top : 1), 0)).toFixed(2));
  const colours = shown.map(({ colour }) => PALETTES[store.state.dark ? "dark" : "light"][colour]);

  const areas = repeating.map(({ steps, values }) => {
    const corners = steps.map((step, at) => `H${x(step)}V${y(values[at] ?? 0)}`);
    return `M0,${HEIGHT}${corners.join("")}V${HEIGHT}Z`;
  });
  // Repeating does worse over a longer horizon, so policies that differ in theirs each get their own.
  const isShared = new Set(areas).size === 1;
  const behind = (isShared ? areas.slice(0, 1) : areas).map((d, at) =>
    svg("path", { class: "eb-repeating", d, fill: isShared ? "currentcolor" : colours[at] }),
  );
  const lines = own.map(({ steps, values }, at) => {
    const points = { x: steps.map(x), y: values.map((value) => (value === null ? null : y(value))) };
    const { line, marks } = outlineOf({ ...points, line: "held", markSize: 0 });
    return svg("path", { d: line + marks, stroke: colours[at], "data-policy": shown[at].name });
  });
  fill(drawing, [...behind, ...lines]);
  return Number.isFinite(top) ? top : undefined;
}

/** @type {(context: Context, name: string) => HTMLElement} */
function legendEntry({ manifest, store, predictions }, name) {
  const [swatch, detail, colour] = [el("i"), el("span", "eb-policy-error"), colourOfPolicy(manifest, name)];
  swatch.style.setProperty("--light", PALETTES.light[colour]);
  swatch.style.setProperty("--dark", PALETTES.dark[colour]);
  const isWanted = (/** @type {string} */ other) => store.state.policies.includes(other) !== (other === name);
  const toggle = () => store.set({ policies: manifest.policies.filter(isWanted) });
  const entry = button({ "aria-label": name }, toggle, swatch, el("bdi", {}, name), icon("warning"), detail);
  const policy = () => predictions.policies.find((each) => each.name === name);
  store.watch([...KEYS], ({ policies }) => {
    entry.ariaPressed = String(policies.includes(name));
    entry.classList.toggle("eb-faded", !policies.includes(name));
    entry.title = policy()?.problem ?? policy()?.chunks?.warning ?? `Show or hide ${name}`;
    entry.classList.toggle("eb-doubted", Boolean(policy()?.problem ?? policy()?.chunks?.warning));
  });
  store.watch([...KEYS, "step"], ({ step }) => {
    const { chunks, problem } = policy() ?? {};
    const error = chunks?.errors[rowInForce(chunks, step)];
    if (problem) setText(detail, "refused");
    else if (chunks === null) setText(detail, "none for this episode");
    else setText(detail, typeof error === "number" ? errorText(error) : "–");
  });
  return entry;
}

/**
 * All refusals share one notice, and so do all warnings. A notice for each policy could reach up to the cameras.
 * @param {Context} context
 */
function announce({ store, notices, predictions }) {
  const wanted = predictions.policies.filter(({ name }) => store.state.policies.includes(name));
  const texts = {
    error: wanted.map(({ name, problem }) => problem && `The predictions of ${name} are not shown. ${problem}`),
    warning: wanted.map(({ name, chunks }) => chunks?.warning && `The predictions of ${name}: ${chunks.warning}`),
  };
  for (const severity of /** @type {const} */ (["error", "warning"])) {
    const fresh = texts[severity].flatMap((text) => (text && !dismissed.has(text) ? [text] : []));
    const onGone = () => fresh.forEach((text) => dismissed.add(text));
    if (fresh.length) notices.post({ text: fresh.join(" "), severity, onGone }, `predictions ${severity}`);
    else notices.withdraw(`predictions ${severity}`);
  }
}
