/** Saves the reviews as a file, and imports one after saying what it would change. */

import { button, dialog, el, icon, onceButton } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { download, messageOf, post } from "../../shared/request.js";
import { openDialog, reportChange } from "../changes.js";

/** @import { Context } from "../types.js" */

/** @type {(context: Context, kind: "json" | "csv") => HTMLElement} */
export function saveButton({ given, store, notices }, kind) {
  const url = () => `${given.urls.dataset}/reviews.${kind}?only=${store.state.only}`;
  const save = () => download(url(), `${given.fileStem}-reviews.${kind}`, notices);
  return button("eb-button", save, icon("save"), `Save as ${kind.toUpperCase()}`);
}

/** @param {Context} context */
export function importButton(context) {
  const { given, notices } = context;
  const accept = ".json,.csv,.tsv,.txt";
  const field = el("input", { type: "file", accept, "aria-label": "File of reviews", hidden: true });
  field.addEventListener("change", async () => {
    const chosen = field.files?.[0];
    if (!chosen) return;
    notices.post({ text: `Reading ${chosen.name}…`, severity: "info" }, "review");
    try {
      const query = new URLSearchParams({ name: chosen.name });
      const preview = await post(`${given.urls.dataset}/preview-import?${query}`, chosen);
      // The file is copied, so that what is imported is what was shown, even if it is saved again meanwhile.
      const file = new File([await chosen.arrayBuffer()], chosen.name);
      notices.withdraw("review");
      openDialog(context, importDialog(context, file, preview));
    } catch (error) {
      notices.post({ text: messageOf(error), severity: "error" }, "review");
    }
    field.value = "";
  });
  const browse = button("eb-button", () => field.click(), "Import…");
  return el("span", {}, field, browse);
}

/** @type {(context: Context, file: File, preview: {changed: number, lines: string[], cautions: string[], stamp: string}) => HTMLDialogElement} */
function importDialog(context, file, { changed, lines, cautions, stamp }) {
  const apply = () => {
    const sent = context.reviewing.import(file, stamp);
    reportChange(context, sent, (count) => `Imported changes to ${counted(count, "episode")}.`);
    modal.close();
  };
  const items = [...lines.map((text) => el("li", {}, text)), ...cautions.map((text) => el("li", "eb-caution", text))];
  const modal = dialog(
    `Import ${file.name}`,
    el("p", {}, changed ? `This changes the reviews of ${counted(changed, "episode")}.` : "This would change nothing."),
    el("ul", "eb-effects", ...items),
    el("p", "eb-muted", "What the file leaves empty stays as it is, and no note is erased."),
    el(
      "footer",
      {},
      button("eb-button", () => modal.close(), "Cancel"),
      changed > 0 && onceButton({ class: "eb-button eb-primary", autofocus: true }, apply, "Import"),
    ),
  );
  return modal;
}
