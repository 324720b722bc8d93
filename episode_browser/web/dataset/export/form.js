/** The export's recipe, plan, progress and result. The export continues if the page is closed. */

import { anySignal } from "../../shared/aborting.js";
import { el, fill, onceButton, setText } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { download, fetchJson, post } from "../../shared/request.js";
import { SessionValue, TAB } from "../../shared/session.js";
import { changeDetector } from "../../shared/store.js";
import { openDialog, reportChange } from "../changes.js";
import { shownTab } from "../tabs.js";
import { commandSection } from "./commands.js";
import { planView } from "./plan.js";
import { previewDialog } from "./preview.js";
import { RecipeEditor } from "./recipe.js";
import { saveButton } from "./review-files.js";

/** @import { Context } from "../types.js" */
/** @import { ExportState } from "./types.js" */

const POLL_MS = { busy: 300, idle: 1500 };
const OUTDATED =
  "The reviews or the dataset have changed since this export was planned. It does not include those changes.";

/** It holds, by each dataset's route, the name of the export that this tab showed last. */
const lastShown = new SessionValue("exports", /** @type {Record<string, string | undefined>} */ ({}));

export class ExportForm {
  /** @type {string[]} The errors of these checks do not stop the export. */
  #allow = [];
  /** @type {ExportState | undefined} */
  #state;
  #folder = el("input", { type: "text", "aria-label": "New folder", spellcheck: "false" });
  #settings = el("label", { class: "eb-export-folder", hidden: true }, el("span", {}, "New folder"), this.#folder);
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
  #preview = onceButton({ class: "eb-button", disabled: true }, () => this.#openPreview(), "Preview");
  /** @type {HTMLDialogElement | undefined} */
  #previewDialog;
  #previewed = { at: 0 };
  #cancel = onceButton({ class: "eb-button", hidden: true }, () => this.#send({ do: "cancel" }));
  #again = onceButton({ class: "eb-button eb-primary", hidden: true }, () => this.#plan());
  controls = el(
    "section",
    "eb-stack",
    el("h2", {}, "Write a new dataset"),
    this.#settings,
    el("div", "eb-tools", this.#again, this.#start, this.#preview, this.#cancel, this.#meter, this.#status),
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
  /** @type {string | undefined} The server knows this tab's plan by it, even if its answer was not shown. */
  #name;
  /** @type {Promise<unknown>} Requests go one at a time, so that the server gets the latest last. */
  #sent = Promise.resolve();
  #hasChanged = changeDetector();
  #context;
  #editor;

  /** @param {Context} context */
  constructor(context) {
    this.#context = context;
    this.#editor = new RecipeEditor(
      context,
      { send: (edit) => this.#edit(edit), onTyping: () => this.#holdBack() },
      {
        save: () => this.#save(),
        load: (file) => this.#load(file),
        reset: () => this.#reset(),
        onDismissed: () => this.#poll(),
      },
    );
    this.recipe = this.#editor.element;
    const hasChanged = changeDetector();
    context.store.watch(["tab", "only", "overview"], (state) => {
      if (!hasChanged(shownTab(state), state.only, state.overview?.reviews)) return;
      // Whoever comes back may have forgotten which errors were allowed, so they must be allowed again.
      if (shownTab(state) !== "export") this.#allow = [];
      if (this.#state) this.#show(this.#state);
      this.#poll();
    });
  }

  get #url() {
    return `${this.#context.given.urls.dataset}/export`;
  }

  get #wanted() {
    return { allow: this.#allow, only: this.#context.store.state.only };
  }

  /** A plan reads every episode. If that is costly, it is made only when the user asks. */
  get #isCostly() {
    return this.#context.store.state.overview?.isCostlyToRead ?? true;
  }

  /**
   * Says whether this page has no plan, made or under way, for the recipe and the present reviews.
   * @param {ExportState} state
   */
  #lacksPlan({ stage, folderName, isCurrent, isOfRecipe, command }) {
    if (command || folderName || stage === "unreadable") return false;
    return stage === "none" || !isCurrent || !isOfRecipe || this.#asked !== JSON.stringify(this.#wanted);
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
      this.#name = state.name;
      this.#show(state);
      // A tab that was closed or reloaded meanwhile must still learn that the writing has failed, but not of a Cancel.
      const isWanted = this.#lacksPlan(state) || (isFirst && state.stage === "cancelled");
      if (isWanted && !this.#isCostly) this.#plan();
    }
    const isBusy = this.#isPlanPending || ["planning", "writing"].includes(this.#state?.stage ?? "");
    this.#timer = window.setTimeout(() => this.#poll(), POLL_MS[isBusy ? "busy" : "idle"]);
  }

  /** No plan counts, and no answer that is under way, until the next request has been answered. */
  #holdBack() {
    this.#isPlanPending = this.#start.disabled = this.#preview.disabled = true;
    return ++this.#requests;
  }

  /** @param {object} edit */
  #edit(edit) {
    return this.#change("recipe", () => ({ name: this.#name, ...edit }));
  }

  /**
   * Changes the remembered recipe, and plans anew unless another change follows.
   * @param {string} route
   * @param {() => object} body
   * @param {(answer: any) => void} [onChanged]
   */
  async #change(route, body, onChanged) {
    const number = this.#holdBack();
    this.#editor.refuse(""); // Not later, or an edit that was already queued would hide why the one before it failed.
    const answer = await this.#post(`${this.#context.given.urls.dataset}/${route}`, body);
    if (answer instanceof Error) this.#editor.refuse(answer.message);
    else onChanged?.(answer);
    if (number !== this.#requests) return;
    if (!this.#isCostly || (this.#asked && this.#state?.stage !== "cancelled")) return this.#plan();
    this.#isPlanPending = false;
    this.#poll();
  }

  async #save() {
    const { given, store, notices } = this.#context;
    await this.#sent;
    const query = new URLSearchParams({ name: this.#name ?? "", only: store.state.only });
    download(`${given.urls.dataset}/recipe.json?${query}`, `${given.fileStem}-recipe.json`, notices);
  }

  /** @param {File} file */
  #load(file) {
    this.#change(
      `load-recipe?${new URLSearchParams({ name: file.name })}`,
      () => file,
      ({ onlyKept, before }) => {
        this.#context.store.set({ only: onlyKept ? "kept" : "all" });
        this.#offerUndo(`The recipe is now that of ${file.name}.`, before);
      },
    );
  }

  #reset() {
    /** @param {{before: string}} answer */
    const onChanged = ({ before }) => this.#offerUndo("The recipe is back at the proposal.", before);
    this.#change("recipe", () => ({ do: "reset" }), onChanged);
  }

  /** @type {(text: string, before: string) => void} */
  #offerUndo(text, before) {
    const undo = () => this.#edit({ do: "restore", before });
    const action = before ? { label: "Undo", run: undo } : undefined;
    this.#context.notices.post({ text, severity: "info", action }, "recipe");
  }

  #openPreview() {
    this.#previewDialog = previewDialog(this.#context, this.#state?.name ?? "", this.#previewed);
    openDialog(this.#context, this.#previewDialog);
  }

  #plan() {
    this.#holdBack();
    this.#send({ do: "plan", tab: TAB, ...this.#wanted }, JSON.stringify(this.#wanted));
  }

  /** @type {(url: string, body: () => object) => Promise<any>} It returns a failure as an Error. */
  #post(url, body) {
    this.#sent = this.#sent.then(async () => {
      const answer = await post(url, body()).catch((error) => error);
      if (answer?.stage) this.#name = answer.name;
      return answer;
    });
    return this.#sent;
  }

  /** @param {object} request */
  async #send(request, asked = this.#asked) {
    const [number, body] = [++this.#requests, { name: this.#state?.name, ...request }];
    /** @type {ExportState | Error} */
    const answer = await this.#post(this.#url, () => body);
    if (number !== this.#requests) return;
    this.#requests++;
    this.#isPlanPending = false;
    this.#refusal.hidden = !(answer instanceof Error);
    if (answer instanceof Error) return setText(this.#refusal, answer.message);
    this.#asked = asked;
    this.#show(answer);
    this.#poll();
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
    this.recipe.hidden = this.#settings.hidden || !state.recipe;
    const misfit = state.recipe?.table?.misfit ?? "";
    if (state.recipe)
      this.#editor.show(state.recipe, stage === "none" ? null : plan, this.#lacksRate(state) ? "" : misfit);
    Object.assign(this.#meter, { hidden: !isBusy, max: total || 1, value: done });
    setText(
      this.#status,
      isBusy && total ? `${state.work}: ${done.toLocaleString("en")} of ${counted(total, "episode")}` : "",
    );
    setText(this.#cancel, folderName ? "Cancel the export" : "Stop planning");
    this.#cancel.hidden = !isBusy || (stage === "planning" && !this.#isCostly);
    setText(this.#again, folderName ? "New export" : "Plan the export");
    const awaitsRequest = stage === "none" && this.#isCostly && !command;
    this.#again.hidden =
      !awaitsRequest && !["done", "cancelled"].includes(stage) && (stage !== "failed" || Boolean(misfit));
    this.#start.hidden = this.#preview.hidden = this.#settings.hidden || !this.#again.hidden;
    this.#preview.disabled = stage !== "planned" || this.#isPlanPending;
    this.#start.disabled = this.#preview.disabled || plan?.problemCount !== 0 || this.#editor.isRefusing;
    if (stage !== "planned") this.#previewDialog?.close();
    this.controls.hidden = Boolean(command);
    if (this.#hasChanged(state.name, stage, Boolean(state.recipe?.table), command && this.#wanted))
      this.#fillBody({ ...state, stage });
  }

  /** @param {ExportState} state */
  #fillBody(state) {
    // On a narrow page the recipe lies below it, and must not jump whenever the episodes are checked again.
    this.#body.style.minHeight = state.stage === "planning" ? `${this.#body.offsetHeight}px` : "";
    fill(this.#body, this.#content(state));
  }

  /** @param {ExportState} state */
  #lacksRate({ recipe }) {
    return Boolean(recipe?.table?.misfit && !recipe.changes.fps && !this.#context.store.state.overview?.about.fps);
  }

  /** @param {ExportState} state */
  #content(state) {
    const { stage, plan, command, failure, recipe, commands = [], link = "", folderName } = state;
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
    if (stage === "unreadable") {
      const reset = onceButton("eb-button", () => this.#reset(), "Back to the proposal");
      return [el("p", { class: "eb-caution", role: "alert" }, failure), el("div", {}, reset)];
    }
    if (this.#lacksRate(state))
      return [el("p", "eb-muted", "The dataset stores no rate. Enter it under “Recorded at” to see the plan.")];
    if (recipe?.table?.misfit && stage !== "writing")
      return [el("p", "eb-caution", "The recipe does not fit the dataset.")];
    // Damaged frames show only while it is written. The plan then lists them, with their remedies.
    if (stage === "failed" && !plan?.problemCount)
      return [el("p", { class: "eb-caution", role: "alert" }, context.feed.withoutFolder(failure ?? ""))];
    if (stage === "cancelled") return [el("p", {}, "Cancelled. Nothing has been written.")];
    if (stage === "writing")
      return [el("h3", {}, plan?.headline), el("p", "eb-muted", "The export continues if you close this page.")];
    if (!plan || stage === "none") return [el("p", "eb-muted", this.#whyNoPlan(stage, Boolean(recipe?.table)))];
    return planView(context, plan, {
      edit: (edit) => this.#edit(edit),
      allow: (check) => {
        this.#allow = [...this.#allow, check];
        this.#plan();
      },
      drop: (episodes) => this.#drop(episodes, plan),
    });
  }

  /** @type {(stage: ExportState["stage"], hasTable: boolean) => string} */
  #whyNoPlan(stage, hasTable) {
    if (stage === "planning" || !this.#isCostly) return `${hasTable ? "Checking" : "Reading"} the episodes…`;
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
