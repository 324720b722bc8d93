/** Turns the view of an episode into link parameters and back. links.py does so for the episode itself. */

import { WRITE_INTERVAL_MS } from "../shared/address.js";
import { extentOf } from "./state.js";
import { nearestName } from "../shared/format.js";

/** @import { Manifest, Span, View } from "./types.js" */
/** @typedef {{text: string, fix?: {label: string, change: (view: View) => Partial<View>}}} Problem */

export const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];
export const RATES = [1, 2, 3, 5, 10, 15, 20, 30, 50, 60];
const TABS = ["plots", "storyboard", "statistics", "step", "metadata", "schema", "files", "findings"];
const CHOSEN_RATE = 10;
const FEW_STEPS = 5; // In so short an episode, each step is a whole move and is shown for a second.
const LONGEST_STORYBOARD = 24; // steps
const MAX_SPLIT_PLOTS = 9;

/** @param {Manifest} manifest */
export const hasStoryboard = ({ length, cameras, held }) =>
  !held && length > 0 && length <= LONGEST_STORYBOARD && cameras.some(({ error }) => !error);

/** @param {Manifest} manifest */
export const hasFiles = ({ parts, unused }) => parts.length + unused.episode.length + unused.dataset.length > 0;

/** @param {import("./types.js").CameraSpec} camera */
export const variantKeys = ({ name, variants }) => variants?.map((variant) => `${name}:${variant}`) ?? [];

/**
 * Returns the index of the camera's chosen variant, or -1 for the plain view.
 * @param {import("./types.js").CameraSpec} camera
 * @param {string[]} chosen
 */
export const chosenVariant = (camera, chosen) => variantKeys(camera).findIndex((key) => chosen.includes(key));

/**
 * Returns the query that tells the frame routes how a camera is viewed. It ends in `?` or `&`.
 * @param {import("./types.js").CameraSpec} camera
 * @param {View} view
 */
export function frameQuery(camera, { variants, flip, swap }) {
  const variant = chosenVariant(camera, variants);
  let query = variant >= 0 ? `?variant=${variant}&` : "?";
  if (flip.includes(camera.name)) query += "flip=1&";
  if (swap.includes(camera.name)) query += "swap=1&";
  return query;
}

/**
 * @param {Manifest} manifest
 * @returns {View}
 */
export function defaultView(manifest) {
  const signals = manifest.signals.filter((signal) => signal.shown).map((signal) => signal.name);
  const dimensions = manifest.groups.flatMap((group) => (group.is_padding ? [] : group.dimensions));
  const plotted = dimensions.filter(({ series }) => signals.includes(series[0].signal));
  const isStory = manifest.length > 1 && hasStoryboard(manifest) && manifest.cameras.some(({ arrows }) => arrows);
  return {
    step: extentOf(manifest)[0],
    range: null,
    loop: false,
    speed: 1,
    rate: manifest.fps ?? (manifest.length <= FEW_STEPS ? 1 : CHOSEN_RATE),
    cameras: manifest.cameras.map((camera) => camera.name),
    enlarged: null,
    variants: [],
    flip: [],
    swap: [],
    signals,
    policies: manifest.policies,
    solo: [],
    axis: "step",
    // In a grouped plot the colours are the dimensions', which leaves none for the policies.
    plots: plotted.length <= MAX_SPLIT_PLOTS || manifest.policies.length ? "split" : "grouped",
    curves: "values",
    normalise: false,
    lag: false,
    band: true,
    space: Boolean(manifest.space?.isShown),
    path: "",
    turn: "",
    tab: isStory ? "storyboard" : signals.length ? "plots" : "metadata",
  };
}

/**
 * Returns the link's parameters for the step, and for whatever else differs from the default.
 * @param {View} view
 * @param {Manifest} manifest
 * @returns {[string, string][]}
 */
export function writeView(view, manifest) {
  /** @type {[string, string][]} */
  const parameters = [["step", String(view.step)]];
  const names = [...manifest.cameras, ...manifest.signals]
    .map(({ name }) => name)
    .concat(manifest.policies, view.variants)
    .join("");
  for (const [name, usual] of Object.entries(defaultView(manifest))) {
    const value = view[/** @type {keyof View} */ (name)];
    if (name === "step" || JSON.stringify(value) === JSON.stringify(usual)) continue;
    if (!Array.isArray(value)) parameters.push([name, String(typeof value === "boolean" ? Number(value) : value)]);
    else if (name === "range") parameters.push([name, value.join("-")]);
    else if (value.length && (name === "solo" || names.includes(",")))
      for (const item of value) parameters.push([name, String(item)]);
    else parameters.push([name, value.join(",")]);
  }
  return parameters;
}

/**
 * Returns the nearest view that this episode can show, and how it differs from what the link asks for.
 * @param {URLSearchParams} link
 * @param {Manifest} manifest
 * @returns {{view: View, problems: Problem[]}}
 */
export function readView(link, manifest) {
  const usual = defaultView(manifest);
  /** @type {Problem[]} */
  const problems = [];
  if (!manifest.length) return { view: usual, problems };

  /**
   * @template {string | number} Value
   * @param {string} name
   * @param {Value[]} options
   */
  const oneOf = (name, options) => {
    const found = options.find((option) => String(option) === link.get(name));
    if (link.get(name) && found === undefined) {
      problems.push({ text: `The link's ${name}, “${link.get(name)}”, is not one of: ${options.join(", ")}.` });
    }
    return found;
  };
  /** @param {"loop" | "normalise" | "lag" | "band" | "space"} name */
  const isOn = (name) => Boolean(oneOf(name, [0, 1]) ?? usual[name]);
  const plottable = manifest.signals.filter((signal) => signal.plottable).map((signal) => signal.name);
  const view = {
    step: readStep(link.get("step"), manifest, problems),
    range: readRange(link.get("range"), extentOf(manifest), problems),
    loop: isOn("loop"),
    speed: oneOf("speed", SPEEDS) ?? usual.speed,
    rate: manifest.fps ?? oneOf("rate", RATES) ?? usual.rate,
    cameras: readNames(link, "cameras", usual.cameras, problems) ?? usual.cameras,
    enlarged: oneOf("enlarged", usual.cameras) ?? null,
    variants: readNames(link, "variants", manifest.cameras.flatMap(variantKeys), problems) ?? [],
    flip: readNames(link, "flip", usual.cameras, problems) ?? [],
    swap: readNames(link, "swap", usual.cameras, problems) ?? [],
    signals: readNames(link, "signals", plottable, problems) ?? usual.signals,
    policies: readNames(link, "policies", usual.policies, problems) ?? usual.policies,
    solo: link.getAll("solo").filter(Boolean), // which plots there are depends on the rest of the view
    axis: oneOf("axis", manifest.hasTimes ? ["step", "time"] : ["step"]) ?? usual.axis,
    plots: oneOf("plots", ["grouped", "split"]) ?? usual.plots,
    curves: oneOf("curves", ["values", "derivative", "integral"]) ?? usual.curves,
    normalise: isOn("normalise"),
    lag: isOn("lag"),
    band: isOn("band"),
    space: isOn("space") && Boolean(manifest.space?.isOffered),
    path: link.get("path") ?? "", // which there are is known only once the tile has loaded
    turn: link.get("turn") ?? "",
    tab: oneOf("tab", TABS) ?? usual.tab,
  };
  return { view, problems };
}

/**
 * @param {string | null} text
 * @param {Manifest} manifest
 * @param {Problem[]} problems
 */
function readStep(text, manifest, problems) {
  const [first, last] = extentOf(manifest);
  if (!text) return first;
  const asked = /^\s*-?\d+(\.\d+)?\s*$/.test(text) ? Number(text) : NaN;
  const step = Math.min(Math.max(Math.round(asked) || 0, first), last);
  if (step !== asked) {
    const instead = Number.isNaN(asked) ? `Showing step ${first}.` : `Showing the nearest, step ${step}.`;
    problems.push({
      text: `The link asks for step ${text}, but this ${manifest.held ? "file" : "episode"} has steps ${first} to ${last}. ${instead}`,
    });
  }
  return step;
}

/**
 * @param {string | null} text
 * @param {Span} extent
 * @param {Problem[]} problems
 * @returns {Span | null}
 */
function readRange(text, [start, last], problems) {
  if (!text) return null;
  const [first, end] = (/^(\d+)-(\d+)$/.exec(text) ?? []).slice(1).map(Number);
  /** @type {Span | null} */
  const range = first >= start && first < Math.min(end, last) ? [first, Math.min(end, last)] : null;
  if (range?.[1] !== end || !range) {
    const instead = range ? `steps ${range[0]} to ${range[1]}` : "the whole episode";
    problems.push({ text: `The link's range, “${text}”, does not fit steps ${start} to ${last}. Showing ${instead}.` });
  }
  return range;
}

/**
 * @param {URLSearchParams} link
 * @param {"cameras" | "signals" | "policies" | "variants" | "flip" | "swap"} key
 * @param {string[]} known
 * @param {Problem[]} problems
 */
function readNames(link, key, known, problems) {
  if (!link.has(key)) return undefined;
  const asked = link.getAll(key).flatMap((text) => (known.includes(text) ? text : text.split(",").filter(Boolean)));
  const found = known.filter((name) => asked.includes(name));
  for (const name of asked.filter((name) => !known.includes(name)).slice(0, 3)) {
    const nearest = nearestName(name, known);
    /** @param {View} view */
    const change = (view) => ({
      [key]: known.filter((other) => other === nearest || (found.length && view[key].includes(other))),
    });
    const text = `The link names “${name}”, which is not among this episode's ${key === "flip" || key === "swap" ? "cameras" : key}.`;
    problems.push({ text, fix: nearest === undefined ? undefined : { label: `Show ${nearest}`, change } });
  }
  return found.length || !asked.length ? found : undefined;
}

/**
 * Returns the parts of a view that carry over to another episode.
 * @param {View} view
 * @param {Manifest} manifest
 */
export function lastingParameters(view, manifest) {
  return writeView(view, manifest).filter(([name]) => name !== "step" && name !== "range");
}

/**
 * Calls `write` soon after the view has changed, but no more often than browsers let a page write its link.
 * @type {(context: Pick<import("./types.js").Context, "store" | "closed">, write: () => void) => void}
 */
export function followView({ store, closed }, write) {
  let [timer, lastWrite] = [0, -Infinity];
  function writeNow() {
    [timer, lastWrite] = [0, performance.now()];
    if (!closed.aborted) write();
  }
  store.watch(/** @type {any} */ (Object.keys(store.state)), () => {
    timer ||= window.setTimeout(writeNow, lastWrite + WRITE_INTERVAL_MS - performance.now());
  });
}
