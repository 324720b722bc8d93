/** The export: its options and plan, its progress, and what to do with the result. It goes on if this is closed. */

import { anySignal } from "../../shared/aborting.js";
import { button, choice, dialog, el, fill, onceButton, setText } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { fetchJson, post, sleep } from "../../shared/request.js";
import { SessionValue, randomId } from "../../shared/session.js";
import { ask, report } from "../changes.js";
import { commandSection } from "../commands.js";
import { planView } from "./plan.js";

/** @import { Context } from "../types.js" */
/** @import { ExportState, Options } from "./types.js" */

const ASKING_MS = { busy: 300, idle: 1500 };
const TYPING_MS = 500;
const OUTDATED =
  "The reviews or the dataset have changed since this export was planned. It does not have those changes.";

/** Not kept over a reload, since a duplicated tab would inherit it and replace this one's plans. */
const TAB = randomId();
/** By the route of each dataset, the name of the export that this tab showed last. */
const lastShown = new SessionValue("exports", /** @type {Record<string, string | undefined>} */ ({}));

/** @param {Context} context */
export function exportButton(context, caption = "Export dataset…") {
  return onceButton("eb-button eb-primary", () => new ExportDialog(context), caption);
}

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
  #rate = el("input", { type: "text", inputmode: "decimal", class: "eb-number", "aria-label": "Steps a second" });
  #task = el("input", { type: "text", "aria-label": "Task for episodes that have none", maxlength: 2000 });
  #taskRow = el("label", { hidden: true }, el("span", {}, "Missing tasks"), this.#task);
  #format = choice(
    "Format",
    { "lerobot-v3.0": "LeRobot v3.0", "lerobot-v2.1": "v2.1, for openpi and GR00T" },
    (format) => this.#change({ format }),
  );
  #bySegment = el("input", { type: "checkbox" });
  #segmentRow = el(
    "label",
    { hidden: true },
    el("span", {}, "Segments"),
    this.#bySegment,
    "Make an episode of each, and leave out the rest",
  );
  #settings = el("div", { class: "eb-export-settings", hidden: true });
  #body = el("div", "eb-stack eb-export-body");
  #meter = el("progress", { "aria-label": "Export" });
  #status = el("span", { role: "status" });
  #outdated = el("p", { class: "eb-caution", role: "status", hidden: true }, OUTDATED);
  #refusal = el("p", { class: "eb-caution", role: "alert", hidden: true });
  #go = onceButton(
    { class: "eb-button eb-primary", disabled: true },
    () => this.#steer({ do: "write", folder: this.#folder.value }),
    "Export",
  );
  #cancel = button({ class: "eb-button", hidden: true }, () => this.#steer({ do: "cancel" }), "Cancel the export");
  #again = button({ class: "eb-button", hidden: true }, () => this.#change({}), "Plan another");
  /** Counts requests, so that an older answer never replaces a newer. */
  #asked = 0;
  #isPlanPending = false;
  #typing = 0;
  /** @type {Promise<unknown>} Orders go one at a time, so that the server ends on the last. */
  #sent = Promise.resolve();
  #drawn = "";
  #context;

  /** @param {Context} context */
  constructor(context) {
    this.#context = context;
    const rateRow =
      !this.#hasRate &&
      el(
        "label",
        {},
        el("span", {}, "Steps a second"),
        this.#rate,
        el("span", "eb-muted", "The dataset stores no rate."),
      );
    fill(this.#settings, [
      el("label", {}, el("span", {}, "New folder"), this.#folder),
      el("div", {}, el("span", {}, "Format"), this.#format.element),
      rateRow,
      this.#taskRow,
      this.#segmentRow,
    ]);
    this.#bySegment.addEventListener("change", () => this.#change({ by_segment: this.#bySegment.checked }));
    for (const field of [this.#rate, this.#task]) field.addEventListener("input", () => this.#onTyped());
    const footer = el("footer", {}, this.#meter, this.#status, this.#again, this.#cancel, this.#go);
    const asking = dialog(
      "Export a dataset to train on",
      el("div", "eb-form", this.#settings, this.#outdated, this.#body, this.#refusal, footer),
    );
    asking.classList.add("eb-wide");
    asking.addEventListener("close", () => this.#closing.abort());
    ask(context, asking);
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
      const [asked, isFirst] = [this.#asked, !this.#state];
      const name = isFirst ? lastShown.value[this.#url] : (this.#state?.name ?? "");
      const url = name === undefined ? this.#url : `${this.#url}?name=${name}`;
      /** @type {ExportState | undefined} */
      const state = await fetchJson(url, signal, this.#context.notices);
      if (state && asked === this.#asked && !this.#isPlanPending) {
        this.#show(state);
        if (isFirst && state.options) this.#resume(state.options);
        // A tab that was closed or reloaded meanwhile must still learn that the writing has failed.
        const isStale = isFirst
          ? !state.folderName || state.stage === "cancelled"
          : (state.stage === "planned" && !state.isCurrent) || (state.stage === "none" && this.#canPlan);
        if (isStale && !state.command) this.#change({});
      }
      const isBusy = ["planning", "writing"].includes(this.#state?.stage ?? "");
      await sleep(ASKING_MS[isBusy ? "busy" : "idle"]);
    }
  }

  /** @param {Options} options Those of the last export. What was allowed then must be allowed again. */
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
    [this.#isPlanPending, this.#go.disabled] = [true, true];
    this.#asked++;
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
    [this.#isPlanPending, this.#go.disabled] = [true, true];
    if (!this.#canPlan)
      return this.#show({ stage: "none", suggestedFolder: this.#state?.suggestedFolder ?? null, command: null });
    await this.#steer({ do: "plan", tab: TAB, options: this.#options, only: this.#context.store.state.only });
  }

  /** @param {object} order */
  async #steer(order) {
    const [asked, body] = [++this.#asked, { name: this.#state?.name, ...order }];
    /** @type {ExportState | Error} */
    const answer = await (this.#sent = this.#sent.then(() => post(this.#url, body).catch((error) => error)));
    if (asked !== this.#asked) return;
    this.#asked++;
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
    this.#go.hidden = this.#settings.hidden || !this.#again.hidden;
    this.#go.disabled = stage !== "planned" || plan?.problemCount !== 0 || !state.isCurrent;
    if (this.#drawn !== (this.#drawn = `${state.name} ${stage}`)) fill(this.#body, this.#content(state));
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
    // Damaged frames show only while it is written. They then stand in the plan, with their ways on.
    if (stage === "failed" && !plan?.problemCount)
      return [el("p", { class: "eb-caution", role: "alert" }, context.feed.withoutFolder(failure ?? ""))];
    if (stage === "cancelled") return [el("p", {}, "Cancelled. Nothing has been written.")];
    if (stage === "writing")
      return [el("h3", {}, plan?.headline), el("p", "eb-muted", "It goes on if you close this.")];
    if (!plan) return [el("p", "eb-muted", this.#canPlan ? "Reading the episodes…" : "Give the rate to see the plan.")];
    return planView(context, plan, this.#options, {
      change: (changes) => this.#change(changes),
      drop: (episodes) => this.#drop(episodes, plan),
    });
  }

  /** @type {(episodes: number[], plan: import("./types.js").Plan) => Promise<void>} */
  async #drop(episodes, { shown }) {
    const sent = this.#context.reviewing.edit(
      { episodes, shown },
      { verdict: "drop" },
      `drop ${counted(episodes.length, "episode")}`,
    );
    await report(this.#context, sent, (changed) => `Dropped ${counted(changed, "episode")}.`);
    this.#change({});
  }
}
