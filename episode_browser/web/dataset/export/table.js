/** The recipe's table. Its rows are kept and updated, so that an answer of the server disturbs no click and no typing. */

import { button, el, fill, icon, iconButton, setText } from "../../shared/dom.js";
import { changeDetector } from "../../shared/store.js";
import { adder, dropDown, removableChip, textInput, tickBox } from "./inputs.js";

/** @import { Dimension, Editing, Feature, Table } from "./types.js" */

const HEADINGS = ["Name in the export", "From", "Written as", "Shift", "Order"];
const SHIFT_HELP = "With a shift of n, row t takes the value of step t + n. Rows that then lack a value are left out.";
/** @type {Record<string, string>} */
const SECTIONS = { cameras: "Cameras", others: "Other fields", rest: "Not proposed" };
const MOST_UNFOLDED = 8;
/** @type {[string, string][]} */
const FLIPS = [
  ["", "No flip"],
  ["vertical", "Top to bottom"],
  ["horizontal", "Left to right"],
  ["both", "Turn by 180°"],
];

/** @type {(steps: number | null) => string} */
const signed = (steps) => (steps ? `${steps > 0 ? "+" : ""}${steps}` : "");

export class RecipeTable {
  #body = el("tbody");
  element = el(
    "table",
    { class: "eb-table eb-recipe-table", "aria-label": "Features" },
    el("thead", {}, el("tr", {}, ...HEADINGS.map((text) => el("th", { title: text === "Shift" && SHIFT_HELP }, text)))),
    this.#body,
  );
  /** @type {Map<string, any>} */
  #rows = new Map();
  /** @type {Map<string, boolean>} It says which sections and features are unfolded. */
  #isOpen = new Map();
  #showAgain = () => {};
  #send;

  /** @param {Editing} editing */
  constructor({ send }) {
    this.#send = send;
  }

  /** @type {(table: Table, writtenAs: Record<string, string>) => void} */
  show(table, writtenAs) {
    this.#showAgain = () => this.show(table, writtenAs);
    const [before, rows] = [this.#rows, new Map()];
    /** @type {<Row>(key: string, make: () => Row) => Row} */
    const row = (key, make) => {
      const own = rows.has(key) ? `${key} ${rows.size}` : key; // A file may name a dimension twice.
      return rows.set(own, before.get(own) ?? make()).get(own);
    };
    for (const section of new Set(table.features.map((each) => each.section))) {
      const features = table.features.filter((each) => each.section === section);
      const isShort = section === "rest" ? features.some((each) => each.chosen) : features.length <= MOST_UNFOLDED;
      if (!this.#isOpen.has(section)) this.#isOpen.set(section, section === "cameras" || isShort);
      const isOpen = Boolean(this.#isOpen.get(section));
      if (SECTIONS[section])
        row(section, () => sectionRow(SECTIONS[section], () => this.#toggle(section))).show(features, isOpen);
      for (const feature of isOpen ? features : []) {
        const { key, name } = feature;
        /** @param {object} edit */
        const send = (edit) => this.#send({ row: key, ...edit });
        const isUnfolded = Boolean(this.#isOpen.get(key));
        const mayMove = section !== "vectors" && features.length > 1;
        const remark = (feature.chosen && writtenAs[name]) || feature.remark;
        row(key, () => featureRow(feature, send, () => this.#toggle(key))).show(
          { ...feature, remark, mayMove },
          isUnfolded,
        );
        if (isUnfolded && feature.mayJoin) row(`${key}\n`, () => joiningRow(send)).show(feature, table.signals);
        for (const each of isUnfolded ? feature.dimensions : [])
          row(`${key}\n${each.selector}`, () => dimensionRow(each.selector, send)).show(each);
      }
    }
    this.#rows = rows;
    arrange(
      this.#body,
      [...rows.values()].map((each) => each.element),
    );
  }

  /** @param {string} key */
  #toggle(key) {
    this.#isOpen.set(key, !this.#isOpen.get(key));
    this.#showAgain();
  }
}

/** @type {(parent: HTMLElement, children: HTMLElement[]) => void} */
function arrange(parent, children) {
  const [focused, wanted] = [parent.querySelector(":focus"), new Set(/** @type {Element[]} */ (children))];
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  for (const [at, child] of children.entries())
    if (parent.children[at] !== child) parent.insertBefore(child, parent.children[at] ?? null);
  if (focused instanceof HTMLElement && !focused.matches(":focus")) focused.focus();
}

/** @type {(title: string, toggle: () => void) => {element: HTMLElement, show: (features: Feature[], isOpen: boolean) => void}} */
function sectionRow(title, toggle) {
  const count = el("span", "eb-muted");
  const opener = button("eb-unfold", toggle, icon("forward"), title, count);
  return {
    element: el("tr", "eb-recipe-section", el("th", { colspan: HEADINGS.length }, opener)),
    show(features, isOpen) {
      opener.ariaExpanded = String(isOpen);
      setText(count, `${features.filter((each) => each.chosen).length} of ${features.length} exported`);
    },
  };
}

/**
 * Returns a row with the controls that features and dimensions have in common.
 * @param {(edit: object) => void} send
 * @param {{opener?: HTMLElement, remark?: HTMLElement}} more
 */
function editableRow(send, { opener, remark }) {
  const box = tickBox((value) => send({ do: "tick", value }));
  const name = textInput({ maxlength: 200 }, (value) => send({ do: "rename", value }));
  const shift = textInput({ class: "eb-number", title: SHIFT_HELP }, (value) => send({ do: "shift", value }));
  /** @param {number} value */
  const move = (value) => send({ do: "move", value });
  const up = iconButton("down", "Move up", () => move(-1), "Alt+↑");
  const down = iconButton("down", "Move down", () => move(1), "Alt+↓");
  const [origin, order] = [el("td", { colspan: !remark && 2 }), el("div", "eb-order", up, down)];
  const head = el("th", { scope: "row" }, el("div", {}, opener, box, name.element));
  const element = el(
    "tr",
    {},
    head,
    origin,
    remark && el("td", {}, remark),
    el("td", {}, shift.element),
    el("td", {}, order),
  );
  element.addEventListener("keydown", (event) => {
    const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!by || !event.altKey || order.hidden) return;
    event.preventDefault();
    move(by);
  });
  /** @param {{label: string, name: string, origin: string, isChosen: boolean, shift: number | null, mayMove: boolean}} shown */
  function show({ label, isChosen, ...shown }) {
    element.classList.toggle("eb-unticked", !isChosen);
    Object.assign(box, { checked: isChosen, ariaLabel: `Export ${label}` });
    name.show(shown.name);
    Object.assign(name.element, { disabled: !isChosen, title: shown.name, ariaLabel: `Name of ${label}` });
    shift.show(signed(shown.shift), shown.shift === null ? "mixed" : "0");
    Object.assign(shift.element, { hidden: !isChosen, ariaLabel: `Shift of ${label}` });
    // A long name breaks between its words.
    const words = shown.origin.split(/(?=[/.])/).flatMap((word) => [el("wbr"), word]);
    if (origin.title !== shown.origin) fill(origin, words);
    origin.title = shown.origin;
    [up.ariaLabel, down.ariaLabel] = [`Move ${label} up`, `Move ${label} down`];
    order.hidden = !isChosen || !shown.mayMove;
  }
  return { element, box, show };
}

/** @type {(first: Feature, send: (edit: object) => void, toggle: () => void) => {element: HTMLElement, show: (feature: Feature & {mayMove: boolean}, isOpen: boolean) => void}} */
function featureRow(first, send, toggle) {
  const [opener, text] = [button("eb-unfold", toggle, icon("forward")), el("p")];
  const flip = dropDown("Flip", FLIPS, (value) => send({ do: "flip", value }));
  const swap = tickBox((value) => send({ do: "swap", value }));
  const picture = el("div", "eb-tools", flip, el("label", { title: "Exchange red and blue" }, swap, "Red ↔ blue"));
  const row = editableRow(send, { opener, remark: el("div", "eb-remark", text, first.kind === "camera" && picture) });
  return {
    element: row.element,
    show(feature, isOpen) {
      const { name, origin, chosen, width, section, dimensions } = feature;
      // The label of a row must not change while the user renames it.
      const label = section === "vectors" ? name : origin;
      row.show({ label, name, origin, isChosen: chosen > 0, shift: feature.shift, mayMove: feature.mayMove });
      row.box.indeterminate = chosen > 0 && chosen < width;
      row.box.checked &&= !row.box.indeterminate;
      row.box.disabled = !chosen && (!width || feature.kind === "unusable");
      Object.assign(opener, { ariaExpanded: String(isOpen), ariaLabel: `Dimensions of ${label}`, title: "Dimensions" });
      opener.disabled = !feature.mayJoin && dimensions.length < 2;
      setText(text, feature.remark);
      text.title = feature.remark;
      picture.hidden = !chosen;
      Object.assign(flip, { value: feature.flip ?? "", ariaLabel: `Flip ${label}` });
      Object.assign(swap, { checked: feature.swapsRedBlue, ariaLabel: `Exchange red and blue in ${label}` });
    },
  };
}

/** @type {(selector: string, send: (edit: object) => void) => {element: HTMLElement, show: (dimension: Dimension) => void}} */
function dimensionRow(selector, send) {
  const { element, show } = editableRow((edit) => send({ dimension: selector, ...edit }), {});
  element.classList.add("eb-recipe-dimension");
  return { element, show: (dimension) => show({ ...dimension, label: selector, origin: selector, mayMove: true }) };
}

/** @type {(send: (edit: object) => void) => {element: HTMLElement, show: (feature: Feature, signals: string[]) => void}} */
function joiningRow(send) {
  const [tools, hasChanged] = [el("div", "eb-tools"), changeDetector()];
  /** @type {(field: string, value: boolean) => void} */
  const join = (field, value) => send({ do: "join", field, value });
  return {
    element: el("tr", "eb-recipe-dimension", el("td", { colspan: HEADINGS.length }, tools)),
    show({ name, fields }, signals) {
      if (!hasChanged(name, fields, signals)) return;
      const hadFocus = tools.matches(":focus-within");
      const others = signals.filter((each) => !fields.includes(each));
      const add = adder(`Add a field to ${name}`, others, (field) => join(field, true));
      fill(tools, [add, ...fields.map((field) => removableChip(field, () => join(field, false)))]);
      if (hadFocus) add.focus();
    },
  };
}
