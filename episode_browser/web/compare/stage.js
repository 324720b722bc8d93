/** The episodes under one alignment: their clock, its controls, the cameras and the plots. */

import { Clock } from "../player/clock.js";
import { Playhead } from "../player/playhead.js";
import { spaceSwitch } from "../player/space-switch.js";
import { firstState } from "../player/state.js";
import { AXIS_KEYS, placeOnAxis } from "../player/timeline/axis.js";
import { playControls, rangeControls, rateMenu, scrubber } from "../player/timeline/controls.js";
import { readView } from "../player/view-link.js";
import { button, el, icon, setText } from "../shared/dom.js";
import { Store } from "../shared/store.js";
import { AlignedFrames } from "./frames.js";
import { comparedPlots } from "./plots.js";
import { swatch, wall } from "./wall.js";

/** @import { Manifest, Timed } from "../player/types.js" */
/** @import { Member } from "./member.js" */
/** @typedef {{align: string, arrange: string, mix: number}} Setup */

const MAX_TILES = 8; // when the link does not say

export class Stage {
  element = el("div", "eb-compare-stage");
  #closing = new AbortController();

  /**
   * @param {{members: Member[], views: import("./views.js").CameraView[], setup: Store<Setup>, notices: Timed["notices"]}} comparison
   * @param {import("./methods.js").Aligned} alignment
   * @param {URLSearchParams} link
   * @param {boolean} dark
   */
  constructor({ members, views, setup, notices }, alignment, link, dark) {
    this.members = members;
    this.views = views;
    this.setup = setup;
    this.alignment = alignment;
    const [closed, { length, rate, zero }] = [this.#closing.signal, alignment];
    /** @type {Manifest} The clock stands in for an episode, so that the player's controls and links serve it too. */
    const manifest = {
      ...members[0].manifest,
      length,
      held: alignment.held,
      fps: rate ?? members[0].manifest.fps,
      cameras: views.map(({ name }) => ({ name, width: 1, height: 1, pixelated: false, isColour: true, warnings: [] })),
      space: { isOffered: members.some((member) => member.manifest.space?.isOffered), isShown: false },
    };
    const { view, problems } = readView(link, manifest);
    this.problems = problems;
    const working = views.filter((each) => each.cameras.some((camera) => camera && !camera.error));
    const usual = (working.length ? working : views).slice(0, MAX_TILES / members.length).map(({ name }) => name);
    const cameras = link.has("cameras") ? view.cameras : usual;
    /** These cameras are shown if the link names none. */
    this.usualCameras = String(usual);
    const store = new Store(
      firstState({ ...view, cameras, axis: rate ? "time" : "step", lag: false, enlarged: null }, manifest, dark),
    );
    const frames = new AlignedFrames(members, alignment.placings);
    const playhead = new Playhead(store, frames, closed);
    const clock = new Clock(store, playhead, frames, closed);
    /** @type {Timed["signals"]} */
    const signals = {
      span: () => store.state.range ?? store.state.extent,
      time: (tick) => (tick - zero) / (rate ?? NaN),
    };
    /** @type {Timed} */
    this.context = { manifest, store, notices, playhead, clock, signals, closed };
  }

  show() {
    const { context, views } = this;
    const { manifest, store } = context;
    const plots = comparedPlots(this);
    const span = el("span");
    const range = button(
      { class: "eb-chip eb-selected", "aria-label": "Clear the range" },
      () => store.set({ range: null }),
      span,
      icon("close"),
    );
    store.watch(["range"], (state) => {
      range.hidden = !state.range;
      setText(span, state.range?.join("–") ?? "");
    });
    const switches = views.map(({ name }) => {
      const isWanted = (/** @type {string} */ other) => store.state.cameras.includes(other) !== (other === name);
      const toggle = () => store.set({ cameras: views.map((view) => view.name).filter(isWanted) });
      const chip = button({ class: "eb-chip", title: `Show or hide ${name}` }, toggle, name.split(/[./]/).at(-1));
      store.watch(["cameras"], ({ cameras }) => (chip.ariaPressed = String(cameras.includes(name))));
      return chip;
    });
    const shown = el(
      "div",
      "eb-tools",
      ...switches,
      manifest.space?.isOffered && spaceSwitch(context),
      !manifest.fps && rateMenu(context),
      range,
    );
    const time = el("div", "eb-time", playControls(context), scrubber(context), rangeControls(context), this.#lanes());
    const lower = el("div", "eb-lower", el("div", "eb-tab-bar", shown, plots.tools), plots.element);
    this.element.append(wall(this), time, lower);
  }

  /** Shows where each episode lies on the clock, and its grasps. */
  #lanes() {
    const { context, members, alignment } = this;
    const cursor = el("div", "eb-lanes-cursor");
    context.store.watch([...AXIS_KEYS, "step"], ({ step }) => placeOnAxis(context, cursor, step));
    const lanes = members.map((member) => {
      const [bar, { place }] = [swatch(member), alignment.placings[member.rank]];
      const marks = member.grasps.map(({ step }) => ({
        step,
        mark: el("span", { title: `Grasp at step ${step} of ${member.name}` }),
      }));
      context.store.watch([...AXIS_KEYS], () => {
        placeOnAxis(context, bar, place(0), place(member.manifest.length - 1));
        for (const { step, mark } of marks) placeOnAxis(context, mark, place(step));
      });
      return el("div", {}, bar, ...marks.map(({ mark }) => mark));
    });
    return el("div", "eb-member-lanes", ...lanes, cursor);
  }

  close() {
    this.#closing.abort();
    this.element.remove();
  }
}
