/** What the two sections of the Evaluate tab share. */

import { el, icon } from "../../shared/dom.js";
import { messageOf, OutageError, RefusalError } from "../../shared/request.js";

/** @import { Context, State } from "../types.js" */

const AGAIN_MS = { soon: 700, later: 2500 };

/**
 * Keeps something up to date while the tab is shown, one request at a time. Unlike the feed, it can go on asking while
 * the dataset's version stands still, as it does while another dataset is scanned.
 * @template Answer
 * @param {Context} context
 * @param {(keyof State)[]} keys An answer is dropped if one of these has changed since it was asked for.
 * @param {() => Promise<Answer>} ask
 * @param {(answer: Answer) => "soon" | "later" | undefined} show It returns when to ask again in any case.
 * @param {(message: string) => void} showFailure
 */
export function keepUpdated({ store, closed }, keys, ask, show, showFailure) {
  let [isBusy, isStale, timer] = [false, false, 0];
  const question = () => JSON.stringify(keys.map((key) => store.state[key]));
  async function update() {
    clearTimeout(timer);
    isStale = isBusy;
    if (isBusy || closed.aborted || store.state.tab !== "evaluate" || !store.state.version) return;
    isBusy = true;
    const asked = question();
    /** @type {keyof typeof AGAIN_MS | undefined} */
    let again;
    try {
      const answer = await ask();
      if (!closed.aborted && asked === question()) again = show(answer);
    } catch (error) {
      // The feed reports an outage, and has a restarted server open the dataset again.
      const isPassing = error instanceof OutageError || (error instanceof RefusalError && error.status === 404);
      if (!isPassing) showFailure(messageOf(error));
      again = "later";
    }
    isBusy = false;
    if (isStale) update();
    else if (again) timer = window.setTimeout(() => document.hidden || update(), AGAIN_MS[again]);
  }
  store.watch(["tab", "version", ...keys], update);
  document.addEventListener("visibilitychange", () => document.hidden || update(), { signal: closed });
}

/**
 * Returns a field with a button.
 * @param {{label: string, placeholder: string, action: string}} words
 * @param {(text: string) => void} onSubmit
 */
export function fieldForm({ label, placeholder, action }, onSubmit) {
  const field = el("input", {
    type: "text",
    "aria-label": label,
    placeholder,
    spellcheck: "false",
    autocomplete: "off",
  });
  const submit = el("button", { type: "submit", class: "eb-button" }, action);
  const element = el("form", "eb-tools eb-field-form", field, submit);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    onSubmit(field.value.trim());
  });
  return { element, field, submit };
}

/** @type {(text: string) => HTMLElement} */
export const warningLine = (text) => el("p", "eb-caution", icon("warning"), " ", text);

/** @type {(text: string) => HTMLElement} */
export const problemLine = (text) => el("p", { class: "eb-refused", role: "alert" }, icon("error"), " ", text);

/** @type {(text: string) => HTMLElement} */
export const noteLine = (text) => el("p", "eb-muted", text);
