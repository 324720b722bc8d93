/** The compared episodes by name, and the controls that change which they are and how they are laid out. */

import { shareButtons } from "../player/share/menu.js";
import { button, choice, dialog, el, iconButton, showOnce } from "../shared/dom.js";
import { DATASET_KEYS } from "../shared/address.js";
import { MOST_COMPARED } from "./link.js";
import { METHODS, whyUnavailable } from "./methods.js";
import { swatch } from "./wall.js";

/** @import { Comparison } from "./comparison.js" */

/**
 * @param {Comparison} comparison
 * @param {() => void} showHelp
 */
export function header(comparison, showHelp) {
  const { members, setup, notices } = comparison;
  const methods = Object.entries(METHODS).filter(([value]) => value !== "moment" || comparison.moments);
  const options = methods.map(([value, title]) => {
    const objection = value !== "moment" && whyUnavailable(value, members);
    return el("option", { value, disabled: Boolean(objection) }, `Aligned ${title}`, objection && ` (${objection})`);
  });
  const method = el("select", { class: "eb-method-menu", "aria-label": "Alignment" }, ...options);
  method.addEventListener("change", () => {
    setup.set({ align: method.value });
    method.blur(); // or the arrow keys would go on changing it
  });
  const layout = choice("Cameras", { side: "Side by side", over: "Overlaid" }, (value) =>
    setup.set({ arrange: value }),
  );
  const mix = el("input", { type: "range", "aria-label": "Mix", min: 0, max: 100, step: 5 });
  mix.title = "Fade from the first episode to the others";
  mix.addEventListener("input", () => setup.set({ mix: mix.valueAsNumber }));
  setup.watch(["align", "arrange", "mix"], (state) => {
    [method.value, mix.valueAsNumber, mix.hidden] = [state.align, state.mix, state.arrange !== "over"];
    layout.show(state.arrange);
  });
  layout.element.hidden = !comparison.views.length;
  const help = button(
    { class: "eb-icon-button", "aria-label": "Keyboard shortcuts", title: "Keyboard shortcuts (?)" },
    showHelp,
    "?",
  );
  const manifests = members.map(({ manifest }) => manifest);
  const share = shareButtons(() => comparison.link(), manifests, notices);
  const tools = el("div", "eb-tools eb-setup", method, layout.element, mix);
  return el("header", "eb-header", el("h1", {}, "Compare"), tools, help, share);
}

/** @param {Comparison} comparison */
export function memberList(comparison) {
  const { members } = comparison;
  const named = members.map(({ manifest }) => manifest);
  const hasSeveralDatasets = members.some(({ letter }) => letter);
  const cards = members.map((member) => {
    const { manifest, name, letter } = member;
    const open = button(
      { class: "eb-link", title: "Open it in the player, at the step that it shows" },
      () => comparison.open(member),
      `E${name.slice(1)}`,
    );
    const outcome = manifest.success === null ? "" : manifest.success ? "✓ Success" : "✕ Failure";
    const dataset = hasSeveralDatasets && `${letter && `${letter.toUpperCase()}: `}${manifest.name}`;
    const about = [dataset, outcome, manifest.tasks[0]?.text].filter(Boolean).join(" · ");
    const isLast = member.rank > 0 && member.rank === members.length - 1;
    /** @type {(offset: 1 | -1, label: string, key: string) => HTMLElement} */
    const arrow = (offset, label, key) =>
      Object.assign(
        iconButton(offset < 0 ? "back" : "forward", label, () => comparison.replaceLast(offset), key),
        { disabled: comparison.neighbour(offset) === undefined },
      );
    return el(
      "div",
      "eb-member",
      swatch(member),
      open,
      el("span", { class: "eb-muted", title: about }, about),
      isLast && arrow(-1, "Previous episode", "["),
      isLast && arrow(1, "Next episode", "]"),
      members.length > 1 &&
        iconButton("close", `Remove ${name}`, () => comparison.goTo(named.filter((other) => other !== manifest))),
    );
  });
  const add = iconButton("add", "Add an episode", () => showOnce(addDialog(comparison), add));
  return el("div", "eb-members", ...cards, members.length < MOST_COMPARED && add);
}

/** @param {Comparison} comparison */
function addDialog(comparison) {
  const named = comparison.members.map(({ manifest }) => manifest);
  const { address } = named[0];
  const episode = el("input", {
    type: "number",
    min: 0,
    step: 1,
    required: true,
    autofocus: true,
    "aria-label": "Episode",
  });
  const source = el("input", { type: "text", required: true, value: address.source, "aria-label": "Location or link" });
  /** Returns the parameters of a pasted link to this app. */
  const linked = () =>
    Object.fromEntries(new URLSearchParams(/^https?:.*\/(?:episode|dataset)\?(.*)/.exec(source.value.trim())?.[1]));
  source.addEventListener("input", () => (episode.value = linked().episode ?? episode.value));
  const form = el(
    "form",
    "eb-form",
    el("label", "eb-form", "Episode", episode),
    el("label", "eb-form", "Its dataset's location, or a link to the episode", source),
    el("footer", {}, el("button", "eb-button eb-primary", "Add")),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const typed = source.value.trim();
    const fromLink = Object.fromEntries(DATASET_KEYS.map((key) => [key, linked()[key]]));
    const own = fromLink.source ? fromLink : typed === address.source ? address : { source: typed };
    modal.close();
    comparison.goTo([...named, { address: own, id: episode.valueAsNumber }]);
  });
  const modal = dialog("Add an episode", form);
  return modal;
}
