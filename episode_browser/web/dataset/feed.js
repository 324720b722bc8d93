/** Asks how far the scan is, and fetches what is on screen again whenever the server has something new. */

import { anySignal } from "../shared/aborting.js";
import { fetchJson, fetchWithRetries } from "../shared/request.js";
import { watchReviews } from "../shared/reviewing.js";

/** @import { Given, State } from "./types.js" */

const WHILE_SCANNING_MS = 700;
const WHILE_IDLE_MS = { local: 2500, remote: 15000 };

export class Feed {
  #timer = 0;
  #asking = new AbortController();
  #given;
  #store;
  #notices;
  #closed;

  /**
   * @param {Given} given
   * @param {import("../shared/store.js").Store<State>} store
   * @param {import("../shared/notices.js").Notices} notices
   * @param {AbortSignal} closed
   */
  constructor(given, store, notices, closed) {
    this.#given = given;
    this.#store = store;
    this.#notices = notices;
    this.#closed = closed;
    this.follow(
      () => "overview",
      [],
      (overview) => store.set({ overview }),
    );
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh(), { signal: closed });
    watchReviews(given.urls.lastReview, closed, () => this.refresh());
    this.refresh();
  }

  /**
   * Files are named from the dataset's folder on. Commands need whole paths.
   * @type {(key: string, value: unknown) => unknown}
   */
  #shorten = (key, value) =>
    typeof value === "string" && key !== "text" && key !== "task" ? this.withoutFolder(value) : value;

  /** @param {string} text */
  withoutFolder(text) {
    const { folder, name, address } = this.#given;
    const within = text.replaceAll(`${folder ?? address.source}/`, "");
    return folder ? within.replaceAll(folder, name) : within;
  }

  async refresh() {
    clearTimeout(this.#timer);
    this.#asking.abort();
    this.#asking = new AbortController();
    const signal = anySignal(this.#closed, this.#asking.signal);
    const progress = await fetchJson(`${this.#given.urls.dataset}/progress`, signal, this.#notices);
    if (!progress) return;
    this.#store.set({ progress, version: progress.version });
    const pause = progress.isRunning ? WHILE_SCANNING_MS : WHILE_IDLE_MS[this.#given.isRemote ? "remote" : "local"];
    this.#timer = window.setTimeout(() => document.hidden || this.refresh(), pause);
  }

  /**
   * Keeps something up to date, one request at a time. `show` gets only answers to the route that is wanted now.
   * @param {(state: State) => string | false} route False while it is not on screen.
   * @param {(keyof State)[]} keys What the route depends on.
   * @param {(answer: any) => void} show Not called again for the same answer.
   * @param {(message: string) => void} [showFailure]
   * @returns {() => void} Fetches it now.
   */
  follow(route, keys, show, showFailure) {
    let [isBusy, fetched, shown] = [false, "", ""];
    const update = async () => {
      const [path, { version }] = [route(this.#store.state), this.#store.state];
      if (isBusy || !path || !version || fetched === `${version} ${path}`) return;
      isBusy = true;
      /** @param {Response} response */
      const read = async (response) => ({ ok: response.ok, text: await response.text() });
      const url = `${this.#given.urls.dataset}/${path}`;
      const answer = await fetchWithRetries(url, this.#closed, read, this.#notices, Boolean(showFailure));
      isBusy = false;
      if (!answer) return;
      if (path === route(this.#store.state)) {
        fetched = `${version} ${path}`;
        if (shown !== (shown = path + answer.text)) {
          if (answer.ok) show(JSON.parse(answer.text, this.#shorten));
          else showFailure?.(this.withoutFolder(answer.text));
        }
      }
      update();
    };
    this.#store.watch(["version", ...keys], update);
    return update;
  }
}
