/** Keep, Drop, the note and Undo, for the episode on screen. */

import { button, el, fill, icon, iconButton } from "../shared/dom.js";
import { Reviewing } from "../shared/reviewing.js";

/** @import { Context } from "./types.js" */

/**
 * The player that is on screen now. A change may fail after its own has gone, and must still be reported.
 * @type {{context: Context, refresh: () => void}}
 */
let latest;

/**
 * @param {Context} context
 * @param {import("./types.js").Host} host
 * @param {() => void} refresh Asks the server for the review again.
 */
export function reviewBar(context, host, refresh) {
  const { manifest, store, clock, notices } = context;
  const reviewing = new Reviewing(manifest.urls.episode, manifest.address);
  latest = { context, refresh };
  const standing = () => store.state.status?.review;
  const current = () => (standing()?.standing === "valid" ? standing() : null);

  /** @param {() => Promise<unknown>} change */
  async function save(change) {
    if (!host.isOurs) return; // the next episode is on its way, and the key was meant for that one
    await change().catch((error) => {
      const text = `The review of episode ${manifest.id} was not changed. ${error.message}`;
      latest.context.notices.post({ text, severity: "error" });
    });
    latest.refresh();
  }
  /** @param {string | null} verdict */
  const decide = (verdict) =>
    save(() => reviewing.change("review", { verdict }, `${verdict ?? "clear"} episode ${manifest.id}`));
  const undo = () =>
    save(async () => {
      const label = await reviewing.undo();
      latest.context.notices.post({ text: label ? `Undone: ${label}.` : "Nothing to undo.", severity: "info" }, "undo");
    });

  const row = el("div", "eb-review-note");
  let isWriting = false;
  function writeNote() {
    if (store.state.status?.cannotReview) return notices.post({ text: store.state.status.cannotReview });
    clock.pause();
    const step = manifest.length ? store.state.step : null;
    const field = el("input", { type: "text", "aria-label": "Note", maxlength: 10000, placeholder: "Enter saves" });
    field.value = current()?.note ?? "";
    /** @param {boolean} isKept */
    const finish = (isKept) => {
      if (!isWriting) return;
      isWriting = false;
      const change = () => reviewing.change("review", { note: field.value, step }, `note on episode ${manifest.id}`);
      if (isKept && field.value !== (current()?.note ?? "")) save(change);
      showNote();
    };
    field.addEventListener("keydown", ({ key, isComposing }) => {
      if (!isComposing && (key === "Enter" || key === "Escape")) finish(key === "Enter");
    });
    field.addEventListener("blur", () => finish(true));
    isWriting = true;
    fill(row, [icon("note"), el("span", "eb-muted", step === null ? "Note" : `Note at step ${step}`), field]);
    field.focus();
  }
  function showNote() {
    const [review, step] = [current(), current()?.step ?? null];
    if (isWriting) return;
    const goThere = step !== null && button("eb-chip", () => clock.stepBy(step - store.state.target), `step ${step}`);
    fill(row, review?.note ? [icon("note"), goThere, el("span", {}, review.note)] : []);
  }

  /** @type {(verdict: string, caption: string, key: string) => HTMLButtonElement} */
  const verdictButton = (verdict, caption, key) => {
    const attributes = {
      class: `eb-button eb-${verdict}`,
      value: verdict,
      "data-hint": `${caption} this episode (${key})`,
    };
    return button(attributes, () => decide(current()?.verdict === verdict ? null : verdict), caption);
  };
  const verdicts = [verdictButton("keep", "Keep", "K"), verdictButton("drop", "Drop", "D")];
  const [note, back] = [iconButton("note", "Write a note", writeNote, "N"), iconButton("undo", "Undo", undo, "U")];
  let hasWarned = false;
  store.watch(["status"], ({ status }) => {
    for (const each of verdicts) {
      each.ariaPressed = String(current()?.verdict === each.value);
      each.title = status?.cannotReview ?? each.dataset.hint ?? "";
    }
    for (const each of [...verdicts, note, back]) each.disabled = Boolean(status?.cannotReview);
    showNote();
    const stale = standing();
    if (current() || !stale) return notices.withdraw("stale review");
    const said = [stale.verdict, stale.note && `“${stale.note}”`].filter(Boolean).join(", ");
    const text = `The dataset has changed since episode ${manifest.id} was reviewed (${said}), and this may be another recording. That review is not applied.`;
    if (!hasWarned) notices.post({ text }, "stale review");
    hasWarned = true;
  });
  return {
    buttons: el("div", "eb-review", ...verdicts, note, back),
    note: row,
    keys: { k: () => decide("keep"), d: () => decide("drop"), n: writeNote, u: undo },
  };
}
