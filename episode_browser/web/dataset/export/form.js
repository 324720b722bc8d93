/** The export's options, plan, progress and result. The export continues if the page is closed. */

import { anySignal } from "../../shared/aborting.js";
import { choice, el, fill, onceButton, setText } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { fetchJson, post } from "../../shared/request.js";
import { SessionValue, randomId } from "../../shared/session.js";
import { changeDetector } from "../../shared/store.js";
import { reportChange } from "../changes.js";
import { numberField } from "../controls.js";
import { shownTab } from "../tabs.js";
import { commandSection } from "./commands.js";
import { planView } from "./plan.js";
import { saveButton } from "./review-files.js";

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

/** @type {(label: string, ...children: (Node | string)[]) => HTMLElement} */
const optionalRow = (label, ...children) => el("label", { hidden: true }, el("span", {}, label), ...children);

export class ExportForm {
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
  #folder = el("input", { type: "text", "aria-label": "New folder", spellcheck: "false" });
  #rate = numberField("Steps a second", "", "decimal");
  #rateRow = optionalRow("Steps a second", this.#rate, el("span", "eb-muted", "The dataset stores no rate."));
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
  #body = el("div", "eb-stack", el("p", "eb-muted", "Loading…"));
  #meter = el("progress", { "aria-label": "Export", hidden: true });
  #status = el("span", { role: "status" });
  #outdated = el("p", { class: "eb-caution", role: "status", hidden: true }, OUTDATED);
  #refusal = el("p", { class: "eb-caution", role: "alert", hidden: true });
  #start = onceButton(
    { class: "eb-button eb-primary", disabled: true },
    () => this.#send({ do: "write", folder: this.#folder.value }),
    "Export",
  );
  #cancel = onceButton({ class: "eb-button", hidden: true }, () => this.#send({ do: "cancel" }));
  #again = onceButton({ class: "eb-button eb-primary", hidden: true }, () => this.#plan());
  controls = el(
    "section",
    "eb-stack",
    el("h2", {}, "Write a new dataset"),
    this.#settings,
    el("div", "eb-tools", this.#again, this.#start, this.#cancel, this.#meter, this.#status),
    this.#refusal,
  );
  result = el("section", { class: "eb-stack eb-export-result", "aria-label": "Plan" }, this.#outdated, this.#body);
  /** It is what `#wanted` was when the server last took a request for a plan from this page. */
  #asked = "";
  #polling = new AbortController();
  #timer = 0;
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
    fill(this.#settings, [
      el("label", {}, el("span", {}, "New folder"), this.#folder),
      el("div", {}, el("span", {}, "Format"), this.#format.element),
      this.#rateRow,
      this.#taskRow,
      this.#segmentRow,
    ]);
    this.#bySegment.addEventListener("change", () => this.#change({ by_segment: this.#bySegment.checked }));
    for (const field of [this.#rate, this.#task]) field.addEventListener("input", () => this.#onTyped());
    this.#format.show(this.#options.format);
    const hasChanged = changeDetector();
    context.store.watch(["tab", "only", "overview"], (state) => {
      if (!hasChanged(shownTab(state), state.only, state.overview?.reviews)) return;
      // Whoever comes back may have forgotten which errors were allowed, so they must be allowed again.
      if (shownTab(state) !== "export") this.#options = { ...this.#options, allow: [] };
      this.#rateRow.hidden = Boolean(state.overview?.about.fps);
      if (this.#state) this.#show(this.#state);
      this.#poll();
    });
  }

  get #url() {
    return `${this.#context.given.urls.dataset}/export`;
  }

  get #wanted() {
    return { options: this.#options, only: this.#context.store.state.only };
  }

  /** A plan reads every episode. If that is costly, it is made only when the user asks. */
  get #isCostly() {
    return this.#context.store.state.overview?.isCostlyToRead ?? true;
  }

  /**
   * Says whether this page has no plan, made or under way, for its options and the present reviews.
   * @param {ExportState} state
   */
  #lacksPlan({ stage, folderName, isCurrent, command }) {
    if (command || folderName) return false;
    return stage === "none" || !isCurrent || this.#asked !== JSON.stringify(this.#wanted);
  }

  async #poll() {
    const { store, notices, closed } = this.#context;
    clearTimeout(this.#timer);
    this.#polling.abort();
    this.#polling = new AbortController();
    if (shownTab(store.state) !== "export" || !store.state.overview) return;
    const [number, isFirst] = [this.#requests, !this.#state];
    const name = isFirst ? lastShown.value[this.#url] : (this.#state?.name ?? "");
    const url = name === undefined ? this.#url : `${this.#url}?name=${name}`;
    /** @type {ExportState | undefined} */
    const state = await fetchJson(url, anySignal(this.#polling.signal, closed), notices);
    if (!state) return;
    if (number === this.#requests && !this.#isPlanPending) {
      if (isFirst && state.options) this.#resume(state.options);
      this.#show(state);
      // A tab that was closed or reloaded meanwhile must still learn that the writing has failed, but not of a Cancel.
      const isWanted = this.#lacksPlan(state) || (isFirst && state.stage === "cancelled");
      if (isWanted && this.#canPlan && !this.#isCostly) this.#plan();
    }
    const isBusy = this.#isPlanPending || ["planning", "writing"].includes(this.#state?.stage ?? "");
    this.#timer = window.setTimeout(() => this.#poll(), POLL_MS[isBusy ? "busy" : "idle"]);
  }

  /** @param {Options} options These are the last export's. What was allowed then must be allowed again. */
  #resume(options) {
    this.#options = { ...options, allow: [] };
    [this.#rate.value, this.#task.value] = [String(options.fps ?? ""), options.task ?? ""];
    this.#format.show(options.format);
    this.#bySegment.checked = options.by_segment;
  }

  get #canPlan() {
    return Boolean(this.#context.store.state.overview?.about.fps || this.#options.fps);
  }

  #onTyped() {
    [this.#isPlanPending, this.#start.disabled] = [true, true];
    this.#requests++;
    clearTimeout(this.#typing);
    this.#typing = window.setTimeout(() => this.#change({}), TYPING_MS);
  }

  /**
   * It also takes what has been typed, so that no plan is made from less than the form shows.
   * @param {Partial<Options>} changes
   */
  #change(changes) {
    clearTimeout(this.#typing);
    const [fps, task] = [Number(this.#rate.value.replace(",", ".")) || null, this.#task.value.trim() || null];
    this.#options = { ...this.#options, fps, task, ...changes };
    this.#format.show(this.#options.format);
    const hasAsked = this.#asked && this.#state?.stage !== "cancelled";
    if (this.#canPlan && (hasAsked || !this.#isCostly)) return this.#plan();
    this.#isPlanPending = false;
    if (this.#state) this.#show(this.#state);
  }

  #plan() {
    // Without a rate there is no plan to show, but the field for one.
    if (!this.#canPlan) return this.#show({ stage: "none", suggestedFolder: null, command: null });
    [this.#isPlanPending, this.#start.disabled] = [true, true];
    this.#send({ do: "plan", tab: TAB, ...this.#wanted }, JSON.stringify(this.#wanted));
  }

  /** @param {object} request */
  async #send(request, asked = this.#asked) {
    const [number, body] = [++this.#requests, { name: this.#state?.name, ...request }];
    /** @type {Promise<ExportState | Error>} */
    const sent = this.#sent.then(() => post(this.#url, body).catch((error) => error));
    this.#sent = sent;
    const answer = await sent;
    if (number !== this.#requests) return;
    this.#requests++;
    this.#isPlanPending = false;
    this.#refusal.hidden = !(answer instanceof Error);
    if (answer instanceof Error) return setText(this.#refusal, answer.message);
    this.#asked = asked;
    this.#show(answer);
  }

  /** @param {ExportState} state */
  #show(state) {
    const { plan, progress: [done, total] = [0, 0], command, folderName } = state;
    const isEmpty = !this.#folder.value && !this.#folder.matches(":focus");
    if (isEmpty || (this.#state?.stage === "done" && state.stage !== "done"))
      this.#folder.value = state.suggestedFolder ?? "";
    this.#state = state;
    lastShown.value = { ...lastShown.value, [this.#url]: state.name };
    const stage = this.#lacksPlan(state) ? "none" : state.stage;
    const isBusy = stage === "planning" || stage === "writing";
    this.#outdated.hidden = state.isCurrent || !["writing", "done"].includes(stage);
    this.#settings.hidden = Boolean(command) || stage === "writing" || stage === "done";
    this.#taskRow.hidden &&= !plan?.lacksTasks && !this.#options.task;
    this.#segmentRow.hidden &&= !plan?.hasSegments && !this.#options.by_segment;
    Object.assign(this.#meter, { hidden: !isBusy, max: total || 1, value: done });
    setText(
      this.#status,
      isBusy && total ? `${state.work}: ${done.toLocaleString("en")} of ${counted(total, "episode")}` : "",
    );
    setText(this.#cancel, folderName ? "Cancel the export" : "Stop planning");
    this.#cancel.hidden = !isBusy || (stage === "planning" && !this.#isCostly);
    setText(this.#again, folderName ? "New export" : "Plan the export");
    const awaitsRequest = stage === "none" && this.#isCostly && this.#canPlan && !command;
    this.#again.hidden = !awaitsRequest && !["done", "failed", "cancelled"].includes(stage);
    this.#start.hidden = this.#settings.hidden || !this.#again.hidden;
    this.#start.disabled = stage !== "planned" || plan?.problemCount !== 0 || this.#isPlanPending;
    this.controls.hidden = Boolean(command);
    if (this.#hasChanged(state.name, stage, this.#canPlan, command && this.#wanted))
      fill(this.#body, this.#content({ ...state, stage }));
  }

  /** @param {ExportState} state */
  #content({ stage, plan, command, failure, commands = [], link = "", folderName }) {
    const context = this.#context;
    if (command) {
      const text = this.#wanted.only === "kept" ? `${command} --only-kept` : command;
      return [
        el("p", {}, "This server is shared, so it writes no export. Save the reviews, and run this on your machine."),
        el("div", {}, saveButton(context, "json")),
        commandSection(context, { title: "Export", text, caution: "" }),
      ];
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
      return [el("h3", {}, plan?.headline), el("p", "eb-muted", "The export continues if you close this page.")];
    if (!plan || stage === "none") return [el("p", "eb-muted", this.#whyNoPlan(stage))];
    return planView(context, plan, this.#options, {
      change: (changes) => this.#change(changes),
      drop: (episodes) => this.#drop(episodes, plan),
    });
  }

  /** @param {ExportState["stage"]} stage */
  #whyNoPlan(stage) {
    if (!this.#canPlan) return "Enter the rate to see the plan.";
    if (stage === "planning" || !this.#isCostly) return "Reading the episodes…";
    const opening = this.#asked ? "The last plan is out of date. A new one" : "A plan says what would be written. It";
    const cost = this.#context.given.isRemote ? "fetches them from their server" : "takes a while for so many";
    return `${opening} reads every episode that is left, which ${cost}.`;
  }

  /** @type {(episodes: number[], plan: import("./types.js").Plan) => Promise<void>} */
  async #drop(episodes, { shown }) {
    const label = `drop ${counted(episodes.length, "episode")}`;
    const sent = this.#context.reviewing.edit({ episodes, shown }, { verdict: "drop" }, label);
    await reportChange(this.#context, sent, (changed) => `Dropped ${counted(changed, "episode")}.`);
    this.#plan();
  }
}
