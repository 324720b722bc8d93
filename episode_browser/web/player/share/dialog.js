/** Shows what a clip, a picture or an HTML file of a link would hold, and has the server make it. */

import { button, choice, dialog, el, fill, saveFile, setText } from "../../shared/dom.js";
import { messageOf, post, sleep } from "../../shared/request.js";

/**
 * @typedef {{name: string, summary: string, notes: string[], preview: string | null}} Plan See server/routes/shares.py.
 * @typedef {{id: string, done: number, total: number, isReady: boolean, failure: string | null, notes: string[]}} Job
 */

const POLL_MS = 300;
const KINDS = { mp4: "MP4", gif: "GIF", png: "PNG", html: "HTML" };
const SCALES = { 1: "Full size", 0.5: "Half size", 0.25: "Quarter size" };

/**
 * @param {string} api
 * @param {string} link
 * @param {string} firstKind
 */
export function shareDialog(api, link, firstKind) {
  let [kind, plans, name] = [firstKind, 0, ""];
  /** @type {Promise<unknown>} Plans are asked for one at a time, since the server limits them. */
  let planning = Promise.resolve();
  /** @type {AbortController | undefined} */
  let making;
  const kinds = choice("Format", KINDS, (chosen) => {
    kind = chosen;
    plan();
  });
  const sizes = Object.entries(SCALES).sort(([one], [other]) => Number(other) - Number(one));
  const options = sizes.map(([value, title]) => new Option(title, value));
  const scale = el("select", { "aria-label": "Size of the pictures" }, ...options);
  const bare = el("input", { type: "checkbox" });
  const storyboard = el("input", { type: "checkbox", checked: new URL(link).searchParams.has("range") });
  const bareLabel = el("label", {}, bare, "Only the cameras");
  const storyboardLabel = el("label", {}, storyboard, "Storyboard");
  const settings = el("fieldset", "eb-tools", kinds.element, scale, bareLabel, storyboardLabel);
  settings.style.cssText = "border: 0; margin: 0; padding: 0";
  const [preview, about] = [el("div", "eb-preview"), el("div", { class: "eb-share-about", role: "status" })];
  const meter = el("progress", { hidden: true, "aria-label": "Frames that are done" });
  const cancel = button({ class: "eb-button", hidden: true }, () => making?.abort(), "Cancel");
  const save = el("button", "eb-button eb-primary");
  const asked = () => ({
    link,
    kind,
    scale: Number(scale.value),
    bare: bare.checked && kind !== "html",
    storyboard: storyboard.checked,
  });

  /** @type {(first: string, notes?: string[], className?: string) => void} */
  const showMessage = (first, notes = [], className = "") =>
    fill(about, [el("p", className, first), ...notes.map((note) => el("p", "eb-muted", note))]);
  const showError = (/** @type {unknown} */ error) => showMessage(messageOf(error), [], "eb-caution");

  function plan() {
    const own = ++plans;
    kinds.show(kind);
    bareLabel.hidden = kind === "html";
    storyboardLabel.hidden = kind !== "png";
    save.disabled = true;
    preview.ariaBusy = "true";
    setText(save, `Save ${Reflect.get(KINDS, kind)}`);
    showMessage("Looking at the episode…", [], "eb-muted");
    planning = planning.then(async () => {
      if (own !== plans) return;
      /** @type {Plan | void} */
      const planned = await post(`${api}/shares/plan`, asked()).catch((error) =>
        own === plans ? showError(error) : undefined,
      );
      if (own !== plans) return;
      fill(preview, [planned?.preview && el("img", { src: planned.preview, alt: "Preview" })]);
      [save.disabled, preview.ariaBusy, name] = [!planned, "false", planned?.name ?? ""];
      if (planned) showMessage(planned.summary, planned.notes);
    });
  }

  /** @param {AbortSignal} cancelled */
  async function make(cancelled) {
    /** @type {Job} */
    let job = await post(`${api}/shares`, asked());
    while (!job.isReady && !job.failure && !cancelled.aborted) {
      Object.assign(meter, { max: job.total || 1, value: job.done });
      await sleep(POLL_MS);
      job = await post(`${api}/shares/${job.id}/state`, {});
    }
    try {
      if (cancelled.aborted) return showMessage("Cancelled. Nothing was saved.");
      if (job.failure) throw new Error(job.failure);
      const response = await fetch(`${api}/shares/${job.id}/file`);
      if (!response.ok) throw new Error(await response.text());
      const file = await response.blob();
      saveFile(file, name);
      showMessage(`Made ${name}, ${(file.size / 1e6).toFixed(file.size < 1e5 ? 2 : 1)} MB.`, job.notes);
    } finally {
      await post(`${api}/shares/${job.id}/end`, {}).catch(() => {}); // else the server soon forgets it by itself
    }
  }

  /** @param {boolean} isBusy */
  const showBusy = (isBusy) =>
    ([settings.disabled, save.disabled, meter.hidden, cancel.hidden] = [isBusy, isBusy, !isBusy, !isBusy]);
  const form = el("form", {}, settings, preview, about, el("footer", {}, meter, cancel, save));
  form.addEventListener("change", plan);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (making) return;
    showBusy(true);
    meter.removeAttribute("value");
    making = new AbortController();
    await make(making.signal).catch(showError);
    making = undefined;
    showBusy(false);
  });
  const element = dialog("Share this view", form);
  element.classList.add("eb-share-dialog");
  element.addEventListener("close", () => making?.abort());
  plan();
  return element;
}
