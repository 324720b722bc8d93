/** The entry of a shared HTML file. What follows the # of its address says which moment to show. */

import { Player } from "../../player/player.js";
import { followView, writeView } from "../../player/view-link.js";
import { intercept } from "../../shared/transport.js";
import { showComparison } from "./comparison.js";
import { fileHandler } from "./responses.js";
import { standaloneHost } from "../standalone.js";

/**
 * @typedef {object} Contents
 * @property {import("./responses.js").EmbeddedEpisode[]} episodes
 * @property {string} view The parameters of the link that it was made from.
 * @property {import("./comparison.js").Compared | null} comparison
 */

export function start() {
  /** @type {Contents} */
  const { episodes, view, comparison } = JSON.parse(document.getElementById("contents")?.textContent ?? "");
  episodes.forEach((held, rank) => {
    held.manifest.urls.episode = `held:${rank}`;
    /** @type {(camera: number, step: number) => {picture?: string, failure?: string}} */
    function frameAt(camera, step) {
      const stored = document.getElementById(`frame-${rank}-${camera}-${step}`);
      return { picture: stored?.textContent ?? undefined, failure: stored?.dataset.failure };
    }
    intercept(held.manifest.urls.episode, fileHandler(held, frameAt));
  });
  function parameters() {
    const asked = new URLSearchParams(location.hash.slice(1));
    if ([...asked.keys()].some((name) => name !== "step")) return asked;
    const usual = new URLSearchParams(view);
    if (asked.has("step")) usual.set("step", asked.get("step") ?? "");
    return usual;
  }
  /** @param {import("../../player/types.js").Timed} context */
  function keepLink(context) {
    const link = () =>
      `${location.href.split("#")[0]}#${new URLSearchParams(writeView(context.store.state, context.manifest))}`;
    followView(context, () => history.replaceState(null, "", link()));
    return link;
  }
  document.getElementById("loading")?.remove();
  const manifests = episodes.map(({ manifest }) => manifest);
  if (comparison) return showComparison(manifests, comparison, parameters, keepLink);
  new Player(manifests[0], parameters(), document.body, (context) =>
    standaloneHost({ parameters, link: keepLink(context) }),
  );
}
