/** The compared cameras, side by side or one over another, each with the step of its own that it shows. */

import { fitPictures, GAP } from "../player/camera-layout.js";
import { PALETTES } from "../player/plots/specs.js";
import { spaceTile } from "../space/tile.js";
import { el, onResize, setText } from "../shared/dom.js";

/** @import { Member } from "./member.js" */
/** @import { CameraView } from "./views.js" */

const HEIGHT_SHARE = { usual: 0.5, narrow: 0.42 };
const NARROW = 860; // as in styles/layout.css
const CAPTION_HEIGHT = 26;

/** @param {Member} member */
export function swatch({ rank }) {
  const element = el("i", "eb-member-colour");
  element.style.setProperty("--light", PALETTES.light[rank]);
  element.style.setProperty("--dark", PALETTES.dark[rank]);
  return element;
}

/** @param {import("./stage.js").Stage} stage */
export function wall(stage) {
  const { context, members, views, setup, alignment } = stage;
  const { store, playhead, closed } = context;
  const actors = members.map(({ manifest, signals, grasps, store: own }) => ({
    manifest,
    signals,
    step: () => own.state.step,
    grasps: () => grasps,
  }));
  const [space, pictures] = [spaceTile(context, actors), el("div", "eb-wall")];
  const element = el("div", "eb-compared", pictures, space.element);
  /** @type {Tile[]} */
  let tiles = [];
  const shownViews = () => views.filter(({ name }) => store.state.cameras.includes(name));

  function paint() {
    const steps = alignment.placings.map(({ stepAt }) => stepAt(store.state.step));
    members.forEach((member, at) => member.store.set({ step: member.within(steps[at]) }));
    for (const each of tiles) each.paint(steps);
  }

  function build() {
    const isOver = setup.state.arrange === "over" && members.length > 1;
    const stacks = isOver ? [members] : members.map((member) => [member]);
    tiles = shownViews().flatMap((view) => stacks.map((stack) => tile(view, stack)));
    for (const { rank, store: own } of members)
      own.set({ cameras: shownViews().flatMap(({ cameras }) => cameras[rank]?.name ?? []) });
    pictures.replaceChildren(...tiles.map((each) => each.element));
    arrange();
    paint();
  }

  function arrange() {
    if (!element.clientWidth) return;
    const height = Math.max(innerHeight * HEIGHT_SHARE[element.clientWidth < NARROW ? "narrow" : "usual"], 220);
    const spaceWidth = store.state.space ? Math.min(height, element.clientWidth * 0.3) : 0;
    const width = element.clientWidth - (spaceWidth && spaceWidth + GAP);
    // The tiles of one view stay in one row, or fill whole rows.
    const perView = tiles.length / (shownViews().length || 1);
    const fits = (/** @type {number} */ perRow) =>
      perRow % perView === 0 || (shownViews().length === 1 && perView % perRow === 0);
    const aspects = tiles.map(({ aspect }) => aspect);
    const box = fitPictures(aspects, width, height, fits);
    for (const each of tiles) each.resize(box.pictureHeight);
    pictures.style.width = `${box.width}px`;
    space.element.hidden = !store.state.space;
    const room = element.clientWidth - (box.width && box.width + GAP);
    const spaceHeight = Math.floor(Math.max(box.height, spaceWidth) - CAPTION_HEIGHT);
    space.resize(Math.min(room, 2 * spaceHeight), spaceHeight);
    playhead.seek(store.state.target); // so that cameras which have just appeared are fetched
  }

  playhead.onFrames(paint);
  store.watch(["cameras", "space"], build);
  setup.watch(["arrange"], () => closed.aborted || build());
  setup.watch(["mix"], ({ mix }) => element.style.setProperty("--mix", String(mix / 100)));
  queueMicrotask(arrange); // once it is on the page, and before it is painted
  onResize(element, closed, arrange);
  addEventListener("resize", arrange, { signal: closed });
  return element;
}

/** @typedef {ReturnType<typeof tile>} Tile */

/**
 * @param {CameraView} view
 * @param {Member[]} stack Its first episode is the bottom layer.
 */
function tile({ cameras }, stack) {
  const sized = cameras.find((camera) => camera && !camera.error);
  const aspect = sized ? sized.width / sized.height : 4 / 3;
  const layers = stack.map((member, level) => {
    const camera = cameras[member.rank];
    const picture = member.pictures.get(camera?.name ?? "");
    const problem = camera?.error?.message ?? `No such camera in ${member.name}.`;
    const lacking = el("div", "eb-picture", el("div", "eb-picture-status", problem));
    const layer = el("div", { class: "eb-layer", "data-state": "failed" }, picture?.element ?? lacking);
    layer.style.setProperty("--level", String(level));
    layer.style.setProperty("--others", String(stack.length - 1));
    const step = el("output", { "aria-label": `Step of ${member.name}`, "aria-live": "off" });
    const caption = el(
      "span",
      { class: "eb-own-step", title: member.name },
      swatch(member),
      el("b", {}, member.name.replace("episode ", "")),
      step,
    );
    return { member, picture, layer, step, caption };
  });
  const names = [...new Set(stack.flatMap(({ rank }) => cameras[rank]?.name ?? []))].join(", ");
  const caption = el(
    "figcaption",
    {},
    ...layers.map((each) => each.caption),
    el("span", { class: "eb-camera-name", title: names }, el("bdi", {}, names)),
  );
  const body = el("div", "eb-layers", ...layers.map(({ layer }) => layer));
  const element = el("figure", "eb-camera", caption, body);
  return {
    element,
    aspect,
    /** @param {number} height */
    resize(height) {
      [element.style.width, body.style.height] = [`${Math.floor(height * aspect)}px`, `${height}px`];
      for (const { picture } of layers) picture?.fetchFor(height);
    },
    /** @param {number[]} steps An episode's step may lie before its start or past its end. */
    paint(steps) {
      for (const { member, picture, layer, step } of layers) {
        const [wanted, shown] = [steps[member.rank], member.within(steps[member.rank])];
        setText(step, wanted === shown ? `step ${shown}` : wanted < 0 ? "not begun: step 0" : `ended at step ${shown}`);
        for (const part of [layer, step]) part.classList.toggle("eb-outside", wanted !== shown);
        picture?.paint(layer);
      }
    },
  };
}
