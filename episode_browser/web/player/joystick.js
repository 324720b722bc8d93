/** An Atari action, as the stick and the button that make it. */

import { el, setText } from "../shared/dom.js";

const ACTION = /^(?:NOOP|(UP|DOWN)?(LEFT|RIGHT)?(FIRE)?)$/;
const SHIFTS = { UP: -1, DOWN: 1, LEFT: -1, RIGHT: 1 };

/** @param {import("./types.js").SignalSpec} signal */
const isAtariAction = ({ role, width, categories }) =>
  role === "action" &&
  width === 1 &&
  2 * (categories?.filter((name) => ACTION.test(name)).length ?? 0) > (categories?.length ?? 0);

/** @param {import("./types.js").Context} context */
export function joystick({ manifest, store, signals }) {
  const signal = manifest.signals.find(isAtariAction);
  if (!signal) return null;
  const [knob, fire] = [el("i"), el("div", "eb-fire", "FIRE")];
  const [stick, name] = [el("div", "eb-stick", knob), el("output", { "aria-label": "Action", "aria-live": "off" })];
  store.watch(["step", "loaded"], ({ step }) => {
    const value = signals.values({ signal: signal.name, column: 0 })?.[step];
    const action = value === undefined ? "" : (signal.categories?.[value] ?? String(value));
    const [known, vertical, horizontal, pressed] = ACTION.exec(action) ?? [];
    knob.style.translate = [horizontal, vertical].map((way) => `${15 * (Reflect.get(SHIFTS, way) ?? 0)}px`).join(" ");
    knob.hidden = !known;
    fire.classList.toggle("eb-pressed", Boolean(pressed));
    setText(name, action);
  });
  signals.load([signal.name]);
  return el("div", "eb-joystick", stick, fire, name);
}
