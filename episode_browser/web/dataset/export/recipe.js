/** The recipe's editor: its settings, the lines that findings offer, its table, and its file. */

import { button, el, fill, fold, icon, iconButton, onceButton, setText } from "../../shared/dom.js";
import { changeDetector } from "../../shared/store.js";
import { commandSection } from "./commands.js";
import { recipeSettings } from "./settings.js";
import { RecipeTable } from "./table.js";

/** @import { Context } from "../types.js" */
/** @import { Editing, Plan, Recipe } from "./types.js" */
/** @typedef {{save: () => void, load: (file: File) => void, reset: () => void, onDismissed: () => void}} Actions */

export class RecipeEditor {
  element = el("section", { class: "eb-stack eb-recipe", "aria-label": "Recipe", hidden: true });
  #lines = el("ul", "eb-recipe-lines");
  #unread = el("p", "eb-muted", "The fields are listed once the episodes have been read.");
  #command = el("div");
  #misfit = el("p", { class: "eb-caution", role: "alert" });
  #refusal = el("p", { class: "eb-caution", role: "alert" });
  #refusalRow = el("div", { hidden: true }, this.#refusal);
  #haveLinesChanged = changeDetector();
  #hasCommandChanged = changeDetector();
  #context;
  #editing;
  #reset;
  #settings;
  #table;

  /**
   * @param {Context} context
   * @param {Editing} editing
   * @param {Actions} actions
   */
  constructor(context, editing, { save, load, reset, onDismissed }) {
    this.#context = context;
    this.#editing = editing;
    this.#settings = recipeSettings(context, editing);
    this.#table = new RecipeTable(editing);
    this.#reset = onceButton("eb-button", reset, icon("undo"), "Back to the proposal");
    const picker = el("input", { type: "file", accept: ".json", "aria-label": "File of a recipe", hidden: true });
    picker.addEventListener("change", () => {
      if (picker.files?.[0]) load(picker.files[0]);
      picker.value = "";
    });
    const dismiss = () => {
      this.refuse("");
      onDismissed();
    };
    this.#refusalRow.append(iconButton("close", "Dismiss the error", dismiss));
    const loading = button("eb-button", () => picker.click(), "Load…");
    const files = el("div", "eb-tools", this.#reset, button("eb-button", save, icon("save"), "Save recipe"), loading);
    fill(this.element, [
      el("header", "eb-tools", el("h2", {}, "Recipe"), files, picker),
      this.#settings.element,
      this.#lines,
      this.#unread,
      this.#table.element,
      fold("Export from a terminal", this.#command),
      // The errors float at the foot, so that no row moves under the pointer when one comes or goes.
      el("div", "eb-recipe-errors", this.#refusalRow, this.#misfit),
    ]);
  }

  /** While it is, the recipe may lack what the user has just asked for. */
  get isRefusing() {
    return !this.#refusalRow.hidden;
  }

  /** @param {string} message It says why the last edit was not made, or is empty. */
  refuse(message) {
    setText(this.#refusal, message && `Not changed. ${this.#context.feed.withoutFolder(message)}`);
    this.#refusalRow.hidden = !message;
  }

  /** @type {(recipe: Recipe, plan: Plan | null | undefined, misfit: string) => void} */
  show(recipe, plan, misfit) {
    const { table, changes, lines, mends, command } = recipe;
    this.#settings.show(recipe, plan);
    this.#reset.disabled = !Object.keys(changes).length && !lines.length;
    [this.#unread.hidden, this.#table.element.hidden] = [Boolean(table), !table];
    if (table) this.#table.show(table, plan?.writtenAs ?? {});
    setText(this.#misfit, this.#context.feed.withoutFolder(misfit));
    this.#misfit.hidden = !misfit;
    if (this.#haveLinesChanged(lines, mends)) fill(this.#lines, this.#lineItems(recipe));
    if (this.#hasCommandChanged(command))
      fill(this.#command, [commandSection(this.#context, command, this.#context.given.folder)]);
  }

  /** @param {Recipe} recipe */
  #lineItems({ lines, mends }) {
    const { send } = this.#editing;
    /** @type {(text: string, remark: HTMLElement | false, control: HTMLElement) => HTMLElement} */
    const item = (text, remark, control) => el("li", {}, el("p", {}, `${text}. `, remark), control);
    // A mend for single episodes becomes a line of its own, and any other shows in the table or the settings.
    const offers = mends
      .filter(({ label, isApplied }) => !isApplied || !lines.some(({ text }) => text === label))
      .map(({ id, label, title, isApplied }) => {
        const add = onceButton(
          { class: "eb-button", "aria-label": `Add: ${label}` },
          () => send({ do: "mend", id }),
          "Add",
        );
        const control = isApplied ? el("span", "eb-handled", "In the recipe") : add;
        return item(label, el("span", "eb-muted", `It mends “${title}”.`), control);
      });
    const own = lines.map(({ id, text, caution }) => {
      const attributes = { class: "eb-button", "aria-label": `Remove: ${text}` };
      const remove = onceButton(attributes, () => send({ do: "remove-line", id }), "Remove");
      return item(text, Boolean(caution) && el("span", "eb-caution", caution), remove);
    });
    return [...own, ...offers];
  }
}
