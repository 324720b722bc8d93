/** Why the episode needs a look. A reason is only unusual and no warning, so it has no colour and no badge. */

import { button, dialog, el, fill, icon, onceButton, showOnce, svg } from "../shared/dom.js";
import { reasonFigures } from "../shared/reason.js";
import { changeDetector } from "../shared/store.js";
import { linksInNewTab } from "./new-tab.js";

/** @import { CameraSpec, Context } from "./types.js" */
/** @import { Box, Reason } from "../shared/types.js" */

const BESIDE = "Beside a usual episode";

/**
 * The caption of the lane of marks. It gives its place to the strongest reason, so that nothing moves when that arrives.
 * @param {Context} context
 */
export function marksCaption(context) {
  const element = el("div", "eb-reasons");
  context.store.watch(["look"], ({ look: { reasons } }) => {
    const [first, ...others] = reasons;
    if (!first) return fill(element, [el("span", "eb-muted", "Findings and notes")]);
    const attributes = {
      class: "eb-chip",
      title: others.map(({ text }) => text).join(", "),
      "aria-label": "All reasons for a look",
    };
    const more =
      others.length > 0 && button(attributes, () => context.store.set({ tab: "findings" }), `+${others.length}`);
    fill(element, [goButton(context, first, first.text), more, besideButton(context, reasons, "")]);
  });
  return element;
}

/** @type {(context: Context, reason: Reason) => HTMLElement} */
export function reasonItem(context, reason) {
  const { text, step, camera } = reason;
  const chips = el(
    "div",
    "eb-tools",
    step !== null && goButton(context, reason, `step ${step}`),
    besideButton(context, [reason]),
  );
  return el("li", {}, icon("info"), el("div", {}, el("b", {}, text), " ", el("span", "eb-muted", camera), chips));
}

/** @type {(context: Context, reason: Reason, caption: string) => HTMLElement} */
function goButton({ manifest, store, clock }, { text, step, camera }, caption) {
  const title = `Needs a look: ${text}`;
  if (step === null) return el("span", { title }, el("span", {}, caption));
  const go = () => {
    const { cameras, enlarged } = store.state;
    const withIt = manifest.cameras.map(({ name }) => name).filter((name) => name === camera || cameras.includes(name));
    if (camera) store.set({ cameras: withIt, enlarged: enlarged && camera });
    clock.goTo(step);
  };
  return button({ class: "eb-chip", title: `${title}. Go to step ${step}.` }, go, el("span", {}, caption));
}

/** @type {(context: Context, reasons: Reason[], caption?: string) => HTMLElement | false} */
function besideButton({ manifest, store, notices }, reasons, caption = BESIDE) {
  const pictured = reasons.filter(({ usual }) => usual && manifest.cameras.some(({ error }) => !error));
  function show() {
    const source = { dataset: manifest.urls.dataset, edition: store.state.look.edition };
    const sections = joinedByPlace(pictured).map((reason) =>
      el("section", {}, el("h3", {}, reason.text), reasonFigures(source, manifest.id, reason, linksInNewTab(manifest))),
    );
    const element = dialog(BESIDE, el("div", "eb-evidence", ...sections));
    element.classList.add("eb-widest");
    showOnce(element, notices.element);
  }
  const attributes = { class: "eb-chip", "aria-label": BESIDE, title: BESIDE };
  return pictured.length > 0 && onceButton(attributes, show, icon("compare"), caption);
}

/**
 * Joins the reasons that would show the same pictures, as a failure and its odd ending do.
 * @param {Reason[]} reasons
 */
function joinedByPlace(reasons) {
  /** @type {Map<string, Reason>} */
  const joined = new Map();
  for (const reason of reasons) {
    const place = JSON.stringify([reason.step, reason.camera, reason.box]);
    const known = joined.get(place);
    joined.set(place, known ? { ...known, text: `${known.text}, ${reason.text}` } : reason);
  }
  return [...joined.values()];
}

/**
 * Marks the place in the picture, at a reason's own step alone. It lies over the canvas, which holds only the frame.
 * @type {(context: Context, camera: CameraSpec) => HTMLElement}
 */
export function reasonsInPicture(context, { name, width, height }) {
  const element = el("div", "eb-over-picture");
  element.addEventListener("dblclick", (event) => event.stopPropagation());
  const hasChanged = changeDetector();
  context.store.watch(["step", "flip", "look", "playing"], ({ step, flip, look, playing }) => {
    // During playback it would only flash.
    const here = look.reasons.filter((each) => each.step === step && each.camera === name && !playing);
    const boxes = here.flatMap(({ box }) => (box ? [flip.includes(name) ? upsideDown(box) : box] : []));
    if (!hasChanged(here, boxes)) return;
    const words = el("span", "eb-chip", here.map(({ text }) => text).join(", "));
    const label = here.length > 0 && el("div", "eb-reason-label", words, besideButton(context, here));
    fill(element, [...boxes.map((box) => outline(box, width, height)), label]);
  });
  return element;
}

/** @type {(box: Box) => Box} */
const upsideDown = ([left, top, right, bottom]) => [left, 1 - bottom, right, 1 - top];

/** @type {(box: Box, width: number, height: number) => SVGElement} */
function outline([left, top, right, bottom], width, height) {
  const place = { x: left * width, y: top * height, width: (right - left) * width, height: (bottom - top) * height };
  return svg("svg", { class: "eb-box", viewBox: `0 0 ${width} ${height}` }, svg("rect", place), svg("rect", place));
}
