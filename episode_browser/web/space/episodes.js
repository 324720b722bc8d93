/** The 3D view of one episode or of several. It follows the playhead. */

import { PALETTES } from "../player/plots/specs.js";
import { button, el, fill, setText, showOnce } from "../shared/dom.js";
import { formatNumber } from "../shared/format.js";
import { fetchJson } from "../shared/request.js";
import { Model } from "./model.js";
import { graspedAt, trace } from "./paths.js";
import { settingsDialog } from "./settings.js";
import { originOf } from "./transforms.js";
import { Viewport } from "./viewport.js";

/** @import { Point, Read, Scene } from "./types.js" */
/** @import { Actor } from "../player/types.js" */
/** @typedef {Actor & {model: Model, steps: number[], lines: Point[][], isLoaded: boolean}} Cast */

const MOST_POINTS = 1200;
const POSES_FITTED = 8;

/**
 * @param {import("../player/types.js").Timed} context
 * @param {Actor[]} actors
 */
export async function episodesInSpace({ store, notices, playhead, closed }, actors) {
  const spaces = await Promise.all(
    actors.map(({ manifest }) => fetchJson(`${manifest.urls.episode}/space`, closed, notices)),
  );
  if (closed.aborted) return undefined;
  /** @type {Cast[]} */
  const cast = actors.map((actor, at) => {
    const count = Math.min(actor.manifest.length, MOST_POINTS);
    const steps = Array.from({ length: count }, (_, point) =>
      Math.round((point * (actor.manifest.length - 1)) / (count - 1 || 1)),
    );
    return { ...actor, model: new Model(spaces[at]), steps, lines: [], isLoaded: false };
  });
  const [caveats, place] = [
    button("eb-caveats", openSettings),
    el("output", { "aria-label": "Position", "aria-live": "off" }),
  ];
  const viewport = new Viewport(compose, closed);
  const element = el("div", "eb-space-view", viewport.canvas, el("footer", {}, caveats, place));

  function compose() {
    const palette = PALETTES[store.state.dark ? "dark" : "light"];
    /** @type {Scene} */
    const scene = { lines: [], marks: [], frames: [], bodies: [], ghosts: [] };
    const here = cast.map((one, at) => (one.isLoaded ? addTo(scene, one, palette, cast.length > 1 ? at : null) : []));
    const [point] = cast.length === 1 ? here[0] : [];
    setText(
      place,
      point?.map((value, axis) => `${"xyz"[axis]} ${formatNumber(Math.abs(value) < 1e-3 ? 0 : value, 3)}`).join("  ") ??
        "",
    );
    element.dataset.steps = String(cast.map((one) => (one.isLoaded ? one.step() : "")));
    return scene;
  }

  let round = 0;
  async function rebuild() {
    const own = ++round;
    for (const one of cast) {
      one.model.choose(store.state);
      one.isLoaded = false;
    }
    explain();
    await Promise.all(
      cast.map(({ signals, model }) =>
        signals.load([...(model.path?.signals ?? []), ...(model.shownRig?.signals ?? [])]),
      ),
    );
    if (own !== round) return;
    for (const one of cast) {
      const reads = one.steps.map((step) => reader(one, step));
      Object.assign(one, { lines: one.model.path ? trace(one.model.path, reads) : [], isLoaded: true });
    }
    viewport.orbit.fit(cast.flatMap(extent));
    viewport.drawSoon();
  }
  function explain() {
    fill(caveats, [[...new Set(cast.flatMap(({ model }) => model.caveats))].join(" ")]);
  }
  function openSettings() {
    const [{ model, manifest }] = cast;
    const onCorrected = () => {
      for (const other of cast.filter((one) => one.manifest.urls.dataset === manifest.urls.dataset))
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
  let drawnAt = -1;
  playhead.onFrames(() => drawnAt === (drawnAt = store.state.step) || viewport.drawSoon());
  (async () => {
    for (const { model, manifest } of cast) await model.loadShapes(manifest.urls.dataset, notices, closed);
    explain();
    viewport.drawSoon();
  })();
  return { element, openSettings };
}

/** @type {(actor: Actor, step: number) => Read} */
const reader =
  ({ signals }, step) =>
  ([signal, column]) =>
    signals.values({ signal, column })?.[step] ?? NaN;

/** @param {Cast} one */
function extent(one) {
  const sampled = one.steps.filter((_, at) => at % Math.ceil(one.steps.length / POSES_FITTED) === 0);
  const links = sampled.flatMap((step) => [...(one.model.shownRig?.pose(reader(one, step)).values() ?? [])]);
  return [...one.lines.flat(), ...links.map(originOf)];
}

/**
 * Returns where its hands are.
 * @param {Scene} scene
 * @param {Cast} one
 * @param {string[]} palette
 * @param {number | null} rank Its place among compared episodes.
 */
function addTo(scene, one, palette, rank) {
  const [{ path, shownRig: rig, shapes = [] }, step] = [one.model, one.step()];
  const [read, colour] = [reader(one, step), palette[rank ?? 0]];
  if (rig) {
    const body = { robot: rig.robot, shapes };
    scene.bodies.push({ ...body, links: rig.pose(read), tint: rank === null ? null : colour });
    if (rig.hasCommands && rank === null)
      scene.ghosts.push({ ...body, links: rig.commandedPose(read), tint: palette[1] });
  }
  const hands = path?.locate(read) ?? [];
  const passed = one.steps.findLastIndex((other) => other <= step) + 1;
  hands.forEach(({ at, frame }, hand) => {
    const points = one.lines[hand];
    scene.lines.push({ points: [at, ...points.slice(passed)], colour, opacity: 0.35, width: 1.5 });
    scene.lines.push({ points: [...points.slice(0, passed), at], colour, opacity: 1, width: 2 });
    if (frame) scene.frames.push(frame);
  });
  for (const grasp of one.grasps()) {
    const at = path && graspedAt(path, reader(one, grasp.step), grasp.side);
    if (at) scene.marks.push({ at, colour: rank === null ? palette[3] : colour, isGrasp: true });
  }
  scene.marks.push(...hands.map(({ at }) => ({ at, colour, isGrasp: false })));
  return hands.map(({ at }) => at);
}
