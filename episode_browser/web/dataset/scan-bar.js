/** Shows how much of the dataset has been scanned, with the buttons that stop and extend the scan. */

import { el, onceButton, setText } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { failureNotice, post } from "../shared/request.js";
import { TAB } from "../shared/session.js";
import { openDialog } from "./changes.js";
import { confirming } from "./confirm.js";

/** @import { Context, Progress } from "./types.js" */

const STAGES = { rows: "Scanning", samples: "Looking at pictures", frames: "Scanning frames" };

/** @type {WeakSet<Context>} The pages that have started their scan, and so may stop it. */
const starters = new WeakSet();

/**
 * Resolves to whether the server has done it.
 * @type {(context: Context, action: string) => Promise<boolean>}
 */
async function steerScan(context, action) {
  const { given, notices, feed } = context;
  const failure = await post(`${given.urls.dataset}/scan`, { do: action, tab: TAB }).then(() => null, failureNotice);
  if (failure) notices.post(failure, "scan-request");
  else if (action === "stop") starters.delete(context);
  else starters.add(context);
  feed.refresh();
  return !failure;
}

/**
 * Samples the pictures, and asks first if that is costly.
 * @type {(context: Context, onStarted?: () => void) => void}
 */
export function lookAtPictures(context, onStarted) {
  const { progress } = context.store.state;
  const start = () => void steerScan(context, "samples").then((isStarted) => isStarted && onStarted?.());
  if (!progress?.isCostly) return start();
  openDialog(context, confirming("Look at the pictures?", costOfLooking(progress), "Look at them", start));
}

/** @param {Context} context */
export function scanBar(context) {
  const { store, notices, feed } = context;
  /** @param {string} action */
  const send = (action) => steerScan(context, action);
  /**
   * A click replaces the button with another, which the second click of a double click would press.
   * @type {(caption: string, title: string, act: () => void) => HTMLButtonElement}
   */
  const control = (caption, title, act) => onceButton({ class: "eb-button", title }, act, caption);
  const look = () => lookAtPictures(context);
  const stop = control("Stop", "What has been scanned is kept", () => send("stop"));
  const rows = control("Resume", "Scan the remaining episodes", () => send("rows"));
  const samples = control("Look at the pictures", "Find the episodes that look odd, and those that look alike", look);
  const frames = control("Scan frames", "Decode every frame, to find camera faults", () => send("frames"));
  const again = control("Scan again", "Discard the results and start over, for example after repairing a file", () =>
    send("again"),
  );
  const [meter, status] = [el("progress", { "aria-label": "Scan" }), el("span", { role: "status" }, "Starting…")];
  const [partial, cost] = [partialMark(), el("span", "eb-muted")];
  for (const each of [stop, rows, samples, frames, again, partial]) each.hidden = true;
  const buttons = el("div", "eb-tools", stop, rows, samples, frames, again);
  const element = el("div", "eb-scan-bar", meter, status, partial, cost, buttons);
  store.watch(["progress"], ({ progress }) => {
    if (!progress) return;
    const { isRunning, isSample, isCostly, scanned, sampled, framesScanned, count, hasCameras, failure } = progress;
    element.classList.toggle("eb-long", isCostly);
    Object.assign(meter, { max: count, value: doneInStage(progress) });
    setText(status, describe(progress));
    setText(cost, scanned < count ? remaining(progress) : "");
    setText(rows, isSample ? "Scan all" : "Resume");
    partial.hidden = scanned === count;
    meter.hidden = !isRunning;
    stop.hidden = !isRunning || !(progress.maySteer || starters.has(context));
    rows.hidden = isRunning || scanned === count;
    samples.hidden = isRunning || !hasCameras || sampled === count || (!isCostly && scanned < count);
    frames.hidden = isRunning || !hasCameras || framesScanned === count;
    again.hidden = isRunning || scanned < count || !progress.maySteer;
    if (progress.delay) notices.post({ text: `The scan is waiting. ${progress.delay}`, severity: "info" }, "scan");
    else if (failure)
      notices.post({ text: `The scan stopped. ${feed.withoutFolder(failure)}`, severity: "error" }, "scan");
    else notices.withdraw("scan");
  });
  return element;
}

/** @param {string} [text] */
export const partialMark = (text = "partial") =>
  el("span", { class: "eb-badge", title: "Not everything has been scanned, so this may change." }, text);

/** @param {Progress} progress */
const doneInStage = ({ stage, scanned, sampled, framesScanned }) =>
  ({ rows: scanned, samples: sampled, frames: framesScanned })[stage ?? "rows"];

/** @param {Progress} progress */
function describe(progress) {
  const { stage, isSample, scanned, framesScanned, count } = progress;
  /** @param {number} done */
  const of = (done) => `${done.toLocaleString("en")} of ${counted(count, "episode")}`;
  if (stage) return `${STAGES[stage]}: ${of(doneInStage(progress))}`;
  const frames =
    framesScanned === count ? ", with their frames" : framesScanned ? `, ${framesScanned} with frames` : "";
  return `Scanned ${of(scanned)}${isSample && scanned < count ? ", spread evenly" : ""}${frames}`;
}

/** @param {Progress} progress */
function costOfLooking({ isRemote, toSample, sampled, count }) {
  const work = `This reads ${counted(count - sampled, "episode")}, and decodes about one picture a second from each camera.`;
  const size = toSample
    ? `It downloads about ${toSample}.`
    : "The download's size is not known, and may be that of the whole dataset.";
  return `${work} ${isRemote ? size : "Nothing is downloaded."} You can stop at any time, and what has been seen is kept.`;
}

/** @param {Progress} progress */
function remaining({ isRemote, toTransfer }) {
  if (!isRemote) return "";
  return toTransfer
    ? `The rest would transfer about ${toTransfer}, and more with frames.`
    : "The size of the rest is not known yet.";
}
