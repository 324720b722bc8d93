/** Plays one episode as the trainer will get it. The server writes it as the export would, and the player opens that. */

import { dialog, el, fill, setText } from "../../shared/dom.js";
import { messageOf, post } from "../../shared/request.js";
import { pager } from "../controls.js";
import { textInput } from "./inputs.js";

/** @import { Context } from "../types.js" */

/**
 * @param {Context} context
 * @param {string} name That of the plan. The dialog is to be closed once that is out of date.
 * @param {{at: number}} place It holds the episode's place in the export, for the next preview to start from.
 */
export function previewDialog({ given, feed, link }, name, place) {
  const [stage, caption] = [el("div", "eb-preview-stage"), el("span", { role: "status" })];
  const number = textInput({ class: "eb-number", "aria-label": "Episode to preview" }, (episode) => show({ episode }));
  const paging = pager("episode", (by) => show({ at: (place.at += by) }));
  const element = dialog("Preview", el("div", "eb-tools", "Episode", number.element, caption), stage);
  element.classList.add("eb-widest", "eb-steady", "eb-preview-dialog");
  element.querySelector("header h2")?.after(paging.element);
  let requests = 0;

  /** @param {{at?: number, episode?: string}} wanted */
  async function show(wanted) {
    const request = ++requests;
    setText(caption, "");
    fill(stage, [el("p", "eb-muted", "Writing the episode…")]);
    try {
      const answer = await post(`${given.urls.dataset}/preview-export`, { name, at: place.at, ...wanted });
      if (request !== requests) return;
      place.at = answer.at;
      number.show(String(answer.episode));
      setText(caption, answer.caption);
      paging.show(`${answer.at + 1} of ${answer.count}`, answer.at + 1, answer.count);
      const frame = el("iframe", { src: link.fromRoot(answer.link), title: "The episode as it is exported" });
      frame.addEventListener("load", () => frame.contentDocument?.body.classList.add("eb-previewed"));
      fill(stage, [frame]);
    } catch (error) {
      const failure = el("p", { class: "eb-caution", role: "alert" }, feed.withoutFolder(messageOf(error)));
      if (request === requests) fill(stage, [failure]);
    }
  }
  show({});
  return element;
}
