/** The paths of many episodes in one scene, with the places of their grasps. A path leads to its episode. */

import { PALETTES } from "../../player/plots/specs.js";
import { button, el, fill, setText, showOnce } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { Model } from "../../space/model.js";
import { graspedAt, trace } from "../../space/paths.js";
import { settingsDialog } from "../../space/settings.js";
import { originOf } from "../../space/transforms.js";
import { Viewport } from "../../space/viewport.js";
import { shownTab } from "../tabs.js";

/** @import { Line, Read, Scene } from "../../space/types.js" */
/** @typedef {{id: number, level: number, steps: number[], grasps: {step: number, side: string}[], values: Record<string, (number | null)[][]>}} Trajectory */

const CLICK_SLOP = 4; // pixels
const DOUBTFUL = 2;

/**
 * @param {import("../types.js").Context} context
 * @param {(hasPath: boolean) => void} onKnown It is told whether there is a path to draw.
 */
export function pathsSection({ given, store, feed, link, notices, closed }, onKnown) {
  /** @type {Model | undefined} */
  let model;
  /** @type {Model | undefined} The shapes of this one have been asked for. */
  let withShapes;
  /** @type {{episodes: Trajectory[], points: number} | undefined} */
  let trajectories;
  /** @type {{lines: (Line & {level: number})[], grasps: number[][], pose?: Map<string, number[]>}} */
  let traced = { lines: [], grasps: [] };
  /** @type {number | undefined} */
  let hovered;
  const viewport = new Viewport(compose, closed);
  const summary = el("span", { role: "status" }, "Waiting for the scan…");
  const [caveats, pointed] = [button("eb-caveats", openSettings), el("output")];
  const choose = button({ class: "eb-button", disabled: true }, openSettings, "Path and joints…");

  /** @returns {Scene} */
  function compose() {
    const palette = PALETTES[store.state.dark ? "dark" : "light"];
    const opacity = Math.min(Math.max(6 / Math.sqrt(traced.lines.length * 12), 0.15), 0.8);
    const lines = traced.lines.map((line) => ({
      ...line,
      colour: palette[line.level >= DOUBTFUL ? 1 : 0],
      ...(line.id === hovered ? { opacity: 1, width: 3.5 } : { opacity }),
    }));
    const [rig, links] = [model?.shownRig, traced.pose];
    const ghosts = rig && links ? [{ robot: rig.robot, shapes: model?.shapes ?? [], links, tint: null }] : [];
    const marks = traced.grasps.map((at) => ({ at, colour: palette[3], isGrasp: true }));
    return { lines, marks, frames: [], bodies: [], ghosts };
  }

  function show() {
    const { path, shownRig } = model ?? {};
    const episodes = (trajectories?.episodes ?? []).filter(({ values }) =>
      path?.signals.some((name) => name in values),
    );
    traced = { lines: [], grasps: [], pose: episodes[0] && shownRig?.pose(reader(episodes[0], 0)) };
    for (const trajectory of episodes) {
      if (!path) break;
      const reads = trajectory.steps.map((_, point) => reader(trajectory, point));
      for (const points of trace(path, reads.slice(0, trajectories?.points)))
        traced.lines.push({ points, id: trajectory.id, level: trajectory.level, colour: "", opacity: 1, width: 1.25 });
      for (const { step, side } of trajectory.grasps) {
        const at = trajectory.steps.includes(step) && graspedAt(path, reads[trajectory.steps.indexOf(step)], side);
        if (at) traced.grasps.push(at);
      }
    }
    const all = store.state.overview?.about.count ?? 0;
    const whom = episodes.length < all ? `${episodes.length} of ${counted(all, "episode")}` : counted(all, "episode");
    const grasps = traced.grasps.length ? `◆ ${counted(traced.grasps.length, "grasp")}. ` : "";
    const orange = episodes.some(({ level }) => level >= DOUBTFUL) ? "Orange paths have a warning or an error. " : "";
    const key = `${grasps}${orange}Click a path to open its episode.`;
    if (model) setText(summary, path && episodes.length ? `The path of ${path.title}, in ${whom}. ${key}` : "");
    fill(caveats, [model?.caveats.join(" ")]);
    viewport.orbit.fit([
      ...traced.lines.flatMap(({ points }) => points),
      ...[...(traced.pose?.values() ?? [])].map(originOf),
    ]);
    viewport.drawSoon();
  }

  const fetchTrajectories = feed.follow(
    ({ tab }) =>
      tab === "paths" &&
      Boolean(model?.path) &&
      `trajectories?${new URLSearchParams({ signals: model?.path?.signals.join("\n") ?? "" })}`,
    ["tab"],
    (answer) => {
      trajectories = answer;
      show();
    },
  );
  async function rebuild() {
    if (!model) return;
    model.choose(store.state);
    onKnown(Boolean(model.path));
    if (store.state.tab !== "paths") return;
    fetchTrajectories();
    show();
    if (model === withShapes) return;
    withShapes = model;
    await model.loadShapes(given.urls.dataset, notices, closed);
    show();
  }
  function openSettings() {
    const shown = model;
    if (!shown) return;
    const subject = {
      space: shown.space,
      dataset: given.urls.dataset,
      paths: () => model ?? shown,
      onCorrected: rebuild,
    };
    showOnce(settingsDialog({ ...subject, choose: (choice) => store.set(choice) }), viewport.canvas);
  }
  feed.follow(
    (state) => shownTab(state) === "statistics" && "space",
    ["tab"],
    (space) => {
      if (!space) return;
      [model, choose.disabled] = [new Model(space), false];
      rebuild();
    },
  );
  store.watch(["path", "turn", "tab"], rebuild);
  store.watch(["dark", "overview"], ({ tab }) => tab === "paths" && show());
  store.watch(["progress"], ({ progress }) => {
    const isOver = progress && !progress.isRunning && progress.scanned > 0;
    if (!model)
      setText(summary, isOver ? "No scanned episode has a continuous action or state." : "Waiting for the scan…");
  });

  let pressed = [0, 0];
  viewport.canvas.addEventListener("pointerdown", ({ clientX, clientY }) => (pressed = [clientX, clientY]));
  viewport.canvas.addEventListener("pointermove", (event) => {
    const id = event.buttons ? hovered : viewport.lineAt(traced.lines, event)?.id;
    if (id === hovered) return;
    hovered = id;
    setText(pointed, hovered === undefined ? "" : `Episode ${hovered}`);
    viewport.canvas.style.cursor = hovered === undefined ? "" : "pointer";
    viewport.drawSoon();
  });
  viewport.canvas.addEventListener("click", (event) => {
    const { id } = viewport.lineAt(traced.lines, event) ?? {};
    const { path, turn } = store.state;
    if (id !== undefined && Math.hypot(event.clientX - pressed[0], event.clientY - pressed[1]) < CLICK_SLOP)
      link.follow(link.toEpisode(id, { space: 1, path: path || null, turn: turn || null }));
  });
  const view = el("div", "eb-space-view", viewport.canvas, el("footer", {}, caveats, pointed));
  return { element: el("div", "eb-paths", el("header", {}, summary, choose), view), openSettings };
}

/** @type {(trajectory: Trajectory, point: number) => Read} */
const reader =
  ({ values }, point) =>
  ([signal, column]) =>
    values[signal]?.[column]?.[point] ?? NaN;
