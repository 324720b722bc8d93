/** One finding with its evidence and its remedies. It leads on to the others of its kind. */

import { dialog, el, fill, iconButton } from "../../shared/dom.js";
import { evidence } from "../../shared/evidence.js";
import { dismissAllButton, dismissButton, fixAllButtons, fixButtons } from "./actions.js";

/** @import { Context, Finding } from "../types.js" */

/** @type {(one: Finding, other: Finding) => boolean} */
const isSame = (one, other) => one.episode === other.episode && one.message === other.message;

/** @type {(context: Context, first: Finding) => HTMLDialogElement} */
export function evidenceDialog(context, first) {
  const { given, store, link } = context;
  const [about, pictures, footer] = [el("div"), el("div"), el("footer", "eb-tools")];
  const place = el("span", { class: "eb-muted", role: "status" });
  const [back, on] = [
    iconButton("back", "Previous finding", () => turn(-1)),
    iconButton("forward", "Next finding", () => turn(1)),
  ];
  const pager = el("div", "eb-tools", place, el("div", "eb-pager", back, on));
  const element = dialog(first.title, about, pictures, footer);
  element.classList.add("eb-widest");
  element.querySelector("header h2")?.after(pager);
  element.addEventListener("keydown", ({ key }) => turn({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0));
  let [current, at, drawn, pictured] = [first, 0, "", ""];

  const groupNow = () =>
    store.state.overview?.checks.groups.find(
      ({ findings: [{ check, severity }] }) => check === first.check && severity === first.severity,
    );

  /** @param {number} by */
  function turn(by) {
    current = groupNow()?.findings[at + by] ?? current;
    show();
  }

  function show() {
    const [group, shown] = [groupNow(), store.state.overview?.checks.shown];
    if (!group || !shown) return element.close();
    if (drawn === (drawn = JSON.stringify([group, current, shown]))) return;
    const { findings, count } = group;
    // After one is dismissed, the next takes its place.
    const found = findings.findIndex((each) => isSame(each, current));
    at = found < 0 ? Math.min(at, findings.length - 1) : found;
    const { episode, message, why, remedy, handled } = (current = findings[at]);
    fill(place, [`${at + 1} of ${findings.length < count ? `the first ${findings.length}` : count}`]);
    [back.disabled, on.disabled, pager.hidden] = [at === 0, at === findings.length - 1, count === 1];
    const where = el("b", {}, episode === null ? "Dataset:" : `Episode ${episode}:`);
    fill(about, [el("p", {}, where, " ", message), el("p", "eb-muted", why)]);
    const forAll =
      episode === null || count > 1 ? [...fixAllButtons(context, group), dismissAllButton(context, group)] : [];
    fill(footer, [
      el("p", {}, el("b", {}, "What to do"), " ", remedy),
      handled && el("span", "eb-handled", handled),
      ...fixButtons(context, current),
      dismissButton(context, current, true),
      el("div", "eb-tools", ...forAll),
    ]);
    if (element.open && !element.contains(document.activeElement)) element.focus();
    if (pictured === (pictured = JSON.stringify([episode, message, shown.revision]))) return;
    /** @type {import("../../shared/evidence.js").LinkTo} */
    const linkTo = (id, step, ...children) => link.anchor(link.toEpisode(id, { step }), {}, ...children);
    fill(pictures, [evidence(given.urls.dataset, shown, current, linkTo)]);
  }
  element.tabIndex = -1;
  store.watch(["overview"], () => (element.isConnected || !drawn) && show());
  return element;
}
