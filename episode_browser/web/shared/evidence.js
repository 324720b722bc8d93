/** The plot and the frames that a finding rests on, beside those of a usual episode. */

import { request } from "./transport.js";
import { el, fill } from "./dom.js";

/** @import { Finding } from "./types.js" */
/** @typedef {{source: string | null, caption: string, step: number | null, isMarked: boolean}} Picture */
/** @typedef {{episode: number, role: string, task: string | null, plot: string | null, frames: Picture[], isHalf: boolean}} Exhibit */
/** @typedef {(episode: number, step: number | null, ...children: import("./dom.js").Child[]) => HTMLElement} LinkTo */

/**
 * @param {string} dataset The address of its routes.
 * @param {import("./review-types.js").Shown} shown
 * @param {Finding} finding
 * @param {LinkTo} linkTo
 * @param {(group: string, caption: string) => HTMLElement} linkToGroups It leads to the episodes, grouped by that column.
 */
export function evidence(dataset, { revision }, { check, episode, field, step }, linkTo, linkToGroups) {
  const given = Object.entries({ revision, check, episode, field, step }).filter(([, value]) => value !== null);
  const query = new URLSearchParams(given.map((pair) => pair.map(String)));
  const element = el("div", "eb-evidence", el("p", "eb-muted", "Reading the episodes…"));
  element.ariaBusy = "true";
  async function load() {
    const response = await request(`${dataset}/evidence?${query}`, {});
    if (!response.ok) return [el("p", { class: "eb-caution", role: "alert" }, (await response.text()).slice(0, 500))];
    /** @type {{exhibits: Exhibit[], group: string | null}} */
    const { exhibits, group } = await response.json();
    if (!exhibits.some(({ plot, frames }) => plot || frames.length))
      return [el("p", "eb-muted", "This finding is about files or metadata, so it has no plot or frames to show.")];
    const alone =
      exhibits.length === 1 &&
      el("p", "eb-muted", "There is nothing to compare it with: no scanned episode is free of this finding.");
    return [
      ...exhibits.map((each) => exhibit(each, linkTo)),
      alone,
      group && el("p", {}, linkToGroups(group, `See the episodes by ${group}`)),
    ];
  }
  load()
    .catch(() => [el("p", { class: "eb-caution", role: "alert" }, "The server could not be reached.")])
    .then((parts) => {
      fill(element, parts);
      element.ariaBusy = "false";
    });
  return element;
}

/** @type {(exhibit: Exhibit, linkTo: LinkTo) => HTMLElement} */
function exhibit({ episode, role, task, plot, frames, isHalf }, linkTo) {
  const figures = frames.map(({ source, caption, step, isMarked }) => {
    const alt = `Episode ${episode}, ${caption}`;
    const picture = source ? el("img", { src: source, alt }) : el("span", "eb-no-frame", "No frame");
    const label = el("figcaption", "eb-muted", caption);
    return el("figure", isMarked ? "eb-marked" : "", linkTo(episode, step, picture), label);
  });
  const heading = [el("b", {}, role), linkTo(episode, null, `Episode ${episode}`), el("span", "eb-muted", task)];
  const drawing = plot && el("img", { class: "eb-sketch", src: plot, alt: `Plot of episode ${episode}` });
  return el("section", isHalf ? "eb-half" : "", el("h3", {}, ...heading), el("div", "eb-exhibit", drawing, ...figures));
}
