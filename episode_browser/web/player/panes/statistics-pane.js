/** Statistics computed from the rows, beside those that the dataset declares. */

import { choice, el, fill, setText } from "../../shared/dom.js";
import { counted, formatNumber, formatValue, numberFormat } from "../../shared/format.js";

/** @import { Context, Series } from "../types.js" */

const STATISTICS = /** @type {const} */ (["min", "max", "mean", "std"]);
const DIGITS = 6;
const SCOPES = { episode: "Declared for the episode", dataset: "Declared for the dataset" };

/** @param {Context} context */
export function statisticsPane({ manifest, store, signals }) {
  const scopes = /** @type {const} */ (["episode", "dataset"]).filter(
    (key) => Object.keys(manifest.declared[key]).length,
  );
  let scope = scopes.at(0);
  const element = el("table", "eb-table eb-statistics");
  /** @type {{series: Series, cell: HTMLElement, formatReal: (value: number | null | undefined) => string}[]} */
  let live = [];

  /**
   * @param {string} label
   * @param {Series} series
   */
  function row(label, series) {
    const summary = signals.summary(series);
    const declared = scope && manifest.declared[scope][series.signal];
    const cell = el("td");
    const [spec, formatReal] = [signals.spec(series.signal), signals.format(series, DIGITS)];
    live.push({ series, cell, formatReal });
    const formatDerived = numberFormat({ low: summary?.min, high: summary?.max, precision: spec.precision }, DIGITS);
    /** @type {(name: string, value: number | null | undefined) => string} */
    const write = (name, value) => (name === "std" ? formatNumber(value, DIGITS) : formatDerived(value));
    const [min, max] = signals.ends(series).map((end) => (typeof end === "bigint" ? String(end) : formatReal(end)));
    /** @type {Record<string, string | undefined>} */
    const exact = { min, max };
    const skipped = summary?.skipped ? ` ${counted(summary.skipped, "step")} left out (not finite)` : "";
    return el(
      "tr",
      {},
      el("th", { scope: "row" }, label),
      el("td", "eb-words", series.signal, skipped && el("span", "eb-caution", skipped)),
      cell,
      ...STATISTICS.map((name) => el("td", {}, exact[name] ?? write(name, summary?.[name]))),
      ...(scope ? STATISTICS : []).map((name) =>
        el("td", "eb-declared", write(name, declared?.[name]?.[series.column])),
      ),
    );
  }

  function head() {
    const [first, last] = signals.span();
    const extent = store.state.range ? `steps ${first} to ${last}` : "the whole episode";
    const sources = el(
      "tr",
      {},
      el("td", { colspan: 3 }),
      el("th", { colspan: 4, scope: "colgroup" }, `From the rows: ${extent}`),
      scope && el("th", { colspan: 4, scope: "colgroup", class: "eb-declared" }, SCOPES[scope]),
    );
    const names = ["Dimension", "Signal"].map((text) => el("th", "eb-words", text));
    const computed = ["now", ...STATISTICS].map((text) => el("th", {}, text));
    const declared = (scope ? STATISTICS : []).map((text) => el("th", "eb-declared", text));
    return el("thead", {}, sources, el("tr", {}, ...names, ...computed, ...declared));
  }

  function update() {
    if (store.state.tab !== "statistics") return;
    for (const { series, cell, formatReal } of live) {
      setText(cell, formatValue(signals.spec(series.signal), signals.valueAt(series, store.state.step), formatReal));
    }
  }

  function build() {
    if (store.state.tab !== "statistics") return;
    live = [];
    const bodies = signals.shownGroups({ withPadding: true }).map(({ part, dimensions }) => {
      const heading = part && el("tr", "eb-part", el("th", { colspan: scope ? 11 : 7, scope: "rowgroup" }, part));
      return el(
        "tbody",
        {},
        heading,
        ...dimensions.flatMap(({ label, series }) => series.map((one) => row(label, one))),
      );
    });
    fill(element, [head(), ...bodies]);
    picker.show(scope ?? "");
    update();
  }

  const picker = choice("Declared statistics", { episode: "Episode", dataset: "Dataset" }, (value) => {
    scope = scopes.find((key) => key === value);
    build();
  });
  store.watch(["tab", "signals", "groups", "loaded", "range"], build);
  store.watch(["step"], update);
  const tools =
    scopes.length > 1 ? el("div", "eb-tools", el("span", "eb-muted", "Declared for"), picker.element) : undefined;
  return { element, tools };
}
