/** The 3D view of one episode or of several. It follows the playhead. */

import { PALETTES } from "../player/plots/specs.js";
import { runningSum } from "../player/statistics.js";
import { button, el, fill, setText, showOnce } from "../shared/dom.js";
import { formatNumber } from "../shared/format.js";
import { fetchJson } from "../shared/request.js";
import { changeDetector } from "../shared/store.js";
import { predictedHands, predictedLines } from "./forecasts.js";
import { Model } from "./model.js";
import { graspedAt, isSummed, trace } from "./paths.js";
import { settingsDialog } from "./settings.js";
import { originOf } from "./transforms.js";
import { Viewport } from "./viewport.js";

/** @import { Point, Read, Scene } from "./types.js" */
/** @import { Actor } from "../player/types.js" */
/** @typedef {Actor & {model: Model, steps: number[], lines: Point[][], isLoaded: boolean}} Episode */

const MAX_POINTS = 1200;
const POSES_FITTED = 8;

/** @type {WeakMap<Float64Array, Float64Array>} */
const sums = new WeakMap();

/**
 * @param {import("../player/types.js").Timed} context
 * @param {Actor[]} actors
 */
export async function episodesInSpace({ store, notices, playhead, closed }, actors) {
  const fetchSpaces = () =>
    Promise.all(actors.map(({ manifest }) => fetchJson(`${manifest.urls.episode}/space`, closed, notices)));
  let { version } = store.state.meanings;
  const spaces = await fetchSpaces();
  if (closed.aborted) return undefined;
  /** @type {Episode[]} */
  const episodes = actors.map((actor, at) => {
    const count = Math.min(actor.manifest.length, MAX_POINTS);
    const steps = Array.from({ length: count }, (_, point) =>
      Math.round((point * (actor.manifest.length - 1)) / (count - 1 || 1)),
    );
    return { ...actor, model: new Model(spaces[at]), steps, lines: [], isLoaded: false };
  });
  const caveats = button("eb-caveats", openSettings);
  const position = el("output", { "aria-label": "Position", "aria-live": "off" });
  const viewport = new Viewport(compose, closed);
  const element = el("div", "eb-space-view", viewport.canvas, el("footer", {}, caveats, position));

  function compose() {
    const palette = PALETTES[store.state.dark ? "dark" : "light"];
    /** @type {Scene} */
    const scene = { lines: [], marks: [], frames: [], bodies: [], ghosts: [] };
    const isAlone = episodes.length === 1;
    const hands = episodes.map((each, at) => (each.isLoaded ? addTo(scene, each, palette, isAlone ? null : at) : []));
    const [point = []] = isAlone ? hands[0] : [];
    const texts = point.map((value, axis) => `${"xyz"[axis]} ${formatNumber(Math.abs(value) < 1e-3 ? 0 : value, 3)}`);
    setText(position, texts.join("  "));
    element.dataset.steps = String(episodes.map((episode) => (episode.isLoaded ? episode.step() : "")));
    return scene;
  }

  let round = 0;
  async function rebuild() {
    const own = ++round;
    for (const episode of episodes) {
      episode.model.choose(store.state);
      episode.isLoaded = false;
    }
    explain();
    const needed = (/** @type {Model} */ { path, shownRig }) => [path, shownRig].flatMap((each) => each?.signals ?? []);
    await Promise.all(episodes.map(({ signals, model }) => signals.load(needed(model))));
    if (own !== round) return;
    for (const episode of episodes) {
      const reads = episode.steps.map((step) => reader(episode, step));
      Object.assign(episode, { lines: episode.model.path ? trace(episode.model.path, reads) : [], isLoaded: true });
    }
    viewport.orbit.fit(episodes.flatMap(extent));
    viewport.drawSoon();
  }
  function explain() {
    fill(caveats, [[...new Set(episodes.flatMap((each) => [...each.model.caveats, ...unpredicted(each)]))].join(" ")]);
  }
  function openSettings() {
    const [{ model, manifest }] = episodes;
    const onCorrected = () => {
      for (const other of episodes.filter((episode) => episode.manifest.urls.dataset === manifest.urls.dataset))
        other.model.space.corrections = model.space.corrections;
      rebuild();
    };
    const choose = (/** @type {object} */ choice) => store.set(choice);
    showOnce(
      settingsDialog({ space: model.space, dataset: manifest.urls.dataset, paths: () => model, choose, onCorrected }),
      element,
    );
  }

  store.watch(["path", "turn"], rebuild);
  store.watch(["dark", "status"], () => viewport.drawSoon());
  store.watch(["hasPredictions", "policies"], () => {
    explain();
    viewport.drawSoon();
  });
  const hasChanged = changeDetector();
  playhead.onFrames(() => hasChanged(store.state.step) && viewport.drawSoon());
  store.watch(["meanings"], async ({ meanings }) => {
    if (meanings.version !== version) {
      version = meanings.version;
      const fresh = await fetchSpaces();
      if (closed.aborted || meanings.version !== version) return;
      // The settings may be open, and they hold these objects.
      episodes.forEach(({ model: { space } }, at) =>
        Object.assign(space, fresh[at], { corrections: space.corrections }),
      );
      rebuild();
    }
    for (const { model, manifest } of episodes) await model.loadShapes(manifest.urls.dataset, notices, closed);
    explain();
    viewport.drawSoon();
  });
  return { element, openSettings };
}

/** @type {(episode: Episode, step: number) => Read} */
const reader =
  ({ signals, model }, step) =>
  ([signal, column]) => {
    const values = signals.values({ signal, column });
    if (!values || !isSummed(model.space, [signal, column])) return values?.[step] ?? NaN;
    if (!sums.has(values)) sums.set(values, runningSum(values.map((each) => (Number.isFinite(each) ? each : 0))));
    return sums.get(values)?.[step] ?? NaN;
  };

/**
 * Says which of the shown policies give no line on this path.
 * @param {Episode} episode
 */
function unpredicted({ predictions, model: { space, path } }) {
  const lacking = predictions?.shown().filter(({ chunks }) => path && !predictedHands(space, path, chunks).length);
  return lacking?.length ? [`No path for ${lacking.map(({ name }) => name).join(", ")}.`] : [];
}

/** @param {Episode} episode */
function extent(episode) {
  const sampled = episode.steps.filter((_, at) => at % Math.ceil(episode.steps.length / POSES_FITTED) === 0);
  const links = sampled.flatMap((step) => [...(episode.model.shownRig?.pose(reader(episode, step)).values() ?? [])]);
  return [...episode.lines.flat(), ...links.map(originOf)];
}

/**
 * Returns where its hands are.
 * @param {Scene} scene
 * @param {Episode} episode
 * @param {string[]} palette
 * @param {number | null} rank It is null unless several episodes are compared.
 */
function addTo(scene, episode, palette, rank) {
  const [{ path, shownRig: rig, shapes = [] }, step] = [episode.model, episode.step()];
  const [read, colour] = [reader(episode, step), palette[rank ?? 0]];
  if (rig) {
    const body = { robot: rig.robot, shapes };
    scene.bodies.push({ ...body, links: rig.pose(read), tint: rank === null ? null : colour });
    if (rig.hasCommands && rank === null)
      scene.ghosts.push({ ...body, links: rig.commandedPose(read), tint: palette[1] });
  }
  const hands = path?.locate(read) ?? [];
  const passed = episode.steps.findLastIndex((other) => other <= step) + 1;
  hands.forEach(({ at, frame }, hand) => {
    const points = episode.lines[hand];
    scene.lines.push({ points: [at, ...points.slice(passed)], colour, opacity: 0.35, width: 1.5 });
    scene.lines.push({ points: [...points.slice(0, passed), at], colour, opacity: 1, width: 2 });
    if (frame) scene.frames.push(frame);
  });
  for (const policy of episode.predictions?.shown() ?? []) {
    const lines = path
      ? predictedLines(episode.model.space, path, policy.chunks, step, (at) => reader(episode, at))
      : [];
    for (const points of lines) {
      scene.lines.push({ points, colour: palette[policy.colour], opacity: 1, width: 3 });
      if (points.length === 1) scene.marks.push({ at: points[0], colour: palette[policy.colour], isGrasp: false });
    }
  }
  for (const grasp of episode.grasps()) {
    const at = path && graspedAt(path, reader(episode, grasp.step), grasp.side);
    if (at) scene.marks.push({ at, colour: rank === null ? palette[3] : colour, isGrasp: true });
  }
  scene.marks.push(...hands.map(({ at }) => ({ at, colour, isGrasp: false })));
  return hands.map(({ at }) => at);
}
