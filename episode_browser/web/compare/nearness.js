/** Says how near a rollout's moment is to the training set, above the demonstration that was found for it. */

import { trainingDialog } from "../player/training-set.js";
import { sameParameters } from "../shared/address.js";
import { button, el, fill, icon, showOnce } from "../shared/dom.js";
import { messageOf, post } from "../shared/request.js";

/** @import { Found } from "../player/training-set.js" */

/**
 * The words are never taken from the link, but worked out by the server that shows it.
 * @param {import("./comparison.js").Comparison} comparison
 * @param {string} steps The rollout's first and last.
 */
export function nearness(comparison, steps) {
  const [rollout, demonstration] = comparison.members.map(({ manifest }) => manifest);
  const { address } = demonstration;
  const element = el("section", { class: "eb-nearness", "aria-label": "Nearness to the training set" });
  element.append(el("p", "eb-muted", "Comparing with the training set…"));
  const context = { manifest: rollout, notices: comparison.notices };
  /** @type {Parameters<typeof trainingDialog>[2]} */
  function show(episodes, view) {
    comparison.goToMatch(episodes, view);
    if (episodes[1].id === demonstration.id && sameParameters(episodes[1].address, address)) ask();
  }
  /** @type {(caption: string, options: Parameters<typeof trainingDialog>[3]) => HTMLElement} */
  const searching = (caption, options) =>
    button("eb-link", () => showOnce(trainingDialog(context, steps, show, options), element), caption);
  const links = el(
    "span",
    {},
    searching("Search again", { address }),
    searching("Another training set…", { asks: true }),
  );

  /** @param {Found} found */
  function describe({ episode, at, verdict, headline, aspects, remarks }) {
    const isShown = episode === demonstration.id && String(at) === String(comparison.moments);
    const other = `The nearest is now step ${at[1]} of episode ${episode}, not the one below.`;
    const caution = (/** @type {string | null} */ own) => (own === "near" ? "" : "eb-caution");
    const items = aspects.map((each) => el("li", caution(each.verdict), `${each.name}: ${each.text}`));
    fill(element, [
      el("p", caution(verdict), icon(verdict === "near" ? "check" : "warning"), el("b", {}, headline)),
      el("ul", {}, ...items),
      el("p", "eb-muted", !isShown && el("span", "eb-caution", `${other} `), remarks.join(" "), links),
    ]);
  }
  function ask() {
    post(`${rollout.urls.episode}/nearest`, { address, steps }).then(describe, (error) =>
      fill(element, [el("p", "eb-muted", `How near this is cannot be told. ${messageOf(error)}`, links)]),
    );
  }
  ask();
  return element;
}
