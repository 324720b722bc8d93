/** The moments at which the shown policies are furthest from the recording, and the way from one to the next. */

import { el, iconButton, setText } from "../../shared/dom.js";
import { rowAt } from "../predictions.js";

/** @import { Context } from "../types.js" */

/**
 * Returns those of the range, the worst first. A step at which several policies go wrong comes once.
 * @param {Context} context
 */
function worstMoments({ predictions, signals }) {
  const [first, last] = signals.span();
  const moments = predictions
    .shown()
    .flatMap(({ name, chunks }) =>
      chunks.worst.map((step) => ({ name, step, error: chunks.errors[rowAt(chunks, step)] ?? 0 })),
    )
    .filter(({ step }) => step >= first && step <= last)
    .sort((one, other) => other.error - one.error);
  return moments.filter(({ step }, at) => moments.findIndex((other) => other.step === step) === at);
}

/** @type {(context: Context, direction: 1 | -1) => Promise<void>} */
export async function goToWorst(context, direction) {
  const { predictions, store, clock, closed } = context;
  if (!store.state.hasPredictions) await predictions.arrived;
  const steps = worstMoments(context).map(({ step }) => step);
  if (!steps.length || closed.aborted) return;
  const { worstVisited, target } = store.state;
  // A link may have opened on the worst moment, and the key should then lead on.
  const at = steps.indexOf(worstVisited ?? (target === steps[0] ? target : NaN));
  const step = at < 0 ? steps[0] : steps[(at + direction + steps.length) % steps.length];
  store.set({ worstVisited: step });
  clock.goTo(step);
}

/** @param {Context} context */
export function worstControls(context) {
  const { store } = context;
  const caption = el("output", { class: "eb-counter", "aria-label": "Worst moment" });
  const buttons = [
    iconButton("back", "Previous worst moment", () => goToWorst(context, -1), "Shift+W"),
    iconButton("forward", "Next worst moment", () => goToWorst(context, 1), "W"),
  ];
  /** @type {ReturnType<typeof worstMoments>} */
  let moments = [];
  function show() {
    const at = moments.findIndex(({ step }) => step === store.state.target);
    const isVisited = at >= 0 && moments[at].step === store.state.worstVisited;
    setText(caption, isVisited ? `Worst ${at + 1} of ${moments.length}: ${moments[at].name}` : "Worst moments");
    caption.classList.toggle("eb-muted", !isVisited);
  }
  store.watch(["hasPredictions", "policies", "range"], () => {
    moments = worstMoments(context);
    for (const each of buttons) each.disabled = !moments.length;
    show();
  });
  store.watch(["target", "worstVisited"], show);
  return el("div", "eb-controls eb-worst", caption, ...buttons);
}
