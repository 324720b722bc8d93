/** Adds and removes the user's own files of columns. */

import { button, dialog, el, fill, onceButton, setText } from "../shared/dom.js";
import { fetchJson, messageOf, post } from "../shared/request.js";

/** @import { Context } from "./types.js" */

/**
 * @typedef {{name: string, summary: string, warnings: string[]}} ColumnFile
 *
 * @typedef {object} ColumnFiles
 * @property {ColumnFile[]} files
 * @property {string | null} added The name of the file that this request has added.
 * @property {string | null} problem Why the remembered files cannot be read.
 * @property {string | null} cannotChange
 * @property {number} largest In bytes.
 */

const EXAMPLE = "episode,loss,operator\n0,0.31,Ann\n1,0.12,Bob";

/** @type {(context: Context) => HTMLDialogElement} */
export function columnsDialog({ given, feed, notices, closed }) {
  const url = given.urls.dataset;
  const field = el("input", { type: "file", multiple: true, "aria-label": "File of columns", hidden: true });
  const choose = button({ class: "eb-button eb-primary", autofocus: true }, () => field.click(), "Choose a file…");
  const target = el("div", "eb-drop-target", field, choose, el("span", "eb-muted", "or drop it here"));
  const status = el("p", { class: "eb-muted", role: "status" });
  const failures = el("div", { class: "eb-column-failures", role: "alert" });
  const list = el("ul", { class: "eb-column-files", "aria-label": "Files of columns" });
  /** @type {ColumnFiles | undefined} */
  let known;
  /** Each request waits for the one before, so that files count in the order in which they were given. */
  let queue = fetchJson(`${url}/column-files`, closed, notices).then((answer) => answer && show(answer));

  /** @param {ColumnFiles} answer */
  function show(answer) {
    known = answer;
    target.hidden = Boolean(answer.cannotChange);
    const note = answer.cannotChange && `You cannot add or remove columns. ${answer.cannotChange}`;
    setText(status, answer.problem ?? note ?? (answer.added ? `Added ${answer.added}.` : ""));
    fill(list, answer.files.map(row).reverse());
  }

  /** @param {ColumnFile} file */
  function row({ name, summary, warnings }) {
    /** @type {HTMLButtonElement} */
    const removal = onceButton(
      { class: "eb-button", "aria-label": `Remove ${name}` },
      () => remove(name, removal),
      "Remove",
    );
    const lines = [el("p", {}, summary), ...warnings.map((text) => el("p", "eb-caution", text))];
    return el("li", {}, el("div", {}, el("h3", {}, name), ...lines), !known?.cannotChange && removal);
  }

  /** @type {(doing: string, send: () => Promise<ColumnFiles>) => void} */
  function change(doing, send) {
    queue = queue.then(async () => {
      setText(status, doing);
      try {
        show(await send());
      } catch (error) {
        if (known) show({ ...known, added: null });
        if (modal.open) failures.append(el("p", {}, messageOf(error)));
        else notices.post({ text: messageOf(error), severity: "error" }, "columns");
      }
      feed.refresh();
    });
  }

  /** @param {File[]} files */
  function add(files) {
    fill(failures, []);
    for (const file of files)
      change(`Reading ${file.name}…`, async () => {
        if (known && file.size > known.largest) {
          const limit = `${known.largest / 2 ** 20} MB`;
          throw new Error(`${file.name} is over the limit of ${limit}. Save it as parquet, or split it by episodes.`);
        }
        return post(`${url}/add-columns?${new URLSearchParams({ name: file.name })}`, file);
      });
  }

  /** @type {(name: string, pressed: HTMLButtonElement) => void} */
  function remove(name, pressed) {
    pressed.disabled = true;
    choose.focus();
    fill(failures, []);
    change(`Removing ${name}…`, () => post(`${url}/remove-columns`, { name }));
  }

  const modal = dialog(
    "Your columns",
    el(
      "p",
      {},
      "A CSV, JSON Lines or parquet table with a column ",
      el("b", {}, "episode"),
      ". If it also has ",
      el("b", {}, "step"),
      ", its values become curves in the player.",
    ),
    el("pre", {}, EXAMPLE),
    target,
    status,
    failures,
    list,
  );
  modal.classList.add("eb-columns-dialog");
  field.addEventListener("change", () => {
    add([...(field.files ?? [])]);
    field.value = "";
  });
  // Without these the browser would leave the page, to show the file.
  for (const type of ["dragover", "dragleave", "drop"])
    modal.addEventListener(type, (event) => {
      event.preventDefault();
      target.classList.toggle("eb-is-over", type === "dragover");
    });
  modal.addEventListener("drop", ({ dataTransfer }) => known?.cannotChange || add([...(dataTransfer?.files ?? [])]));
  return modal;
}
