/** One suggestion: its reason, the steps that would go, and the pictures by which to judge it. */

import { cautionLines, changeFrames, effectLines, effectText, longestRemoved } from "../../shared/change-row.js";
import { el, setText } from "../../shared/dom.js";
import { momentInLink, reasonFigures } from "../../shared/reason.js";
import { thumbnailUrl } from "../../shared/thumbnail.js";
import { shownCamera } from "../controls.js";

/** @import { Context } from "../types.js" */
/** @import { Row } from "./types.js" */

/** @type {Record<string, string>} */
const MARKS = { accepted: "✓ Accepted", stale: "Out of date: reviewed since" };

/**
 * @param {Context} context
 * @param {Row} row
 * @param {string | false} edition The name of the scan, or false to show no pictures.
 * @param {(isTicked: boolean) => void} onTick
 */
export function suggestionRow(context, row, edition, onTick) {
  const { link } = context;
  const { id, step, usual, kept, removed, task } = row;
  const stretch = kept.length && removed.length ? longestRemoved(row) : undefined;
  /** @type {import("../../shared/evidence.js").LinkTo} */
  function linkTo(episode, at, ...children) {
    const moment = momentInLink({ step: at, span: stretch && episode === id ? [stretch.first, stretch.last] : null });
    // The keyboard passes over the pictures, since the link in the row's heading leads to the same episode.
    const isPicture = children.some((child) => child instanceof Element);
    const attributes = isPicture ? { tabindex: -1, "aria-label": `Episode ${episode} at step ${at}` } : {};
    return link.anchor(link.toEpisode(episode, moment), attributes, ...children);
  }
  const [box, mark] = [el("input", { type: "checkbox" }), el("span", "eb-standing")];
  box.addEventListener("change", () => onTick(box.checked));
  const heading = el(
    "div",
    "eb-tools",
    el("label", {}, box, el("b", {}, `Episode ${id}`)),
    linkTo(id, step, "Open in the player"),
    usual && link.anchor(link.toComparison([id, usual[0]]), {}, `Compare with ${usual[0]}`),
    mark,
  );
  const about = el(
    "div",
    {},
    heading,
    el("p", "eb-because", row.message),
    ...cautionLines(row),
    ...(kept.length ? effectLines(row) : [el("p", {}, effectText(row))]),
    task && el("p", { class: "eb-muted eb-own-task", title: task }, task),
  );
  const element = el("li", "eb-fix-row", about, edition && pictures(context, row, edition, linkTo));
  /** @type {(standing: string, isTicked: boolean, mayChange: boolean) => void} */
  function show(standing, isTicked, mayChange) {
    element.dataset.standing = standing;
    Object.assign(box, {
      checked: isTicked || standing === "accepted",
      disabled: standing !== "open",
      hidden: !mayChange,
    });
    setText(mark, MARKS[standing] ?? "");
  }
  return { element, show };
}

/** @type {(context: Context, row: Row, edition: string, linkTo: import("../../shared/evidence.js").LinkTo) => HTMLElement | false} */
function pictures({ given, store }, row, edition, linkTo) {
  const [{ dataset }, camera] = [given.urls, row.camera || shownCamera(store.state)];
  if (row.usual) return reasonFigures({ dataset, edition }, row.id, { ...row, camera }, linkTo, "To compare: episode");
  return changeFrames(row, (step) => thumbnailUrl(dataset, row.id, { edition, step, camera }), linkTo);
}
