/** One episode's player: builds the parts and gives them what they share. */

import { AddressBar, currentLink } from "./address-bar.js";
import { cameraStage } from "./cameras.js";
import { el, isDark } from "./dom.js";
import { counted } from "./format.js";
import { header } from "./header.js";
import { followFindings } from "./judging.js";
import { listenForKeys } from "./keys.js";
import { Notices } from "./notices.js";
import { tabs } from "./panes/tabs.js";
import { leavePickersAfterChoice } from "./pickers.js";
import { Playhead } from "./playhead.js";
import { readout } from "./readout.js";
import { reviewBar } from "./review-bar.js";
import { keepScrolling } from "./scrolling.js";
import { Signals } from "./signals.js";
import { stepFields } from "./step-fields.js";
import { Store } from "./store.js";
import { transport } from "./transport.js";
import { readView } from "./view-link.js";

/** @import { Context, Manifest, State } from "./types.js" */

export class Player {
  #closing = new AbortController();
  #root = el("div", "eb");
  #context;

  /**
   * @param {Manifest} manifest
   * @param {URLSearchParams} link
   * @param {HTMLElement} parent
   * @param {{carried: [string, string][], isContinued: boolean}} before What goes on from the last episode.
   */
  constructor(manifest, link, parent, { carried, isContinued }) {
    this.manifest = manifest;
    parent.append(this.#root);
    const closed = this.#closing.signal;
    // What is carried over and does not fit is dropped without a word, since no link asked for it.
    const { view } = readView(new URLSearchParams([...link, ...carried]), manifest);
    const { problems } = readView(link, manifest);
    /** @type {State} */
    const state = {
      ...view,
      target: view.step,
      playing: false,
      waiting: false,
      loaded: 0,
      judged: null,
      dark: isDark(this.#root),
    };
    const store = new Store(state);
    const notices = new Notices(closed);
    const playhead = new Playhead(manifest, store, notices, closed);
    const signals = new Signals(manifest, store, notices, closed);
    /** @type {Context} */
    const context = { manifest, store, notices, playhead, signals, closed };
    this.#context = context;
    this.addressBar = new AddressBar(manifest, store, notices, closed);

    const refresh = followFindings(context);
    const review = reviewBar(context, this.addressBar, refresh);
    const showHelp = listenForKeys(context, this.addressBar, this.#root, review.keys);
    this.#root.append(header(context, this.addressBar, showHelp, review.buttons), notices.element, review.note);
    this.#root.append(...manifest.notes.map((note) => el("p", "eb-note eb-muted", note)));
    if (manifest.length) this.#root.append(stepFields(context, "above").element);
    if (manifest.length) this.#root.append(cameraStage(context, readout(context), transport(context)));
    this.#root.append(tabs(context, refresh));
    store.watch(["dark"], ({ dark }) => this.#root.classList.toggle("eb-dark", dark));
    keepScrolling(this.#root, context, isContinued);
    leavePickersAfterChoice(closed);
    this.#announce();
    this.#report(problems);
    addEventListener("popstate", () => this.#followLink(), { signal: closed });
    this.#root.ariaBusy = String(!this.addressBar.isOurs);
  }

  get view() {
    return this.#context.store.state;
  }

  get isClosed() {
    return this.#closing.signal.aborted;
  }

  /** @param {Manifest} manifest The same episode, sent again. */
  refresh(manifest) {
    this.manifest.requested = manifest.requested;
    this.#root.ariaBusy = String(!this.addressBar.isOurs);
    this.#context.store.set({ dark: isDark(this.#root) });
    this.addressBar.write();
  }

  close() {
    this.#closing.abort();
    this.#root.remove();
  }

  #followLink() {
    const { store, playhead } = this.#context;
    playhead.pause();
    this.#root.ariaBusy = String(!this.addressBar.isOurs);
    if (!this.addressBar.isOurs) return;
    const { view, problems } = readView(currentLink(), this.manifest);
    const { step, ...rest } = view;
    store.set(rest);
    playhead.seek(step);
    this.#report(problems);
  }

  /** @param {import("./view-link.js").Problem[]} problems */
  #report(problems) {
    const { store, notices } = this.#context;
    for (const { text, fix } of problems) {
      notices.post({ text, action: fix && { label: fix.label, run: () => store.set(fix.change(store.state)) } });
    }
  }

  #announce() {
    const { store, notices, manifest } = this.#context;
    if (manifest.error) notices.post({ text: manifest.error, severity: "error" });
    // A camera that is missing altogether is named beside the others instead.
    const broken = [...manifest.cameras.map(({ error }) => error?.message), manifest.error].flatMap(
      (text) => text ?? [],
    );
    const warnings = manifest.warnings.episode.filter((text) => !broken.some((message) => text.includes(message)));
    if (!warnings.length) return;
    const label = warnings.length > 1 ? `Show ${counted(warnings.length, "warning")}` : undefined;
    notices.post({
      text: warnings[0],
      action: label ? { label, run: () => store.set({ tab: "findings" }) } : undefined,
    });
  }
}
