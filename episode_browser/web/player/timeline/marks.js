/** The lane of findings, reasons, notes and the dataset's own marks, including those that the server finds in the pixels. */

import { button, el, fill, icon, setText } from "../../shared/dom.js";
import { fetchJson } from "../../shared/request.js";
import { changeDetector } from "../../shared/store.js";
import { AXIS_KEYS, fractionOf, placeOnAxis } from "./axis.js";

/** @import { Context, Mark } from "../types.js" */
/** @typedef {{step: number, last?: number | null, label: string, caption?: string, tone: string}} Marked */

const MAX_MARKS = 300;
const TONES = { error: "eb-fault", warning: "eb-doubt", note: "" };
const ROOM_FOR_A_CAPTION = 0.14; // of the axis

/** @param {Context} context */
export function marksLane(context) {
  const { manifest, store, notices, closed } = context;
  const element = el("div", "eb-lane eb-marks");
  /** @type {Marked[]} */
  const stored = [];
  const hasChanged = changeDetector();
  let count = 0;
  /** @param {Mark} mark */
  function add({ step, label, fault }) {
    count++;
    if (count <= MAX_MARKS) stored.push({ step, label, tone: fault ? "eb-fault" : "" });
  }
  function show() {
    const { status, look, range, axis, loaded } = store.state;
    const marks = [...stored, ...look.reasons.flatMap(reasonMark), ...reported(status)];
    if (!hasChanged(marks, range, axis, loaded)) return;
    const drawn = marks.map((mark) => draw(context, mark, marks));
    fill(element, drawn);
  }
  manifest.marks.forEach(add);
  store.watch([...AXIS_KEYS, "status", "look"], show);

  const progress = el("span", { class: "eb-muted eb-scan", hidden: !manifest.scanFor });
  async function scan() {
    let [start, unread] = [0, 0];
    while (start < manifest.length) {
      setText(progress, `Looking for ${manifest.scanFor}: ${Math.floor((100 * start) / manifest.length)}%`);
      const url = `${manifest.urls.episode}/marks?start=${start}`;
      /** @type {{marks: Mark[], next: number} | undefined} */
      const found = await fetchJson(url, closed, notices);
      if (!found) return;
      found.marks.forEach(add);
      show();
      unread += found.marks.filter((mark) => mark.fault).length;
      start = found.next;
    }
    const caveat = (unread ? ", not all read" : "") + (count > MAX_MARKS ? `, first ${MAX_MARKS} marked` : "");
    setText(progress, `${manifest.scanFor}: ${count - manifest.marks.length - unread || "none"}${caveat}`);
  }
  if (manifest.scanFor) scan();
  return { element, progress };
}

/** @type {(reason: import("../../shared/types.js").Reason) => Marked[]} */
const reasonMark = ({ step, text }) => (step === null ? [] : [{ step, label: text, caption: text, tone: "" }]);

/**
 * The worst findings come last, and so lie on top.
 * @param {import("../types.js").EpisodeStatus | null} status
 * @returns {Marked[]}
 */
function reported(status) {
  // What holds for a whole episode is marked at its start, unless it holds for the others too.
  const findings = (status?.findings ?? [])
    .filter(({ step, isCommon, handled }) => !handled && (step !== null || !isCommon))
    .toReversed();
  const notes = (status?.review.notes ?? []).flatMap(({ step, text }) =>
    step === null ? [] : [{ step, label: `Note: ${text}`, caption: text, tone: "eb-noted" }],
  );
  return [
    ...findings.map(({ step, lastStep, severity, title, message }) => {
      return { step: step ?? 0, last: lastStep, label: `${title}. ${message}`, caption: title, tone: TONES[severity] };
    }),
    ...notes,
  ];
}

/** @type {(context: Context, mark: Marked, all: Marked[]) => HTMLElement} */
function draw(context, mark, all) {
  const { step, last, label, caption, tone } = mark;
  const title = `Step ${step}: ${label}`;
  const goThere = () => context.clock.goTo(step);
  const here = fractionOf(context, step);
  /** @param {Marked} other */
  const isInTheWay = (other) =>
    other !== mark && other.step >= step && fractionOf(context, other.step) - here < ROOM_FOR_A_CAPTION;
  const hasRoom = Boolean(last) || (here < 1 - ROOM_FOR_A_CAPTION && !all.some(isInTheWay));
  const attributes = { class: `eb-mark ${tone} ${last ? "eb-span" : ""}`, title, "aria-label": title };
  const text = caption && hasRoom && el("span", {}, caption);
  const element = button(attributes, goThere, tone === "eb-noted" && icon("note"), text);
  return placeOnAxis(context, element, step, last ?? undefined);
}
