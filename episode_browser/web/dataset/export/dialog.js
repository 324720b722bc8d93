/** The export's options, plan, progress and result. The export continues if the dialog is closed. */

import { anySignal } from "../../shared/aborting.js";
import { button, choice, dialog, el, fill, onceButton, setText } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { fetchJson, post, sleep } from "../../shared/request.js";
import { SessionValue, randomId } from "../../shared/session.js";
import { changeDetector } from "../../shared/store.js";
import { openDialog, reportChange } from "../changes.js";
import { commandSection } from "../commands.js";
import { numberField } from "../controls.js";
import { planView } from "./plan.js";

/** @import { Context } from "../types.js" */
/** @import { ExportState, Options } from "./types.js" */

const POLL_MS = { busy: 300, idle: 1500 };
const TYPING_MS = 500;
const OUTDATED =
  "The reviews or the dataset have changed since this export was planned. It does not include those changes.";

/** This is not kept over a reload, since a duplicated tab would inherit it and replace this one's plans. */
const TAB = randomId();
/** It holds, by each dataset's route, the name of the export that this tab showed last. */
const lastShown = new SessionValue("exports", /** @type {Record<string, string | undefined>} */ ({}));

/** @param {Context} context */
export function exportButton(context, caption = "Export dataset…") {
  return onceButton("eb-button eb-primary", () => new ExportDialog(context), caption);
}

/** @type {(label: string, ...children: (Node | string)[]) => HTMLElement} */
const optionalRow = (label, ...children) => el("label", { hidden: true }, el("span", {}, label), ...children);

class ExportDialog {
  /** @type {Options} */
  #options = {
    format: "lerobot-v3.0",
    fps: null,
    task: null,
    leave_out: [],
    allow: [],
    cut_missing: false,
    by_segment: false,
  };
  /** @type {ExportState | undefined} */
  #state;
  #closing = new AbortController();
  #folder = el("input", { type: "text", "aria-label": "New folder", spellcheck: "false" });
  #rate = numberField("Steps a second", "", "decimal");
  #task = el("input", { type: "text", "aria-label": "Task for episodes that have none", maxlength: 2000 });
  #taskRow = optionalRow("Missing tasks", this.#task);
  #format = choice(
    "Format",
    { "lerobot-v3.0": "LeRobot v3.0", "lerobot-v2.1": "v2.1, for openpi and GR00T" },
    (format) => this.#change({ format }),
  );
  #bySegment = el("input", { type: "checkbox" });
  #segmentRow = optionalRow("Segments", this.#bySegment, "Make an episode of each, and leave out the rest");
  #settings = el("div", { class: "eb-export-settings", hidden: true });
  #body = el("div", "eb-stack eb-export-body");
  #meter = el("progress", { "aria-label": "Export" });
  #status = el("span", { role: "status" });
  #outdated = el("p", { class: "eb-caution", role: "status", hidden: true }, OUTDATED);
  #refusal = el("p", { class: "eb-caution", role: "alert", hidden: true });
  #start = onceButton(
    { class: "eb-button eb-primary", disabled: true },
    () => this.#send({ do: "write", folder: this.#folder.value }),
    "Export",
  );
  #cancel = button({ class: "eb-button", hidden: true }, () => this.#send({ do: "cancel" }), "Cancel the export");
  #again = button({ class: "eb-button", hidden: true }, () => this.#change({}), "New export");
  /** Counts requests, so that an older answer never replaces a newer. */
  #requests = 0;
  #isPlanPending = false;
  #typing = 0;
  /** @type {Promise<unknown>} Requests go one at a time, so that the server gets the latest last. */
  #sent = Promise.resolve();
  #hasChanged = changeDetector();
  #context;

  /** @param {Context} context */
  constructor(context) {
    this.#context = context;
    const rateRow = optionalRow("Steps a second", this.#rate, el("span", "eb-muted", "The dataset stores no rate."));
    rateRow.hidden = this.#hasRate;
    fill(this.#settings, [
      el("label", {}, el("span", {}, "New folder"), this.#folder),
      el("div", {}, el("span", {}, "Format"), this.#format.element),
      rateRow,
      this.#taskRow,
      this.#segmentRow,
    ]);
    this.#bySegment.addEventListener("change", () => this.#change({ by_segment: this.#bySegment.checked }));
    for (const field of [this.#rate, this.#task]) field.addEventListener("input", () => this.#onTyped());
    const footer = el("footer", {}, this.#meter, this.#status, this.#again, this.#cancel, this.#start);
    const modal = dialog(
      "Export a dataset to train on",
      el("div", "eb-form", this.#settings, this.#outdated, this.#body, this.#refusal, footer),
    );
    modal.classList.add("eb-wide");
    modal.addEventListener("close", () => this.#closing.abort());
    openDialog(context, modal);
    this.#follow();
  }

  get #hasRate() {
    return Boolean(this.#context.store.state.overview?.about.fps);
  }

  get #url() {
    return `${this.#context.given.urls.dataset}/export`;
  }

  async #follow() {
    const signal = anySignal(this.#closing.signal, this.#context.closed);
    while (!signal.aborted) {
      const [number, isFirst] = [this.#requests, !this.#state];
      const name = isFirst ? lastShown.value[this.#url] : (this.#state?.name ?? "");
      const url = name === undefined ? this.#url : `${this.#url}?name=${name}`;
      /** @type {ExportState | undefined} */
      const state = await fetchJson(url, signal, this.#context.notices);
      if (state && number === this.#requests && !this.#isPlanPending) {
        this.#show(state);
        if (isFirst && state.options) this.#resume(state.options);
        // A tab that was closed or reloaded meanwhile must still learn that the writing has failed.
        const isStale = isFirst
          ? !state.folderName || state.stage === "cancelled"
          : (state.stage === "planned" && !state.isCurrent) || (state.stage === "none" && this.#canPlan);
        if (isStale && !state.command) this.#change({});
      }
      const isBusy = ["planning", "writing"].includes(this.#state?.stage ?? "");
      await sleep(POLL_MS[isBusy ? "busy" : "idle"]);
    }
  }

  /** @param {Options} options These are the last export's. What was allowed then must be allowed again. */
  #resume(options) {
    this.#options = { ...options, allow: [] };
    [this.#rate.value, this.#task.value] = [String(options.fps ?? ""), options.task ?? ""];
    this.#format.show(options.format);
    this.#bySegment.checked = options.by_segment;
  }

  get #canPlan() {
    return this.#hasRate || Boolean(this.#options.fps);
  }

  #onTyped() {
    [this.#isPlanPending, this.#start.disabled] = [true, true];
    this.#requests++;
    clearTimeout(this.#typing);
    const typed = () => ({
      fps: Number(this.#rate.value.replace(",", ".")) || null,
      task: this.#task.value.trim() || null,
    });
    this.#typing = window.setTimeout(() => this.#change(typed()), TYPING_MS);
  }

  /** @param {Partial<Options>} changes */
  async #change(changes) {
    this.#options = { ...this.#options, ...changes };
    this.#format.show(this.#options.format);
    [this.#isPlanPending, this.#start.disabled] = [true, true];
    if (!this.#canPlan)
      return this.#show({ stage: "none", suggestedFolder: this.#state?.suggestedFolder ?? null, command: null });
    await this.#send({ do: "plan", tab: TAB, options: this.#options, only: this.#context.store.state.only });
  }

  /** @param {object} request */
  async #send(request) {
    const [number, body] = [++this.#requests, { name: this.#state?.name, ...request }];
    /** @type {Promise<ExportState | Error>} */
    const sent = this.#sent.then(() => post(this.#url, body).catch((error) => error));
    this.#sent = sent;
    const answer = await sent;
    if (number !== this.#requests) return;
    this.#requests++;
    this.#isPlanPending = false;
    this.#refusal.hidden = !(answer instanceof Error);
    if (answer instanceof Error) setText(this.#refusal, answer.message);
    else this.#show(answer);
  }

  /** @param {ExportState} state */
  #show(state) {
    const { stage, plan, progress: [done, total] = [0, 0], command } = state;
    if (!this.#folder.value || (this.#state?.stage === "done" && stage !== "done"))
      this.#folder.value = state.suggestedFolder ?? "";
    this.#state = state;
    lastShown.value = { ...lastShown.value, [this.#url]: state.name };
    this.#outdated.hidden = state.isCurrent || !["writing", "done"].includes(stage);
    const isBusy = stage === "planning" || stage === "writing";
    this.#settings.hidden = Boolean(command) || stage === "writing" || stage === "done";
    this.#taskRow.hidden &&= !plan?.lacksTasks && !this.#options.task;
    this.#segmentRow.hidden &&= !plan?.hasSegments && !this.#options.by_segment;
    Object.assign(this.#meter, { hidden: !isBusy, max: total || 1, value: done });
    setText(
      this.#status,
      isBusy && total ? `${state.work}: ${done.toLocaleString("en")} of ${counted(total, "episode")}` : "",
    );
    this.#cancel.hidden = stage !== "writing";
    this.#again.hidden = !["done", "failed", "cancelled"].includes(stage);
    this.#start.hidden = this.#settings.hidden || !this.#again.hidden;
    this.#start.disabled = stage !== "planned" || plan?.problemCount !== 0 || !state.isCurrent;
    if (this.#hasChanged(state.name, stage)) fill(this.#body, this.#content(state));
  }

  /** @param {ExportState} state */
  #content({ stage, plan, command, failure, commands = [], link = "", folderName }) {
    const context = this.#context;
    if (command) {
      const caution = "Save the reviews with Export JSON first.";
      const text = "This server is shared, so it writes no export to its own disk. Run this on your machine.";
      return [el("p", {}, text), commandSection(context, { title: "Export", text: command, caution })];
    }
    if (stage === "done") {
      const open = context.link.anchor(context.link.fromRoot(link), { class: "eb-button" }, "Open it");
      const sections = commands.map((each) => commandSection(context, each));
      return [
        el("h3", {}, `${folderName} is written, and has been read back.`, open),
        el("p", "eb-muted", plan?.headline),
        ...sections,
      ];
    }
    // Damaged frames show only while it is written. The plan then lists them, with their remedies.
    if (stage === "failed" && !plan?.problemCount)
      return [el("p", { class: "eb-caution", role: "alert" }, context.feed.withoutFolder(failure ?? ""))];
    if (stage === "cancelled") return [el("p", {}, "Cancelled. Nothing has been written.")];
    if (stage === "writing")
      return [el("h3", {}, plan?.headline), el("p", "eb-muted", "The export continues if you close this dialog.")];
    if (!plan)
      return [el("p", "eb-muted", this.#canPlan ? "Reading the episodes…" : "Enter the rate to see the plan.")];
    return planView(context, plan, this.#options, {
      change: (changes) => this.#change(changes),
      drop: (episodes) => this.#drop(episodes, plan),
    });
  }

  /** @type {(episodes: number[], plan: import("./types.js").Plan) => Promise<void>} */
  async #drop(episodes, { shown }) {
    const label = `drop ${counted(episodes.length, "episode")}`;
    const sent = this.#context.reviewing.edit({ episodes, shown }, { verdict: "drop" }, label);
    await reportChange(this.#context, sent, (changed) => `Dropped ${counted(changed, "episode")}.`);
    this.#change({});
  }
}
