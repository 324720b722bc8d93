/** The row of playback controls, with the timeline. */

import { button, el, fill, icon, iconButton, setText } from "../shared/dom.js";
import { showMarks } from "./marks.js";
import { endRangeHere, startRangeHere } from "./range.js";
import { RATES, SPEEDS } from "./view-link.js";

/** @import { Context } from "./types.js" */

/** @param {Context} context */
export function transport(context) {
  const { manifest, store, clock } = context;
  const last = manifest.length - 1;
  const play = iconButton("play", "Play", () => clock.toggle(), "Space");
  play.classList.add("eb-primary", "eb-play");
  play.disabled = last === 0;
  store.watch(["playing", "waiting"], ({ playing, waiting }) => {
    const label = playing ? "Pause" : "Play";
    if (play.ariaLabel !== label) fill(play, [icon(playing ? "pause" : "play")]);
    Object.assign(play, { ariaLabel: label, title: waiting ? "Waiting for frames" : `${label} (Space)` });
    play.classList.toggle("eb-waiting", waiting);
  });

  const counter = el("output", { class: "eb-counter", "aria-label": "Current step", "aria-live": "off" });
  counter.style.minWidth = `${2 * String(last).length + 3}ch`;
  store.watch(["step"], ({ step }) => setText(counter, `${step} / ${last}`));

  const loop = iconButton("loop", "Loop", () => store.set({ loop: !store.state.loop }), "L");
  const selected = el("span");
  const clear = { class: "eb-chip eb-selected", "aria-label": "Clear the range", title: "Clear the range (X)" };
  const range = button(clear, () => store.set({ range: null }), selected, icon("close"));
  store.watch(["loop", "range"], (state) => {
    loop.ariaPressed = String(state.loop);
    range.hidden = !state.range;
    setText(selected, state.range?.join("–") ?? "");
  });

  const rateHint = "This dataset stores no rate, so the playback rate is your choice.";
  return el(
    "div",
    "eb-transport",
    el(
      "div",
      "eb-controls",
      iconButton("first", "First step", () => clock.stepBy(-last), "Home"),
      iconButton("back", "Previous step", () => clock.stepBy(-1), "←"),
      play,
      iconButton("forward", "Next step", () => clock.stepBy(1), "→"),
      iconButton("last", "Last step", () => clock.stepBy(last), "End"),
      menu(context, "speed", "Speed", SPEEDS, (speed) => `${speed}×`),
      !manifest.fps &&
        el(
          "span",
          { title: rateHint },
          menu(context, "rate", "Playback rate", RATES, (rate) => `${rate} fps (chosen)`),
        ),
    ),
    ...timeline(context),
    counter,
    el(
      "div",
      "eb-controls",
      range,
      iconButton("rangeStart", "Start the range here", () => startRangeHere(context), "I"),
      iconButton("rangeEnd", "End the range here", () => endRangeHere(context), "O"),
      loop,
    ),
  );
}

/**
 * @param {Context} context
 * @param {"speed" | "rate"} key
 * @param {string} label
 * @param {number[]} values
 * @param {(value: number) => string} caption
 */
function menu({ store }, key, label, values, caption) {
  const select = el(
    "select",
    { "aria-label": label },
    ...values.map((value) => el("option", { value }, caption(value))),
  );
  select.addEventListener("change", () => {
    store.set({ [key]: Number(select.value) });
    select.blur(); // or the arrow keys would go on changing it
  });
  store.watch([key], (state) => (select.value = String(state[key])));
  return select;
}

/** @param {Context} context */
function timeline(context) {
  const { manifest, store, playhead, closed } = context;
  const last = manifest.length - 1;
  const percent = (/** @type {number} */ steps) => `${(100 * steps) / (last || 1)}%`;
  const slider = el("input", { type: "range", "aria-label": "Step", min: 0, max: last, step: 1 });
  slider.addEventListener("input", () => playhead.seek(slider.valueAsNumber));
  slider.addEventListener("pointerdown", () => {
    playhead.setDragging(true);
    const released = new AbortController();
    const signal = AbortSignal.any([closed, released.signal]);
    const release = () => {
      released.abort();
      playhead.setDragging(false);
    };
    for (const type of ["pointerup", "pointercancel", "blur"]) addEventListener(type, release, { signal });
  });
  store.watch(["target"], ({ target }) => (slider.valueAsNumber = target));

  const band = el("div", "eb-band");
  store.watch(["range"], ({ range }) => {
    band.hidden = !range;
    if (range) Object.assign(band.style, { left: percent(range[0]), width: percent(range[1] - range[0]) });
  });
  const rail = el("div", "eb-rail", band);
  return [el("div", "eb-timeline", rail, slider), showMarks(context, rail)];
}
