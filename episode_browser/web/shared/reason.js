/** Why an episode needs a look: its frame, with the place marked, beside that of a usual episode. */

import { el, setText } from "./dom.js";
import { Thumbnail, thumbnailUrl } from "./thumbnail.js";

/** @import { LinkTo } from "./evidence.js" */
/** @import { Box, Reason } from "./types.js" */

const PICTURE_HEIGHT = 360;

/**
 * Returns the parameters of a link that opens the player there.
 * @param {Pick<Reason, "step" | "span">} moment
 */
export const momentInLink = ({ step, span }) => ({
  step: step ?? span?.[0] ?? null,
  range: span && span[1] > span[0] ? span.join("-") : null,
});

/**
 * A reason that is about no step gets the last frame.
 * @param {{dataset: string, edition: string}} source The address of the dataset's routes, and the name of its scan.
 * @param {number} id
 * @param {Pick<Reason, "step" | "camera" | "box" | "usual">} reason
 * @param {LinkTo} linkTo
 * @param {string} [otherRole] It stands before the number of the episode that is shown beside it.
 */
export function reasonFigures(
  { dataset, edition },
  id,
  { step, camera, box, usual },
  linkTo,
  otherRole = "Usual: episode",
) {
  /** @type {(role: string, episode: number, at: number | null, marked: Box | null) => HTMLElement} */
  function figure(role, episode, at, marked) {
    const place = el("span", "eb-muted");
    const still = new Thumbnail((shown, image) => {
      if (shown === null) return;
      setText(place, ` · step ${shown}${camera ? ` · ${camera}` : ""}`);
      still.element.style.setProperty("--aspect", String(image.naturalWidth / image.naturalHeight));
    });
    const url = thumbnailUrl(dataset, episode, { edition, camera, step: at, height: PICTURE_HEIGHT });
    still.show(url, { isUrgent: true, box: marked });
    return el("figure", {}, linkTo(episode, at, still.element, el("p", {}, `${role} ${episode}`, place)));
  }
  const own = figure("Episode", id, step, step === null ? null : box);
  return el("div", "eb-reason", own, usual && figure(otherRole, usual[0], usual[1], null));
}
