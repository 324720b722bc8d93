/** The keys of a recipe that hold for the whole export. What a trainer's preset sets is shown until the user sets it. */

import { choice, el, fill, fold } from "../../shared/dom.js";
import { changeDetector } from "../../shared/store.js";
import { adder, dropDown, removableChip, textInput, tickBox } from "./inputs.js";

/** @import { Context } from "../types.js" */
/** @import { Editing, Plan, Recipe } from "./types.js" */

const TRAINERS = { none: "Any", act: "ACT", openpi: "openpi", gr00t: "GR00T" };
const USUAL_FORMAT = "lerobot-v3.0";
const FORMATS = { [USUAL_FORMAT]: "LeRobot v3.0", "lerobot-v2.1": "v2.1" };
/** @type {[string, string][]} */
const SIDES = [
  ["", "Left out"],
  ["train", "Train"],
  ["validation", "Validation"],
];
const FLAGS = {
  by_segment: "Make an episode of each segment, and leave out the rest",
  cut_missing: "Cut the rows that have no frame",
  reencode: "Encode every colour camera as H.264",
};

/**
 * A text that is no number is sent as it is, for the server to say what is wrong with it.
 * @param {string} text
 */
function numberIn(text) {
  const number = Number(text.replace(",", ".").replace(/%$/, "e-2").replace(" e", "e"));
  return text ? (Number.isFinite(number) ? number : text) : null;
}

/** @param {string} text One side stands for a square. */
function sizeIn(text) {
  const sides = text.split(/\s*[x×*,]\s*|\s+/i).filter(Boolean);
  return text ? (sides.length === 1 ? [sides[0], sides[0]] : sides).map(numberIn) : null;
}

/** @type {(title: string, help: string, ...children: (Node | string)[]) => HTMLElement} */
const setting = (title, help, ...children) =>
  el("div", { title: help }, el("span", "eb-muted", title), el("div", "eb-tools", ...children));

/** @type {(context: Context, editing: Editing) => {element: HTMLElement, show: (recipe: Recipe, plan?: Plan | null) => void}} */
export function recipeSettings({ store }, editing) {
  /** @param {object} keys */
  const set = (keys) => editing.send({ do: "set", keys });
  /** @type {(key: string, label: string, read: (text: string) => unknown) => ReturnType<typeof textInput>} */
  const typed = (key, label, read) =>
    textInput({ "aria-label": label, name: key }, (text) => set({ [key]: read(text) }), editing.onTyping);
  let hasTrainer = false;
  const trainer = choice("Trainer", TRAINERS, (name) => set({ trainer: name === "none" ? null : name, format: null }));
  const format = choice("Format", FORMATS, (name) =>
    set({ format: name !== USUAL_FORMAT || hasTrainer ? name : null }),
  );
  const fit = choice("Fit", { pad: "Pad", crop: "Crop" }, (name) =>
    set({ fit: name !== "pad" || hasTrainer ? name : null }),
  );
  const fps = typed("fps", "Steps a second", numberIn);
  const rate = typed("rate", "Rate", numberIn);
  const size = typed("size", "Picture size", sizeIn);
  const validation = typed("validation", "Validation share", numberIn);
  const task = typed("task", "Task for episodes that have none", (text) => text || null);
  const fpsSetting = setting("Recorded at", "The dataset stores no rate.", fps.element, "fps");
  const sizeHelp = "Height × width. Pictures keep their proportions, by padding or by cropping.";
  const sizeSetting = setting("Picture size", sizeHelp, size.element, fit.element);
  const taskSetting = setting("Missing tasks", "Only episodes that have no task get this one.", task.element);
  taskSetting.hidden = true;
  const flags = Object.entries(FLAGS).map(([key, caption]) => {
    const box = tickBox((isOn) => set({ [key]: isOn }));
    return { key, box, element: el("label", {}, box, caption) };
  });
  const [splits, scores, summary] = [splitsSetting(editing), scoresSetting(editing), el("span")];
  const more = fold(
    summary,
    el("div", "eb-stack", splits.element, scores.element, ...flags.map((each) => each.element)),
  );
  const main = el(
    "div",
    "eb-recipe-settings",
    setting("Trainer", "A preset sets what that trainer needs, and gives its command.", trainer.element),
    setting("Format", "openpi and GR00T read v2.1.", format.element),
    fpsSetting,
    setting("Rate", "Each row is the step nearest to its time. No value is invented.", rate.element, "fps"),
    sizeSetting,
    setting("Validation", "The share of the episodes that is held out, such as 0.1 or 10%.", validation.element),
    taskSetting,
  );
  const hasChanged = changeDetector();
  return {
    element: el("div", "eb-stack", main, more),
    show({ changes, table, split }, plan) {
      const [used, about] = [{ ...table?.used, ...changes }, store.state.overview?.about];
      hasTrainer = Boolean(changes.trainer);
      trainer.show(changes.trainer ?? "none");
      format.show(used.format ?? USUAL_FORMAT);
      fit.show(used.fit ?? "pad");
      for (const option of fit.element.querySelectorAll("button")) option.disabled = !used.size;
      fps.show(String(changes.fps ?? ""));
      const ownRate = table?.fps ?? about?.fps;
      rate.show(String(changes.rate ?? ""), ownRate ? String(Number(ownRate.toPrecision(4))) : "");
      size.show(changes.size?.join(" × ") ?? "", used.size?.join(" × ") ?? "as recorded");
      validation.show(String(changes.validation ?? ""), String(used.validation ?? "none"));
      task.show(changes.task ?? "");
      fpsSetting.hidden = Boolean(about?.fps) && !changes.fps;
      sizeSetting.hidden =
        !used.size && !about?.cameras.length && !table?.features.some((each) => each.kind === "camera");
      // These trainers refuse an episode with no task before there is a plan that could say so.
      const needsTasks = hasTrainer && changes.trainer !== "act";
      taskSetting.hidden &&= !plan?.lacksTasks && !changes.task && !needsTasks && about?.taskCount !== 0;
      for (const { key, box } of flags) box.checked = Boolean(used[key]);
      const names = [...new Set([...(about?.splits ?? []), ...Object.keys(changes.splits ?? {})])];
      splits.show(names, changes.splits ?? (split ? { [split]: "train" } : {}));
      scores.show(table?.scores ?? [], changes.scores ?? {});
      summary.textContent =
        names.length > 1 ? "Splits, scores, segments and encoding" : "Scores, segments and encoding";
      // What is set must not be overlooked.
      const isSet = ["splits", "scores", ...Object.keys(FLAGS)].some((key) => key in changes);
      if (hasChanged(isSet) && isSet) more.open = true;
    },
  };
}

/** @param {Editing} editing */
function splitsSetting({ send }) {
  const [list, hasChanged] = [el("div", "eb-tools"), changeDetector()];
  const element = setting("Splits", "The splits that are merged, and the side of each.", list);
  /** @type {HTMLSelectElement[]} */
  let menus = [];
  /** @type {(names: string[], sides: Record<string, string>) => void} */
  function show(names, sides) {
    element.hidden = names.length < 2;
    if (hasChanged(names)) {
      /** @param {string} item */
      const menu = (item) =>
        dropDown(`Split ${item}`, SIDES, (value) => send({ do: "set-item", key: "splits", item, value }));
      menus = names.map(menu);
      fill(
        list,
        names.map((name, at) => el("label", {}, name, menus[at])),
      );
    }
    for (const [at, name] of names.entries()) menus[at].value = Object.hasOwn(sides, name) ? sides[name] : "";
  }
  return { element, show };
}

/** @param {string} column */
const fileNameFor = (column) => column.replace(/[^\p{L}\p{N}]+/gu, "_").slice(0, 60);

/** @param {Editing} editing */
function scoresSetting({ send }) {
  const [list, hasChanged] = [el("div", "eb-tools"), changeDetector()];
  /** @type {(item: string, value: string | null) => void} */
  const set = (item, value) => send({ do: "set-item", key: "scores", item, value });
  /** @type {(offered: string[], chosen: Record<string, string>) => void} */
  function show(offered, chosen) {
    if (!hasChanged(offered, chosen)) return;
    const others = offered.filter((column) => !Object.hasOwn(chosen, fileNameFor(column)));
    /** @type {(name: string, column: string) => HTMLElement} */
    const item = (name, column) => {
      const bare = offered.includes(column) ? column : column.replace(/^-/, "");
      const box = tickBox((isOn) => set(name, isOn ? `-${bare}` : bare));
      box.checked = bare !== column;
      const chip = removableChip(bare, () => set(name, null));
      return el("span", "eb-tools", chip, el("label", {}, box, "Lower is better"));
    };
    fill(list, [
      others.length > 0 && adder("Add a score", others, (column) => set(fileNameFor(column), column)),
      ...Object.entries(chosen).map(([name, column]) => item(name, column)),
      !offered.length && el("span", "eb-muted", "Add a file of columns on the Episodes tab to have some."),
    ]);
  }
  return { element: setting("Scores", "Each is written into scores/, for weighted training.", list), show };
}
