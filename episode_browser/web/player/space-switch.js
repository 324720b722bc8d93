/** The button that shows or hides the 3D view. */

import { button, icon } from "../shared/dom.js";

/** @param {import("./types.js").Timed} context */
export function spaceSwitch({ store }) {
  const show = () => store.set({ space: !store.state.space, enlarged: null });
  const element = button(
    { class: "eb-chip eb-space-switch", title: "The motion in space (V)" },
    show,
    icon("space"),
    "3D",
  );
  store.watch(["space"], ({ space }) => (element.ariaPressed = String(space)));
  return element;
}
