/** Shows how much of the dataset has been scanned, with the buttons that stop and extend the scan. */

import { el, onceButton, setText } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { failureNotice, post } from "../shared/request.js";

/** @import { Context, Progress } from "./types.js" */

/** @param {Context} context */
export function scanBar({ given, store, notices, feed }) {
  const tab = String(Math.random());
  let isOurs = false; // whether this page started the scan
  /** @type {(caption: string, title: string, action: () => string) => HTMLButtonElement} */
  const control = (caption, title, action) => {
    const send = async () => {
      const wanted = action();
      const failure = await post(`${given.urls.dataset}/scan`, { do: wanted, tab }).then(() => null, failureNotice);
      if (failure) notices.post(failure, "scan-request");
      else isOurs = wanted !== "stop";
      feed.refresh();
    };
    // A click replaces the button with another, which the second click of a double click would press.
    return onceButton({ class: "eb-button", title }, send, caption);
  };
  const stop = control("Stop", "What has been scanned is kept", () => "stop");
  const rows = control("Resume", "Read the rows of the remaining episodes", () => "rows");
  const frames = control("Scan frames", "Decode every frame, to find camera faults", () => "frames");
  const again = control(
    "Scan again",
    "Discard the results and start over, for example after repairing a file",
    () => "again",
  );
  const [meter, status] = [el("progress", { "aria-label": "Scan" }), el("span", { role: "status" }, "Starting…")];
  const [partial, cost] = [partialMark(), el("span", "eb-muted")];
  for (const each of [stop, rows, frames, again, partial]) each.hidden = true;
  store.watch(["progress"], ({ progress }) => {
    if (!progress) return;
    const { isRunning, isSample, withFrames, scanned, framesScanned, count, hasCameras, failure } = progress;
    Object.assign(meter, { max: count, value: withFrames && isRunning ? framesScanned : scanned });
    setText(status, describe(progress));
    setText(cost, scanned < count ? remaining(progress) : "");
    setText(rows, isSample ? "Scan all" : "Resume");
    partial.hidden = scanned === count;
    meter.hidden = !isRunning;
    stop.hidden = !isRunning || !(progress.maySteer || isOurs);
    rows.hidden = isRunning || scanned === count;
    frames.hidden = isRunning || !hasCameras || framesScanned === count;
    again.hidden = isRunning || scanned < count || !progress.maySteer;
    if (progress.delay) notices.post({ text: `The scan is waiting. ${progress.delay}`, severity: "info" }, "scan");
    else if (failure)
      notices.post({ text: `The scan stopped. ${feed.withoutFolder(failure)}`, severity: "error" }, "scan");
    else notices.withdraw("scan");
  });
  return el("div", "eb-scan-bar", meter, status, partial, cost, el("div", "eb-tools", stop, rows, frames, again));
}

/** @param {string} [text] */
export const partialMark = (text = "partial") =>
  el("span", { class: "eb-badge", title: "Not everything has been scanned, so this may change." }, text);

/** @param {Progress} progress */
function describe({ isRunning, isSample, withFrames, scanned, framesScanned, count }) {
  /** @param {number} done */
  const of = (done) => `${done.toLocaleString("en")} of ${counted(count, "episode")}`;
  if (isRunning) return withFrames ? `Scanning frames: ${of(framesScanned)}` : `Scanning: ${of(scanned)}`;
  const frames =
    framesScanned === count ? ", with their frames" : framesScanned ? `, ${framesScanned} with frames` : "";
  return `Scanned ${of(scanned)}${isSample && scanned < count ? ", spread evenly" : ""}${frames}`;
}

/** @param {Progress} progress */
function remaining({ isRemote, toTransfer }) {
  if (!isRemote) return "";
  return toTransfer
    ? `The rest would transfer about ${toTransfer}, and more with frames.`
    : "The size of the rest is not known yet.";
}
