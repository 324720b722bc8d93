/** A comparison in a shared HTML file, aligned as it was when the file was made. */

import { listenForPlaybackKeys } from "../../compare/keys.js";
import { Member } from "../../compare/member.js";
import { METHODS } from "../../compare/methods.js";
import { Stage } from "../../compare/stage.js";
import { cameraViews } from "../../compare/views.js";
import { swatch } from "../../compare/wall.js";
import { playbackActions } from "../../player/playback-keys.js";
import { readView } from "../../player/view-link.js";
import { copyButton } from "../../shared/copy-link.js";
import { el, isDark } from "../../shared/dom.js";
import { Notices } from "../../shared/notices.js";
import { Store } from "../../shared/store.js";

/** @import { Manifest, Span, Timed } from "../../player/types.js" */

/**
 * @typedef {object} Compared
 * @property {import("../../compare/stage.js").Setup} setup
 * @property {{length: number, rate: number | null, zero: number, held: Span}} clock
 * @property {{letter: string, steps: number[], places: number[]}[]} members Each one's step at the held ticks, and the
 * tick of each of its held steps.
 */

/**
 * @param {Manifest[]} manifests
 * @param {Compared} compared
 * @param {() => URLSearchParams} parameters
 * @param {(context: Timed) => () => string} keepLink
 */
export function showComparison(manifests, { setup, clock, members: tables }, parameters, keepLink) {
  const closed = new AbortController().signal;
  const [root, notices] = [document.body.appendChild(el("div", "eb eb-comparison")), new Notices(closed)];
  root.classList.toggle("eb-dark", isDark(root));
  const members = manifests.map((manifest, rank) => {
    const place = { rank, count: manifests.length, letter: tables[rank].letter };
    return new Member({ manifest, events: {}, grasps: [], pose: null }, place, notices, closed);
  });
  const placings = tables.map(({ steps, places }, rank) => {
    const [first, last] = members[rank].store.state.extent;
    return {
      stepAt: (/** @type {number} */ tick) => steps[tick - clock.held[0]] ?? steps[0],
      place: (/** @type {number} */ step) => places[step - first] ?? (step > last ? clock.length : -1),
    };
  });
  const views = cameraViews(manifests.map(({ cameras }) => cameras));
  const parts = { members, notices, setup: new Store(setup), views };
  const stage = new Stage(parts, { ...clock, placings, anchors: null, caveat: "" }, parameters(), isDark(root));
  const { context } = stage;
  for (const { store } of members)
    store.watch(["loaded"], () => context.store.set({ loaded: context.store.state.loaded + 1 }));
  const cards = members.map((member) => {
    const about = [member.manifest.name, member.manifest.tasks[0]?.text].filter(Boolean).join(" · ");
    const name = el("b", {}, `E${member.name.slice(1)}`);
    return el("div", "eb-member", swatch(member), name, el("span", "eb-muted", about));
  });
  const title = [el("h1", {}, "Compare"), el("p", "eb-task-line eb-muted", `Aligned ${METHODS[setup.align]}`)];
  const header = el("header", "eb-header", ...title, copyButton("Copy link", keepLink(context), notices));
  root.append(header, el("div", "eb-members", ...cards), notices.element, stage.element);
  stage.show();
  for (const { text } of stage.problems) notices.post({ text });
  listenForPlaybackKeys(() => playbackActions(context), closed);
  addEventListener("popstate", () => context.playhead.seek(readView(parameters(), context.manifest).view.step));
}
