/** Sends a change to the reviews from the Dataset page, and reports the result. */

import { inviteToSign } from "../shared/author.js";
import { showOnce } from "../shared/dom.js";
import { counted } from "../shared/format.js";

/** @import { Context } from "./types.js" */
/** @import { Receipt } from "../shared/outbox.js" */

const SAVING_NOTICE_MS = 400;

/**
 * A refusal is reported by the outbox.
 * @param {Context} context
 * @param {Promise<Receipt | undefined>} change
 * @param {(changed: number) => string} [describe] Without it, success is not announced.
 */
export async function reportChange(context, change, describe) {
  const { given, store, notices } = context;
  const slow = setTimeout(() => notices.post({ text: "Saving…", severity: "info" }, "review"), SAVING_NOTICE_MS);
  const receipt = await change;
  clearTimeout(slow);
  notices.withdraw("review");
  inviteToSign(store.state.overview?.reviews.signing, given.isShared, notices);
  if (!receipt || !describe) return;
  const text = receipt.changed ? describe(receipt.changed) : "Nothing was changed: the reviews already say so.";
  const action = receipt.changed ? { label: "Undo", run: () => undo(context) } : undefined;
  notices.post({ text, severity: "info", action }, "review");
}

/**
 * Changes many episodes and ends the selection, so that the next key does not act on them again.
 * @param {Context} context
 * @param {import("../shared/reviewing.js").Target} target
 * @param {object} edit
 * @param {{label: string, done: string}} words `label` names the change, and `done` stands before the count of episodes.
 */
export function changeInBulk(context, target, edit, { label, done }) {
  const sent = context.reviewing.edit(target, edit, label);
  reportChange(context, sent, (changed) => `${done} ${counted(changed, "episode")}.`);
  context.store.set({ selected: [] });
}

/** @param {Context} context */
export async function undo({ reviewing, notices }) {
  const text = await reviewing.undo();
  if (text) notices.post({ text, severity: "info" }, "review");
}

/** @type {(context: Context, dialog: HTMLDialogElement) => void} */
export const openDialog = ({ notices }, dialog) => showOnce(dialog, notices.element);
