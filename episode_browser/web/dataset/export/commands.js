/** A command to copy. It can be shown without the folders above its dataset, and is copied whole. */

import { copyButton } from "../../shared/copy-link.js";
import { el } from "../../shared/dom.js";

const MAX_SHOWN = 600;

/** @type {(context: import("../types.js").Context, command: {title: string, text: string, caution: string}, folder?: string | null) => HTMLElement} */
export function commandSection({ notices }, { title, text, caution }, folder) {
  if (!text) return el("section", {}, el("h3", {}, title), el("p", "eb-muted", caution));
  const short = folder ? text.replaceAll(folder, `…/${folder.split(/[/\\]/).at(-1)}`) : text;
  const shown = short.length > MAX_SHOWN ? `${short.slice(0, MAX_SHOWN)}…` : short;
  const copy = copyButton(shown === text ? "Copy" : "Copy in full", () => text, notices);
  return el("section", {}, el("h3", {}, title, copy), el("pre", {}, shown), caution && el("p", "eb-muted", caution));
}
