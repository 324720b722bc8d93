/** The dialog in which a path is chosen, and the guesses about a robot's joints are corrected. */

import { button, dialog, el, fill, table } from "../shared/dom.js";
import { post } from "../shared/request.js";
import { driveOf } from "./kinematics.js";
import { dimensionsNamed, dimensionTitle, nameOfDimensions } from "./paths.js";
import { ORIENTATIONS } from "./transforms.js";
import { unitsFor } from "./units.js";

/** @import { Dimension, Drive, Joint, Path, Space } from "./types.js" */

/**
 * @typedef {object} Subject
 * @property {Space} space
 * @property {string} dataset The address of its routes.
 * @property {() => {offered: Path[], path: Path | undefined}} paths
 * @property {(choice: {path?: string, turn?: string}) => void} choose
 * @property {() => void} onCorrected
 */

const OWN_DIMENSIONS = "|";

/** @param {Subject} subject */
export function settingsDialog(subject) {
  const element = dialog("3D view", pathPart(subject), jointsPart(subject));
  element.classList.add("eb-space-settings");
  return element;
}

/** @type {(label: string, options: string[][], value: string, onChoose: (value: string) => void) => HTMLSelectElement} */
function menu(label, options, value, onChoose) {
  const select = el("select", { "aria-label": label }, ...options.map(([key, title]) => new Option(title, key)));
  select.value = value;
  select.addEventListener("change", () => onChoose(select.value));
  return select;
}

/** @type {(space: Space) => Dimension[]} */
const dimensionsOf = ({ labels }) =>
  Object.entries(labels).flatMap(([signal, own]) =>
    own.map((_, column) => /** @type {Dimension} */ ([signal, column])),
  );

/** @type {(space: Space, label: string, chosen: Dimension | null, none: string, onChoose: (chosen: Dimension | null) => void) => HTMLElement} */
function dimensionMenu(space, label, chosen, none, onChoose) {
  const options = dimensionsOf(space).map((dimension) => [JSON.stringify(dimension), dimensionTitle(space, dimension)]);
  return menu(label, none ? [["null", none], ...options] : options, JSON.stringify(chosen), (value) =>
    onChoose(JSON.parse(value)),
  );
}

/** @param {Subject} subject */
function pathPart({ space, paths, choose }) {
  const element = el("div", "eb-tools");
  /** @type {Subject["choose"]} */
  const change = (choice) => {
    const focused = document.activeElement?.ariaLabel;
    choose(choice);
    show();
    [...element.querySelectorAll("select")].find(({ ariaLabel }) => ariaLabel === focused)?.focus();
  };
  function show() {
    const { offered, path } = paths();
    const own = dimensionsNamed(space, path?.name ?? "");
    const options = [...offered.map(({ name, title }) => [name, title]), [OWN_DIMENSIONS, "Choose dimensions…"]];
    const first = nameOfDimensions(dimensionsOf(space).slice(0, 3));
    const turns = Object.entries(ORIENTATIONS).filter(([, { size }]) => size === path?.turn?.columns.length);
    /** @param {number} axis */
    const axisMenu = (axis) =>
      dimensionMenu(space, "xyz"[axis], own?.[axis] ?? null, axis === 2 ? "none" : "", (chosen) => {
        const dimensions = [0, 1, 2].map((at) => (at === axis ? chosen : (own?.[at] ?? null)));
        change({ path: nameOfDimensions(dimensions.filter((each) => each !== null)) });
      });
    fill(element, [
      "Path",
      menu("Path", path ? options : [["", "None"], ...options], own ? OWN_DIMENSIONS : (path?.name ?? ""), (name) =>
        change({ path: name === OWN_DIMENSIONS ? first : name }),
      ),
      own && el("div", "eb-tools", ...[0, 1, 2].flatMap((axis) => ["xyz"[axis], axisMenu(axis)])),
      path?.turn && "Orientation",
      path?.turn &&
        menu(
          "Orientation",
          turns.map(([kind, { title }]) => [kind, title]),
          path.turn.kind,
          (turn) => change({ turn }),
        ),
    ]);
  }
  show();
  return element;
}

/** @param {Subject} subject */
function jointsPart({ space, dataset, onCorrected }) {
  const notes = space.notes.map((note) => el("p", "eb-caution", note));
  const advice = "To see the robot, put its URDF in the dataset's folder, or start the app with --urdf FILE.";
  if (!space.robot) return el("div", {}, ...notes, el("p", "eb-muted", advice));
  const joints = space.robot.joints.filter(({ kind, mimic }) => kind !== "fixed" && !mimic);
  joints.sort((one, other) => Number(!driveOf(space, one.name)?.source) - Number(!driveOf(space, other.name)?.source));
  const [rows, outcome] = [el("div", "eb-joints"), el("span", { role: "status" })];
  let saving = Promise.resolve();

  /** @param {Record<string, Drive | null>} changes */
  function correct(changes) {
    for (const [joint, drive] of Object.entries(changes)) {
      if (drive) space.corrections[joint] = drive;
      else delete space.corrections[joint];
    }
    onCorrected();
    /** @param {unknown} reason */
    const warn = (reason) => fill(outcome, [el("span", "eb-caution", `Not saved. ${reason}`)]);
    if (space.cannotRemember) return warn(space.cannotRemember);
    saving = saving // one at a time, so that the last change is the one that stays
      .then(() => post(`${dataset}/joints`, changes))
      .then(
        () => fill(outcome, ["Saved for this dataset."]),
        (error) => warn(error.message),
      );
  }

  /** @param {Joint} joint */
  function row(joint) {
    const { name } = joint;
    const drive = () => driveOf(space, name) ?? { source: null, unit: unitsFor(joint)[0][0], sign: 1, offset: 0 };
    const match = space.drives.find((guess) => guess.joint === name)?.match;
    const guess = match ? `guess, by ${match}` : "at rest";
    const origin = el("span", "eb-muted", name in space.corrections ? "set by you" : guess);
    /** @param {Partial<Drive>} change */
    const set = (change) => {
      correct({ [name]: { ...drive(), ...change } });
      fill(origin, ["set by you"]);
    };
    const reversed = el("input", { type: "checkbox", "aria-label": `Reverse ${name}`, checked: drive().sign < 0 });
    reversed.addEventListener("change", () => set({ sign: reversed.checked ? -1 : 1 }));
    const offset = el("input", {
      type: "number",
      "aria-label": `Offset of ${name}`,
      step: "any",
      value: drive().offset,
    });
    offset.addEventListener("input", () => offset.validity.badInput || set({ offset: offset.valueAsNumber || 0 }));
    const units = unitsFor(joint).map(([unit, { title }]) => [unit, title]);
    return [
      name,
      dimensionMenu(space, `Source of ${name}`, drive().source, "nothing", (source) => set({ source })),
      menu(`Unit of ${name}`, units, drive().unit, (unit) => set({ unit })),
      reversed,
      el("span", {}, offset, joint.kind === "prismatic" ? " mm" : "°"),
      origin,
    ];
  }
  const show = () => fill(rows, [table(["Joint", "Moved by", "Unit", "Reversed", "Offset", ""], joints.map(row))]);
  /** @param {(joint: string) => Drive | null} drive */
  const setAll = (drive) => {
    correct(Object.fromEntries(joints.map(({ name }) => [name, drive(name)])));
    show();
  };
  show();
  const footer = el(
    "div",
    "eb-tools",
    button("eb-button", () => setAll((joint) => driveOf(space, joint) ?? null), "Confirm these"),
    button("eb-button", () => setAll(() => null), "Reset to the guesses"),
    outcome,
  );
  return el("section", {}, el("h3", {}, `Joints of ${space.robot.name}`), ...notes, rows, footer);
}
