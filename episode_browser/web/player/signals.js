/** The episode's signal values, fetched once they are shown. */

import { numberFormat } from "../shared/format.js";
import { fetchWithRetries } from "../shared/request.js";
import { request } from "../shared/transport.js";
import { runningSum, summarise } from "./statistics.js";

/** @import { Group, Manifest, Series, SignalSpec, Span, State } from "./types.js" */

const MAX_READ_AHEAD = 2_000_000; // values

/** @type {{url: string, buffer: ArrayBuffer} | undefined} */
let readAhead;

/** @type {(manifest: Manifest) => SignalSpec[]} */
const rewardsOf = ({ signals }) => signals.filter((spec) => spec.role === "reward" && spec.width === 1);

/** @type {(manifest: Manifest, wanted: SignalSpec[], withTimes: boolean) => string} */
const urlOf = ({ urls, signals }, wanted, withTimes) =>
  `${urls.episode}/signals?signals=${wanted.map((spec) => signals.indexOf(spec))}${withTimes ? "&times" : ""}`;

/**
 * Fetches what an episode that may be opened next would ask for first. A failure only leaves that for later.
 * @param {Manifest} manifest
 * @param {string[]} shown
 */
export async function readSignalsAhead(manifest, shown) {
  const wanted = manifest.signals.filter((spec) => shown.includes(spec.name) || rewardsOf(manifest).includes(spec));
  if (manifest.length * wanted.reduce((sum, { width }) => sum + width, 0) > MAX_READ_AHEAD) return;
  const url = urlOf(manifest, wanted, manifest.hasTimes);
  const buffer = await request(url, { priority: "low" })
    .then((response) => (response.ok ? response.arrayBuffer() : undefined))
    .catch(() => undefined);
  readAhead = buffer && { url, buffer };
}

export class Signals {
  /** @type {Map<string, Float64Array[] | undefined>} */
  #columns = new Map();
  /** @type {WeakMap<Float64Array, {span: string, summary: import("./statistics.js").Summary}>} */
  #summaries = new WeakMap();
  /** @type {WeakMap<Float64Array, Float64Array>} */
  #returns = new WeakMap();
  /** @type {WeakMap<Float64Array, BigInt64Array | BigUint64Array>} Of whole numbers that a float64 rounds. */
  #exact = new WeakMap();
  /** @type {Float64Array | undefined} */
  #times;
  /** @type {Map<string, {times: Float64Array, steps: Float64Array, columns: Float64Array[]}>} */
  #streams = new Map();
  #lacksTimes;
  #manifest;
  #store;
  #specs;
  #fetch;
  /** @type {Promise<void>[]} */
  #requests = [];

  /**
   * @param {Manifest} manifest
   * @param {import("../shared/store.js").Store<State>} store
   * @param {import("../shared/notices.js").Notices} notices
   * @param {AbortSignal} closed
   */
  constructor(manifest, store, notices, closed) {
    this.#manifest = manifest;
    this.#store = store;
    this.#specs = new Map(manifest.signals.map((spec) => [spec.name, spec]));
    this.rewards = rewardsOf(manifest);
    this.#lacksTimes = manifest.hasTimes;
    /** @param {string} url */
    this.#fetch = (url) => fetchWithRetries(url, closed, (response) => response.arrayBuffer(), notices);
    const always = this.rewards.map((spec) => spec.name);
    store.watch(["signals"], (state) => this.load([...always, ...state.signals]));
  }

  /** @param {string[]} names The promise resolves once these signals and the times have arrived. */
  async load(names) {
    if (this.#lacksTimes || names.some((name) => !this.#columns.has(name))) this.#requests.push(this.#load(names));
    await Promise.all(this.#requests);
  }

  /** @param {string} name */
  spec(name) {
    return /** @type {SignalSpec} */ (this.#specs.get(name));
  }

  /**
   * Returns undefined until the values have arrived.
   * @param {Series} series
   */
  values({ signal, column }) {
    return this.#columns.get(signal)?.[column];
  }

  /**
   * Returns the value as stored, to the last digit.
   * @param {Series} series
   * @param {number} step
   */
  valueAt(series, step) {
    const values = this.values(series);
    return values && (this.#exact.get(values) ?? values)[step];
  }

  /**
   * Returns the least and greatest finite value of the range, as stored, or an empty list if it has none.
   * @param {Series} series
   * @returns {(number | bigint)[]}
   */
  ends(series) {
    const [values, summary, [first, last]] = [this.values(series), this.summary(series), this.span()];
    const wide = values && this.#exact.get(values);
    const exact = wide?.slice(first, last + 1).sort();
    if (exact) return [exact[0], exact[exact.length - 1]];
    return summary && summary.min !== null && summary.max !== null ? [summary.min, summary.max] : [];
  }

  /**
   * Writes the series' values with the digits that vary over the range.
   * @param {Series} series
   * @param {number} [digits]
   */
  format(series, digits) {
    const [{ min: low, max: high } = { min: 0, max: 0 }, [first, last]] = [this.summary(series), this.span()];
    const { precision } = this.spec(series.signal);
    return numberFormat({ low, high, values: this.values(series)?.subarray(first, last + 1), precision }, digits);
  }

  /** The groups, cut down to the signals that are switched on. Padding is left out unless it is asked for. */
  shownGroups({ withPadding = false } = {}) {
    const shown = new Set(this.#store.state.signals);
    const groups = this.#store.state.groups.filter((group) => withPadding || !group.is_padding);
    return groups.flatMap((group) => {
      const dimensions = group.dimensions
        .map((dimension) => ({ ...dimension, series: dimension.series.filter(({ signal }) => shown.has(signal)) }))
        .filter(({ series }) => series.length);
      const title = [...new Set(dimensions[0]?.series.map(({ signal }) => signal))].join(" · ");
      return dimensions.length ? [/** @type {Group} */ ({ ...group, title, dimensions })] : [];
    });
  }

  /**
   * Returns the selected range, or else the whole episode.
   * @returns {Span}
   */
  span() {
    return this.#store.state.range ?? this.#store.state.extent;
  }

  /** @param {Series} series */
  summary(series) {
    const [values, span] = [this.values(series), this.span()];
    if (!values) return undefined;
    if (this.#summaries.get(values)?.span !== String(span)) {
      this.#summaries.set(values, { span: String(span), summary: summarise(values, span) });
    }
    return this.#summaries.get(values)?.summary;
  }

  /** @param {string} reward */
  returns(reward) {
    const values = this.values({ signal: reward, column: 0 });
    if (values && !this.#returns.has(values)) {
      const [[first], rewards] = [this.#store.state.extent, values.slice()];
      if (first) rewards.fill(0, 0, first)[0] = this.spec(reward).sumBefore ?? NaN;
      this.#returns.set(values, runningSum(rewards));
    }
    return values && this.#returns.get(values);
  }

  /**
   * Returns the time in seconds, also between two steps, or NaN if it is not known yet.
   * @param {number} step
   */
  time(step) {
    const [before, after] = [Math.floor(step), Math.ceil(step)].map((whole) => this.#times?.[whole] ?? NaN);
    return before + (after - before) * (step % 1);
  }

  /**
   * Returns a signal's samples at its own rate: their times, where they lie among the steps, and their values.
   * @param {string} name
   */
  stream(name) {
    return this.#streams.get(name);
  }

  /** @param {string[]} names */
  async #load(names) {
    const { signals, length } = this.#manifest;
    const wanted = signals.filter(({ name }) => names.includes(name) && !this.#columns.has(name));
    const wantsTimes = this.#lacksTimes;
    if (!wanted.length && !wantsTimes) return;
    this.#lacksTimes = false;
    for (const { name } of wanted) this.#columns.set(name, undefined);
    const url = urlOf(this.#manifest, wanted, wantsTimes);
    const buffer = readAhead?.url === url ? readAhead.buffer : await this.#fetch(url);
    if (!buffer) return;
    let taken = 0;
    const next = () => 8 * length * taken++;
    for (const { name, width, isWide, isSigned } of wanted) {
      const Whole = isSigned ? BigInt64Array : BigUint64Array;
      const columns = Array.from({ length: width }, () => {
        if (!isWide) return new Float64Array(buffer, next(), length);
        const exact = new Whole(buffer, next(), length);
        const rounded = Float64Array.from(exact, Number);
        this.#exact.set(rounded, exact);
        return rounded;
      });
      this.#columns.set(name, columns);
    }
    if (wantsTimes) this.#times = new Float64Array(buffer, next(), length);
    this.#store.set({ loaded: this.#store.state.loaded + 1 });
    const streamed = wanted.filter(({ samples }) => samples);
    if (streamed.length) this.#loadStreams(streamed);
  }

  /** @param {SignalSpec[]} wanted */
  async #loadStreams(wanted) {
    const { signals, urls } = this.#manifest;
    const url = `${urls.episode}/streams?signals=${wanted.map((spec) => signals.indexOf(spec))}`;
    const [buffer] = await Promise.all([this.#fetch(url), this.load([])]);
    if (!buffer) return;
    let offset = 0;
    for (const { name, width, samples } of wanted) {
      const [times, ...columns] = Array.from({ length: 1 + width }, () => {
        const values = new Float64Array(buffer, offset, samples ?? 0);
        offset += values.byteLength;
        return values;
      });
      this.#streams.set(name, { times, steps: stepsAt(times, this.#times), columns });
    }
    this.#store.set({ loaded: this.#store.state.loaded + 1 });
  }
}

/**
 * Where ascending times lie among the steps, as fractions. Those outside the episode are infinitely far.
 * An HTML file knows the times of its range alone.
 * @type {(times: Float64Array, ofSteps?: Float64Array) => Float64Array}
 */
function stepsAt(times, ofSteps = new Float64Array(1)) {
  const [first, last] = [ofSteps.findIndex(Number.isFinite), ofSteps.findLastIndex(Number.isFinite)];
  let step = first;
  return times.map((time) => {
    while (ofSteps[step + 1] <= time) step++;
    if (time === ofSteps[step]) return step;
    if (time < ofSteps[first]) return -Infinity;
    if (step === last) return Infinity;
    return step + (time - ofSteps[step]) / (ofSteps[step + 1] - ofSteps[step]);
  });
}
