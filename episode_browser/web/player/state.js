/** A player's state before anything has happened. */

/** @type {(view: import("./types.js").View, dark: boolean) => import("./types.js").State} */
export const firstState = (view, dark) => ({
  ...view,
  target: view.step,
  playing: false,
  waiting: false,
  loaded: 0,
  status: null,
  trim: null,
  dark,
});
