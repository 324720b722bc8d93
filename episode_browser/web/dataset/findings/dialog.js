/** Shows one finding with its evidence and its remedies, and pages through the others of its kind. */

import { button, dialog, el, fill } from "../../shared/dom.js";
import { evidence } from "../../shared/evidence.js";
import { handledMark } from "../../shared/finding-buttons.js";
import { changeDetector } from "../../shared/store.js";
import { listEpisodes, pager } from "../controls.js";
import { dismissAllButton, dismissButton, fixAllButtons, fixButtons, mendButtons } from "./actions.js";

/** @import { Context, Finding } from "../types.js" */

/** @type {(one: Finding, other: Finding) => boolean} */
const isSame = (one, other) => one.episode === other.episode && one.message === other.message;

/** @type {(context: Context, first: Finding) => HTMLDialogElement} */
export function evidenceDialog(context, first) {
  const { given, store, link } = context;
  const [about, pictures, footer] = [el("div"), el("div", "eb-scrolling"), el("footer", "eb-tools")];
  const paging = pager("finding", turn);
  paging.label.setAttribute("role", "status");
  const element = dialog(first.title, about, pictures, footer);
  element.classList.add("eb-widest", "eb-steady");
  element.querySelector("header h2")?.after(paging.element);
  element.addEventListener("keydown", ({ key }) => turn({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0));
  const [hasTextChanged, hasEvidenceChanged] = [changeDetector(), changeDetector()];
  let [current, at, isDrawn] = [first, 0, false];

  const groupNow = () =>
    store.state.overview?.checks.groups.find(
      ({ findings: [{ check, severity }] }) => check === first.check && severity === first.severity,
    );

  /** @param {number} by */
  function turn(by) {
    current = groupNow()?.findings[at + by] ?? current;
    show();
  }

  /** @type {(group: string, caption: string) => HTMLElement} */
  function linkToGroups(group, caption) {
    const list = () => {
      element.close();
      listEpisodes(store, { group }, "gallery");
    };
    return button("eb-button", list, caption);
  }

  function show() {
    const [group, shown] = [groupNow(), store.state.overview?.checks.shown];
    if (!group || !shown) return element.close();
    if (!hasTextChanged(group, current, shown)) return;
    isDrawn = true;
    const { findings, count } = group;
    // After one is dismissed, the next takes its place.
    const found = findings.findIndex((each) => isSame(each, current));
    at = found < 0 ? Math.min(at, findings.length - 1) : found;
    current = findings[at];
    const { episode, message, why, remedy } = current;
    const total = findings.length < count ? `the first ${findings.length}` : count;
    paging.show(`${at + 1} of ${total}`, at + 1, findings.length);
    paging.element.hidden = count === 1;
    const where = el("b", {}, episode === null ? "Dataset:" : `Episode ${episode}:`);
    fill(about, [el("p", {}, where, " ", message), el("p", "eb-muted", why)]);
    const forAll =
      episode === null || count > 1 ? [...fixAllButtons(context, group, true), dismissAllButton(context, group)] : [];
    fill(footer, [
      el("p", {}, el("b", {}, "What to do"), " ", remedy),
      el(
        "div",
        "eb-tools",
        ...fixButtons(context, current),
        dismissButton(context, current, true),
        handledMark(current),
      ),
      el("div", "eb-tools", ...mendButtons(context, group), ...forAll),
    ]);
    if (element.open && !element.contains(document.activeElement)) element.focus();
    if (!hasEvidenceChanged(episode, message, shown.revision)) return;
    /** @type {import("../../shared/evidence.js").LinkTo} */
    const linkTo = (id, step, ...children) => link.anchor(link.toEpisode(id, { step }), {}, ...children);
    fill(pictures, [evidence(given.urls.dataset, shown, current, linkTo, linkToGroups)]);
  }
  element.tabIndex = -1;
  store.watch(["overview"], () => (element.isConnected || !isDrawn) && show());
  return element;
}
