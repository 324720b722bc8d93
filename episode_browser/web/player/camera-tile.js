/** One camera: its canvas, which holds the frame of the current step or nothing, and its buttons. */

import { el, icon, iconButton } from "../shared/dom.js";
import { formatNumber } from "../shared/format.js";
import { download } from "../shared/request.js";
import { followingArrow } from "./arrow.js";
import { framePicture } from "./picture.js";
import { reasonsInPicture } from "./reasons.js";
import { CAMERA_KEYS } from "./state.js";
import { chosenVariant, frameQuery, variantKeys } from "./view-link.js";

/** @import { CameraSpec, Context } from "./types.js" */

/**
 * @param {Context} context
 * @param {CameraSpec} camera
 */
export function cameraTile(context, camera) {
  const { store, playhead } = context;
  const { name, width, height } = camera;
  const { element: picture, paint, fetchFor } = framePicture(context, camera, name);
  if (camera.arrows) picture.append(followingArrow(context, camera));
  picture.append(reasonsInPicture(context, camera));
  if (camera.scale) picture.append(depthScale(camera.scale));
  const isInFile = Boolean(context.manifest.held); // A file has no original frames to save or flip.
  if (!isInFile) picture.append(switches(context, camera));
  const toggleSize = () => store.set({ enlarged: store.state.enlarged === name ? null : name });
  picture.addEventListener("dblclick", toggleSize);
  const enlarge = iconButton("enlarge", `Enlarge ${name}`, toggleSize);
  const shrink = iconButton("shrink", `Shrink ${name}`, toggleSize, "Esc");
  const hide = () => store.set({ cameras: store.state.cameras.filter((other) => other !== name), enlarged: null });
  const title = `${name}, ${width} × ${height}. ${context.manifest.descriptions[name] ?? ""}`;
  const caption = el(
    "figcaption",
    {},
    el("span", { class: "eb-camera-name", title }, el("bdi", {}, name)),
    camera.warnings.length > 0 &&
      el("span", { class: "eb-caution", title: camera.warnings.join("\n") }, icon("warning")),
    variantMenu(context, camera),
    !isInFile && iconButton("save", `Save this frame of ${name}`, () => saveFrame(context, camera)),
    enlarge,
    shrink,
    iconButton("close", `Hide ${name}`, hide),
  );
  const element = el("figure", "eb-camera", caption, picture);
  store.watch(["enlarged"], ({ enlarged }) => {
    [enlarge.hidden, shrink.hidden] = [enlarged === name, enlarged !== name];
  });

  playhead.onFrames(() => paint(element));
  store.watch([...CAMERA_KEYS], () => paint(element));

  return {
    camera,
    element,
    /** @param {number} pictureHeight */
    resize(pictureHeight) {
      element.style.width = `${Math.floor((pictureHeight * width) / height)}px`;
      picture.style.height = `${pictureHeight}px`;
      if (!element.hidden) fetchFor(pictureHeight);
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
 * Some recorders store frames upside down, or with red and blue swapped.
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
  const element = el("div", "eb-switches", toggle("flip", `Flip ${name}`));
  if (isColour) element.append(toggle("swap", `Swap red and blue of ${name}`));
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
 * Asks the server for the frame, because the picture on screen may be compressed, flipped or swapped.
 * @param {Context} context
 * @param {CameraSpec} camera
 */
function saveFrame({ manifest, store, notices }, camera) {
  const { step } = store.state;
  const url = `${manifest.urls.episode}/frames/${manifest.cameras.indexOf(camera)}/${step}.png`;
  const name = `${manifest.fileStem}-episode-${manifest.id}-${camera.name}-step-${step}.png`;
  download(url + frameQuery(camera, { ...store.state, flip: [], swap: [] }), name, notices);
}
