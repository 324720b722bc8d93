/** The button that shows or hides the 3D view. */

import { button, icon } from "../shared/dom.js";

/** @param {import("./types.js").Timed} context */
export function spaceSwitch({ store }) {
  const show = () => store.set({ space: !store.state.space, enlarged: null });
  const attributes = { class: "eb-chip eb-space-switch", title: "Show or hide the 3D view (V)" };
  const element = button(attributes, show, icon("space"), "3D");
  store.watch(["space"], ({ space }) => (element.ariaPressed = String(space)));
  return element;
}
