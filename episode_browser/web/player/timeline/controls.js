/** The controls of playback and of the range, and the scrubber, which always spans the whole episode. */

import { anySignal } from "../../shared/aborting.js";
import { button, el, fill, icon, iconButton, setText } from "../../shared/dom.js";
import { endRangeHere, startRangeHere } from "../range.js";
import { RATES, SPEEDS } from "../view-link.js";

/** @import { Timed as Context } from "../types.js" */

/** @param {Context} context */
export function playControls(context) {
  const { manifest, store, clock } = context;
  const last = manifest.length - 1;
  const play = iconButton("play", "Play", () => clock.toggle(), "Space");
  play.classList.add("eb-primary", "eb-play");
  play.disabled = store.state.extent[0] === store.state.extent[1];
  store.watch(["playing", "waiting"], ({ playing, waiting }) => {
    const label = playing ? "Pause" : "Play";
    if (play.ariaLabel !== label) fill(play, [icon(playing ? "pause" : "play")]);
    Object.assign(play, { ariaLabel: label, title: waiting ? "Waiting for frames" : `${label} (Space)` });
    play.classList.toggle("eb-waiting", waiting);
  });
  return el(
    "div",
    "eb-controls",
    iconButton("first", "First step", () => clock.stepBy(-last), "Home"),
    iconButton("back", "Previous step", () => clock.stepBy(-1), "←"),
    play,
    iconButton("forward", "Next step", () => clock.stepBy(1), "→"),
    iconButton("last", "Last step", () => clock.stepBy(last), "End"),
    menu(context, "speed", "Speed", SPEEDS, (speed) => `${speed}×`),
  );
}

/** @param {Context} context */
export function rateMenu(context) {
  const title = "This dataset stores no rate, so the playback rate is your choice.";
  const select = menu(context, "rate", "Playback rate", RATES, (rate) => `${rate} fps (chosen)`);
  return el("span", { title }, select);
}

/** @param {Context} context */
export function rangeControls(context) {
  const { manifest, store } = context;
  const counter = el("output", { class: "eb-counter", "aria-label": "Current step", "aria-live": "off" });
  store.watch(["step"], ({ step }) => setText(counter, `${step} / ${manifest.length - 1}`));
  const loop = iconButton("loop", "Loop", () => store.set({ loop: !store.state.loop }), "L");
  store.watch(["loop"], (state) => (loop.ariaPressed = String(state.loop)));
  return el(
    "div",
    "eb-controls",
    counter,
    iconButton("rangeStart", "Start the range here", () => startRangeHere(context), "I"),
    iconButton("rangeEnd", "End the range here", () => endRangeHere(context), "O"),
    loop,
  );
}

/**
 * Shows the range with its buttons to trim, cut and label, or the trim if there is no range.
 * @param {Context} context
 * @param {import("../review/actions.js").ReviewActions} review
 */
export function editControls({ manifest, store }, review) {
  const [selected, kept] = [el("span"), el("span")];
  const clear = { class: "eb-chip eb-selected", "aria-label": "Clear the range", title: "Clear the range (X)" };
  const range = button(clear, () => store.set({ range: null }), selected, icon("close"));
  const remove = { class: "eb-chip", "aria-label": "Remove the trim", title: "Remove the trim (Shift+T)" };
  const trim = button(remove, () => review.trim(null), kept, icon("close"));
  const hint = el("span", "eb-muted", "Trim, cut, label");
  const tools = [
    iconButton("trim", "Trim to the range", () => review.trimToRange(), "T"),
    iconButton("cut", "Cut out the range", () => review.cutOutRange(), "C"),
    iconButton("segment", "Label the range", () => review.addSegment(), "S"),
  ];
  store.watch(["range", "trim", "status"], (state) => {
    [range.hidden, trim.hidden] = [!state.range, Boolean(state.range) || !state.trim];
    hint.hidden = Boolean(state.range ?? state.trim);
    setText(selected, state.range?.join("–") ?? "");
    setText(kept, `Trim ${state.trim?.join("–")}`);
    for (const each of [...tools, trim]) each.disabled = Boolean(state.status?.cannotReview);
  });
  return el("div", "eb-controls", el("span", "eb-counter", hint, range, trim), ...(manifest.isReadOnly ? [] : tools));
}

/**
 * Until the pointer is released, the playhead prefers a picture soon to the exact step.
 * @param {Context} context
 * @param {(event: PointerEvent) => void} [onMove]
 * @param {(event: Event) => void} [onRelease]
 */
export function whileDragging({ playhead, closed }, onMove, onRelease) {
  playhead.setDragging(true);
  const released = new AbortController();
  const signal = anySignal(closed, released.signal);
  /** @param {Event} event */
  const release = (event) => {
    released.abort();
    playhead.setDragging(false);
    onRelease?.(event);
  };
  if (onMove) addEventListener("pointermove", onMove, { signal });
  for (const type of ["pointerup", "pointercancel", "blur"]) addEventListener(type, release, { signal });
}

/**
 * @param {Context} context
 * @param {"speed" | "rate"} key
 * @param {string} label
 * @param {number[]} values
 * @param {(value: number) => string} caption
 */
function menu({ store }, key, label, values, caption) {
  const options = values.map((value) => el("option", { value }, caption(value)));
  const select = el("select", { "aria-label": label }, ...options);
  select.addEventListener("change", () => {
    store.set({ [key]: Number(select.value) });
    select.blur(); // or the arrow keys would go on changing it
  });
  store.watch([key], (state) => (select.value = String(state[key])));
  return select;
}

/** @param {Context} context */
export function scrubber(context) {
  const { store, playhead } = context;
  const [first, last] = store.state.extent;
  const percent = (/** @type {number} */ steps) => `${(100 * steps) / (last - first || 1)}%`;
  const slider = el("input", { type: "range", "aria-label": "Step", min: first, max: last, step: 1 });
  slider.addEventListener("input", () => playhead.seek(slider.valueAsNumber));
  slider.addEventListener("pointerdown", () => whileDragging(context));
  store.watch(["target"], ({ target }) => (slider.valueAsNumber = target));

  const band = el("div", "eb-band");
  store.watch(["range"], ({ range }) => {
    band.hidden = !range;
    if (range) Object.assign(band.style, { left: percent(range[0] - first), width: percent(range[1] - range[0]) });
  });
  return el("div", "eb-timeline", el("div", "eb-rail", band), slider);
}
