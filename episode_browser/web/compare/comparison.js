/** The Compare page: its episodes, its link, and a stage that is built anew whenever the alignment changes. */

import { PLAYBACK_HELP, playbackActions } from "../player/playback-keys.js";
import { writeView } from "../player/view-link.js";
import {
  sameParameters,
  currentLink,
  FILTER_KEYS,
  readable,
  REOPEN_INTERVAL_MS,
  WRITE_INTERVAL_MS,
} from "../shared/address.js";
import { el, isDark } from "../shared/dom.js";
import { keysDialog } from "../shared/keyboard.js";
import { Notices } from "../shared/notices.js";
import { EPISODE_FORGOTTEN } from "../shared/request.js";
import { Store } from "../shared/store.js";
import { header, memberList } from "./header.js";
import { listenForPlaybackKeys } from "./keys.js";
import { lettersOf, namesIn, namesOf } from "./link.js";
import { Member } from "./member.js";
import { align } from "./methods.js";
import { nearness } from "./nearness.js";
import { readSetup, writeSetup } from "./setup-link.js";
import { Stage } from "./stage.js";
import { cameraViews } from "./views.js";

/** @typedef {{members: import("./member.js").Given[], problems: string[], requested: Record<string, string>}} Given */

const HELP = [...PLAYBACK_HELP, ["[ ]", "Replace the last episode with the previous or next one"], ["?", "This help"]];
const VIEW_PARAMETERS = [
  "step",
  "range",
  "loop",
  "speed",
  "rate",
  "cameras",
  "signals",
  "curves",
  "normalise",
  "space",
  "path",
  "turn",
];

export class Comparison {
  #closing = new AbortController();
  closed = this.#closing.signal;
  #router;
  #root = el("div", "eb eb-comparison");
  #path = location.pathname;
  /** @type {Stage | undefined} */
  #stage;
  #builds = 0;
  #timer = 0;

  /**
   * @param {Given} given
   * @param {HTMLElement} parent
   * @param {URLSearchParams} link The view to begin with.
   * @param {import("../shared/address.js").Router} router
   */
  constructor(given, parent, link, router) {
    const { closed } = this;
    this.#router = router;
    this.given = given;
    this.notices = new Notices(closed);
    const letters = lettersOf(given.members.map(({ manifest }) => manifest));
    this.members = given.members.map(
      (member, rank) =>
        new Member(member, { rank, count: letters.length, letter: letters[rank] }, this.notices, closed),
    );
    this.views = cameraViews(this.members.map(({ manifest }) => manifest.cameras));
    const { setup, anchors, problems } = readSetup(link, this.members);
    this.setup = new Store(setup);
    /** These are the steps that the link chose, to which the alignment can return. */
    this.moments = setup.align === "moment" ? anchors : null;
    /** These steps of the first episode were searched for in the second's dataset. */
    this.searched = this.moments?.length === 2 ? link.get("nearest") : null;
    const help = keysDialog(HELP);
    parent.append(this.#root);
    const showHelp = () => help.showModal();
    this.#root.append(header(this, showHelp), memberList(this), this.notices.element, help);
    if (this.searched) this.#root.append(nearness(this, this.searched));
    const errors = this.members.flatMap(({ manifest }) => manifest.error ?? []);
    for (const text of [...given.problems, ...problems, ...errors]) this.notices.post({ text });
    const onLoaded = () => {
      const store = this.#stage?.context.store;
      store?.set({ loaded: store.state.loaded + 1 });
    };
    for (const { store } of this.members) store.watch(["loaded"], onLoaded);
    this.setup.watch(["align"], () => (this.#builds ? this.#realign() : this.#build(link, anchors)));
    this.setup.watch(["arrange", "mix"], () => this.#writeSoon());
    this.#listen(showHelp);
    this.refresh(given);
  }

  get isClosed() {
    return this.#closing.signal.aborted;
  }

  /** Says whether the address bar still names these episodes. */
  get #isOurs() {
    const spellings = [new URLSearchParams(this.given.requested), this.#names()].map((link) => String(namesIn(link)));
    return location.pathname === this.#path && spellings.includes(String(namesIn(currentLink())));
  }

  /** @param {Given} given The server has sent the same episodes again. */
  refresh(given) {
    this.given = given;
    const dark = isDark(this.#root);
    this.#root.classList.toggle("eb-dark", dark);
    this.#root.ariaBusy = String(!this.#isOurs);
    this.#stage?.context.store.set({ dark });
    this.#write();
  }

  close() {
    this.#closing.abort();
    clearTimeout(this.#timer);
    this.#stage?.close();
    this.#root.remove();
  }

  /** Returns the full link to what is on screen. */
  link(names = this.#names()) {
    const setup = writeSetup(this.setup.state, this.#stage?.alignment.anchors);
    const searched = this.searched && this.setup.state.align === "moment" ? [["nearest", this.searched]] : [];
    return this.#url([...names, ...this.#filter(), ...setup, ...searched, ...this.#view()]);
  }

  /** @type {(episodes: import("./link.js").Named[], view: string[][]) => void} */
  goToMatch(episodes, view) {
    this.#write();
    const [names, link] = [namesOf(episodes), new URLSearchParams(view)];
    if (String(names) !== String(this.#names())) return this.#router.navigate(this.#url([...names, ...view]));
    // The page would not be built anew for the same episodes.
    this.moments = readSetup(link, this.members).anchors;
    this.setup.set({ align: "moment" });
    this.#build(link, this.moments);
  }

  /**
   * Keeps the view, and the first episode's step if that episode stays.
   * @param {import("./link.js").Named[]} episodes
   */
  goTo(episodes) {
    this.#write();
    const [first, last] = [this.members[0], this.members[this.members.length - 1]];
    const staysFirst =
      episodes[0].id === first.manifest.id && sameParameters(episodes[0].address, first.manifest.address);
    const view = this.#view().filter(([name]) => staysFirst && !["step", "range"].includes(name));
    const filter = sameParameters(episodes[episodes.length - 1].address, last.manifest.address) ? this.#filter() : [];
    const firstStep = staysFirst ? [["first_step", String(first.store.state.step)]] : [];
    const setup = writeSetup(this.setup.state, null);
    this.#router.navigate(this.#url([...namesOf(episodes), ...filter, ...setup, ...view, ...firstStep]));
  }

  /**
   * Counts from the episode in the address bar, so that quick presses add up. It skips those that are already shown.
   * @param {number} offset
   */
  neighbour(offset) {
    const others = this.members.map(({ manifest }) => manifest);
    const { address, id, neighbours } = others.pop() ?? others[0];
    const coming = Number(/\d+$/.exec(currentLink().get("episodes") ?? "")?.[0]);
    const free = neighbours.filter(
      (each) => !others.some((other) => other.id === each && sameParameters(other.address, address)),
    );
    const here = free.indexOf(this.#isOurs ? id : coming);
    return here < 0 || location.pathname !== this.#path ? undefined : free[here + offset];
  }

  /** @param {number} offset */
  replaceLast(offset) {
    const [id, named] = [this.neighbour(offset), this.members.map(({ manifest }) => manifest)];
    if (id !== undefined) this.goTo([...named.slice(0, -1), { address: named[named.length - 1].address, id }]);
  }

  /** @param {Member} member */
  open({ manifest, store }) {
    this.#write();
    const query = new URLSearchParams({ ...manifest.address, step: String(store.state.step) });
    this.#router.navigate(`${this.#path.replace(/compare\/?$/, "episode")}?${readable(query)}`);
  }

  #names() {
    return namesOf(this.members.map(({ manifest }) => manifest));
  }

  #filter() {
    return Object.entries(this.given.requested).filter(([name]) => FILTER_KEYS.includes(name));
  }

  #view() {
    if (!this.#stage) return [...currentLink()].filter(([name]) => VIEW_PARAMETERS.includes(name));
    const { store, manifest } = this.#stage.context;
    const view = writeView(store.state, manifest).filter(
      ([name]) => VIEW_PARAMETERS.includes(name) && name !== "cameras",
    );
    const { cameras } = store.state;
    const listed = (cameras.length ? cameras : [""]).map((name) => ["cameras", name]);
    return [...view, ...(String(cameras) === this.#stage.usualCameras ? [] : listed)];
  }

  /** @param {string[][]} parameters */
  #url(parameters) {
    return `${location.origin}${this.#path}?${readable(new URLSearchParams(parameters))}`;
  }

  #write() {
    if (!this.#stage || !this.#isOurs) return;
    // An episode that could not be read stays in the address bar, so that a reload tries it again.
    const href = this.link(this.given.problems.length ? namesIn(new URLSearchParams(this.given.requested)) : undefined);
    if (location.href !== href) history.replaceState(history.state, "", href);
  }

  #writeSoon() {
    this.#timer ||= window.setTimeout(() => {
      this.#timer = 0;
      this.#write();
    }, WRITE_INTERVAL_MS);
  }

  /** The first episode stays on its step. */
  #realign() {
    const view = this.#view().filter(([name]) => !["step", "range"].includes(name));
    const anchors = this.setup.state.align === "moment" ? this.moments : null;
    this.#stage?.context.clock.pause();
    this.#build(new URLSearchParams([...view, ["first_step", String(this.members[0].store.state.step)]]), anchors);
  }

  /**
   * @param {URLSearchParams} link
   * @param {number[] | null} anchors
   */
  async #build(link, anchors) {
    const build = ++this.#builds;
    const alignment = await align(this.setup.state.align, this.members, anchors);
    if (build !== this.#builds || this.isClosed) return;
    const firstStep = Number(link.get("first_step") ?? NaN);
    if (Number.isInteger(firstStep))
      link.set("step", String(Math.ceil(alignment.placings[0].place(this.members[0].within(firstStep)) - 0.05)));
    this.#stage?.close();
    const stage = new Stage(this, alignment, link, isDark(this.#root));
    this.#stage = stage;
    this.#root.append(stage.element);
    stage.show();
    for (const { text } of stage.problems) this.notices.post({ text });
    if (alignment.caveat) this.notices.post({ text: alignment.caveat, severity: "info" }, "alignment");
    else this.notices.withdraw("alignment");
    stage.context.store.watch(/** @type {any} */ (VIEW_PARAMETERS), () => this.#writeSoon());
    this.#write();
  }

  /** @param {() => void} showHelp */
  #listen(showHelp) {
    const { signal } = this.#closing;
    const own = { "[": () => this.replaceLast(-1), "]": () => this.replaceLast(1), "?": showHelp };
    listenForPlaybackKeys(() => ({ ...(this.#stage && playbackActions(this.#stage.context)), ...own }), signal);
    document.addEventListener("pointerdown", () => this.#write(), { capture: true, signal });
    addEventListener("popstate", () => (this.#root.ariaBusy = String(!this.#isOurs)), { signal });
    let lastReopening = -Infinity;
    const reopen = () => {
      if (performance.now() - lastReopening < REOPEN_INTERVAL_MS) return;
      lastReopening = performance.now();
      this.#write();
      this.#router.runPage();
    };
    addEventListener(EPISODE_FORGOTTEN, reopen, { signal });
    this.#router.onReconnect(signal, this.#router.runPage);
  }
}
