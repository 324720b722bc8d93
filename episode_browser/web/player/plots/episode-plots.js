/** One episode's plots, over the band of its dataset. */

import { choice, el, setText } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { fetchJson } from "../../shared/request.js";
import { trimShades } from "../timeline/trim.js";
import { curvesMenu, curveSwitch } from "./curves-menu.js";
import { plotsPane } from "./pane.js";
import { plotSpecs } from "./specs.js";

/** @import { Context } from "../types.js" */
/** @typedef {{bands: Record<string, (number | null)[][][]>, episodes: number, fewest: number, lag: number | null}} Usual */

/** @type {{key: string, dataset: string, usual: Usual} | undefined} Kept, so that the next episode is drawn only once. */
let latest;

/** @param {Context} context */
export function episodePlots(context) {
  const { manifest, store, signals, predictions } = context;
  const usual = () => (latest && latest.dataset === manifest.urls.dataset ? latest.usual : undefined);

  /** @param {import("./specs.js").Curve} curve */
  function amongOthers(curve) {
    const { series, signal } = curve;
    function band() {
      const sides = series && store.state.band ? usual()?.bands[series.signal] : undefined;
      if (!series || sides?.[0].length !== signal.width) return undefined;
      const [low, high] = sides.map((side) => side[series.column].map((value) => value ?? NaN));
      return { low, high };
    }
    const place = (/** @type {number} */ step) => step - ((store.state.lag && usual()?.lag) || 0);
    return { ...curve, band, place: signal.role === "state" && signal.type === "real" ? place : undefined };
  }
  /** @type {(curve: import("./specs.js").Curve) => import("./specs.js").Curve} */
  const withPolicies = (curve) => ({
    ...curve,
    policies: () => predictions.shown().filter(({ chunks }) => chunks.signal === curve.series?.signal),
    timeOfStep: (step) => signals.time(step),
  });
  const specs = () =>
    plotSpecs(context).map((spec) => ({ ...spec, curves: spec.curves.map(amongOthers).map(withPolicies) }));
  const { sheet, key, redraw } = plotsPane(context, specs);
  sheet.append(el("div", "eb-over-plots", ...trimShades(context)));

  const axis = choice("X axis", { step: "Step", time: "Time" }, (value) => store.set({ axis: value }));
  const layout = choice("Plot layout", { grouped: "Grouped", split: "One each" }, (value) =>
    store.set({ plots: value }),
  );
  store.watch(["axis", "plots"], (state) => {
    axis.show(state.axis);
    layout.show(state.plots);
  });
  const lag = curveSwitch(context, "lag", "Shift states back by the lag");
  const band = curveSwitch(context, "band", "The dataset's band");
  const bandKey = el("span", "eb-key eb-band-key eb-muted", el("i"), "10–90%");
  function explain() {
    const { bands = {}, episodes = 0, fewest = 0, lag: steps = null } = usual() ?? {};
    const hasBands = Object.keys(bands).length > 0;
    const lacking = fewest ? `needs ${fewest} scanned episodes with motion` : "not known";
    setText(band.detail, hasBands ? `10–90% of ${counted(episodes, "episode")}` : lacking);
    setText(lag.detail, steps === null ? "none has been measured" : counted(steps, "step"));
    bandKey.title = `Where the middle 80% of ${counted(episodes, "episode")} lie, at the same share of their length`;
    bandKey.hidden = !hasBands || !store.state.band || store.state.curves !== "values";
  }
  store.watch(["band", "curves"], explain);
  followUsual(context, (needsDrawing) => {
    explain();
    if (needsDrawing) redraw();
  });
  const menu = curvesMenu(context, lag.element, band.element);
  const tools = el("div", "eb-tools", key, bandKey, menu, layout.element, manifest.hasTimes && axis.element);
  return { element: sheet, tools };
}

/** @type {(context: Context, onChange: (needsDrawing: boolean) => void) => void} */
function followUsual({ manifest, store, playhead, notices, closed }, onChange) {
  const { dataset } = manifest.urls;
  let isAsking = false;
  async function update() {
    const { version, scanned } = store.state.status?.progress ?? {};
    const key = `${dataset} ${version?.split(" ")[0]} ${scanned}`;
    if (!dataset || !version || isAsking || key === latest?.key || store.state.playing) return;
    isAsking = true;
    await playhead.whenShown();
    const usual = await fetchJson(`${dataset}/bands`, closed, notices);
    isAsking = false;
    if (!usual) return;
    /** @param {Usual} [each] */
    const drawn = (each) => JSON.stringify([each?.bands ?? {}, store.state.lag && each?.lag]);
    const hasChanged = drawn(usual) !== drawn(latest?.dataset === dataset ? latest.usual : undefined);
    latest = { key, dataset, usual };
    onChange(hasChanged);
    update();
  }
  store.watch(["status", "playing"], update);
}
