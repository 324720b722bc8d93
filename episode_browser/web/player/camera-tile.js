/** One camera: its canvas, which holds the frame of the current step or nothing, and its buttons. */

import { el, icon, iconButton, setText } from "../shared/dom.js";
import { formatNumber } from "../shared/format.js";
import { download } from "../shared/request.js";
import { chosenVariant, frameQuery, variantKeys } from "./view-link.js";

/** @import { CameraSpec, Context } from "./types.js" */

/**
 * @param {Context} context
 * @param {CameraSpec} camera
 */
export function cameraTile(context, camera) {
  const { store, frames, playhead } = context;
  const { name, width, height } = camera;
  const canvas = el("canvas", { role: "img", "aria-label": name, width, height });
  canvas.classList.toggle("eb-pixelated", camera.pixelated);
  // While a frame loads, a few blurred pixels of the last one keep the tile from flashing.
  const haze = el("canvas", { class: "eb-haze", width: 3, height: 2, "aria-hidden": "true" });
  const status = el("span");
  const picture = el(
    "div",
    "eb-picture",
    haze,
    canvas,
    el("div", "eb-picture-status", status),
    camera.scale && depthScale(camera.scale),
    switches(context, camera),
  );
  const toggleSize = () => store.set({ enlarged: store.state.enlarged === name ? null : name });
  picture.addEventListener("dblclick", toggleSize);
  const [enlarge, shrink] = [
    iconButton("enlarge", `Enlarge ${name}`, toggleSize),
    iconButton("shrink", `Shrink ${name}`, toggleSize, "Esc"),
  ];
  const hide = () => store.set({ cameras: store.state.cameras.filter((other) => other !== name), enlarged: null });
  const caption = el(
    "figcaption",
    {},
    el(
      "span",
      { class: "eb-camera-name", title: `${name}, ${width} × ${height}. ${context.manifest.descriptions[name] ?? ""}` },
      el("bdi", {}, name),
    ),
    camera.warnings.length > 0 &&
      el("span", { class: "eb-caution", title: camera.warnings.join("\n") }, icon("warning")),
    variantMenu(context, camera),
    iconButton("save", `Save this frame of ${name}`, () => saveFrame(context, camera)),
    enlarge,
    shrink,
    iconButton("close", `Hide ${name}`, hide),
  );
  const element = el("figure", "eb-camera", caption, picture);
  store.watch(["enlarged"], ({ enlarged }) => {
    [enlarge.hidden, shrink.hidden] = [enlarged === name, enlarged !== name];
  });

  const surface = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  /** @type {ImageBitmap | undefined} */
  let painted;
  function paint() {
    const { step } = store.state;
    const track = frames.tracks.get(name);
    const frame = track?.frame(step);
    if (painted && painted === frame?.bitmap) return;
    if (frame?.bitmap) {
      const { width, height } = frame.bitmap;
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
      surface.drawImage(frame.bitmap, 0, 0);
    } else if (painted !== undefined) {
      haze.getContext("2d")?.drawImage(canvas, 0, 0, haze.width, haze.height);
      surface.clearRect(0, 0, canvas.width, canvas.height);
    }
    painted = frame?.bitmap;
    element.dataset.state = frame?.bitmap ? "shown" : frame ? "failed" : "loading";
    canvas.ariaBusy = String(!frame);
    setText(status, frame ? (frame.failure ?? "") : `Loading step ${step}…`);
  }
  playhead.onFrames(paint);
  store.watch(["cameras", "enlarged", "variants", "flip", "swap"], paint);

  return {
    camera,
    element,
    /** @param {number} pictureHeight */
    resize(pictureHeight) {
      element.style.width = `${Math.floor((pictureHeight * width) / height)}px`;
      picture.style.height = `${pictureHeight}px`;
      const isFull = camera.pixelated || store.state.enlarged === name;
      if (!element.hidden)
        frames.tracks
          .get(name)
          ?.resize(isFull ? height : Math.min(Math.floor(pictureHeight * devicePixelRatio), height));
    },
  };
}

/**
 * @param {Context} context
 * @param {CameraSpec} camera
 */
function variantMenu({ store }, camera) {
  const keys = variantKeys(camera);
  if (!keys.length) return null;
  const options = keys.map((value, index) => el("option", { value }, camera.variants?.[index]));
  const select = el("select", { "aria-label": `View of ${camera.name}` }, el("option", {}, "plain"), ...options);
  select.addEventListener("change", () => {
    const others = store.state.variants.filter((key) => !keys.includes(key));
    store.set({ variants: keys.includes(select.value) ? [...others, select.value] : others });
    select.blur();
  });
  store.watch(["variants"], ({ variants }) => (select.selectedIndex = 1 + chosenVariant(camera, variants)));
  return select;
}

/**
 * For recorders that store frames upside down, or in another order of colours.
 * @param {Context} context
 * @param {CameraSpec} camera
 */
function switches({ manifest, store }, { name, isColour }) {
  /** @type {(key: "flip" | "swap", label: string) => HTMLElement} */
  const toggle = (key, label) => {
    const isOn = (/** @type {string} */ other) => store.state[key].includes(other) !== (other === name);
    const element = iconButton(key, label, () =>
      store.set({ [key]: manifest.cameras.map((camera) => camera.name).filter(isOn) }),
    );
    store.watch([key], (view) => (element.ariaPressed = String(view[key].includes(name))));
    return element;
  };
  const element = el(
    "div",
    "eb-switches",
    toggle("flip", `Flip ${name}`),
    isColour && toggle("swap", `Swap red and blue of ${name}`),
  );
  element.addEventListener("dblclick", (event) => event.stopPropagation());
  return element;
}

/** @param {NonNullable<CameraSpec["scale"]>} scale */
function depthScale({ low, high, unit, colours }) {
  const ramp = el("i");
  ramp.style.background = `linear-gradient(to right, ${colours})`;
  const title = `Depth in ${unit ?? "the stored unit, which the dataset does not name"}. Black is no reading.`;
  const short = (/** @type {number} */ value) => String(Number(Number(formatNumber(value)).toPrecision(3)));
  return el("span", { class: "eb-scale", title }, short(low), ramp, `${short(high)} ${unit ?? ""}`);
}

/**
 * Asks the server for it, because the picture on screen may be compressed, flipped or swapped.
 * @param {Context} context
 * @param {CameraSpec} camera
 */
function saveFrame({ manifest, store, notices }, camera) {
  const { step } = store.state;
  const url = `${manifest.urls.episode}/frames/${manifest.cameras.indexOf(camera)}/${step}.png`;
  const name = `${manifest.fileStem}-episode-${manifest.id}-${camera.name}-step-${step}.png`;
  download(url + frameQuery(camera, { ...store.state, flip: [], swap: [] }), name, notices);
}
