/** A fake browser tab, with its own copy of the modules, its own storage and history, and a clock that tests move. */

import { readFileSync } from "node:fs";
import path from "node:path";
import { PATTERNS } from "./lint/joinable.js";

const WEB = path.join(import.meta.dirname, "../../episode_browser/web");
const settle = () => new Promise((resolve) => setTimeout(resolve));

export class Tab {
  window = new EventTarget();
  document = new EventTarget();
  /** The text and options of each notice on screen, by topic. */
  shown = new Map();
  notices = {
    post: (notice, topic = notice.text) => this.shown.set(topic, notice),
    withdraw: (topic) => this.shown.delete(topic),
  };
  isStorageFull = false;
  #now = 0;
  #timers = new Map();
  #lastTimer = 0;
  #position = 0;

  /** `fakes` has the exports of modules that are replaced, by their path in web/. */
  constructor({ url = "http://app/", stored = [], fetch, fakes = {} }) {
    this.history = [url];
    this.location = new URL(url);
    this.stored = new Map(stored);
    this.modules = new Map(Object.entries(fakes));
    const setTimeout = (run, delay = 0) => {
      this.#timers.set(++this.#lastTimer, { run, due: this.#now + Math.max(delay, 0) });
      return this.#lastTimer;
    };
    const write = (position, link) => {
      this.location.href = new URL(link, this.location);
      this.#position = position;
      this.history[position] = this.location.href;
    };
    this.globals = {
      fetch,
      setTimeout,
      clearTimeout: (timer) => this.#timers.delete(timer),
      performance: { now: () => this.#now },
      window: { setTimeout },
      document: this.document,
      location: this.location,
      addEventListener: (...given) => this.window.addEventListener(...given),
      dispatchEvent: (event) => this.window.dispatchEvent(event),
      Element: class {},
      PopStateEvent: class extends Event {
        constructor(type, { state = null } = {}) {
          super(type);
          this.state = state;
        }
      },
      history: {
        replaceState: (state, title, link) => write(this.#position, link),
        pushState: (state, title, link) => {
          this.history.length = this.#position + 1;
          write(this.#position + 1, link);
        },
      },
      sessionStorage: {
        getItem: (key) => this.stored.get(key) ?? null,
        setItem: (key, value) => {
          if (this.isStorageFull && value.length > (this.stored.get(key) ?? "").length) throw new Error("quota");
          this.stored.set(key, value);
        },
      },
    };
  }

  /** Runs a module of web/ with this tab's globals, as the bundler would join it, and returns its exports. */
  load(name) {
    if (!this.modules.has(name)) {
      const [imports, exports] = [new RegExp(PATTERNS.import, "gm"), new RegExp(PATTERNS.export, "gm")];
      const code = readFileSync(path.join(WEB, name), "utf8");
      const names = [...code.matchAll(exports)].map((match) => match[1]);
      const body = code.replace(imports, 'const $1 = $$load("$2");').replace(exports, "");
      const run = new Function("$load", ...Object.keys(this.globals), `"use strict";${body}\nreturn { ${names} };`);
      const load = (other) => this.load(path.posix.join(path.posix.dirname(name), other));
      this.modules.set(name, run(load, ...Object.values(this.globals)));
    }
    return this.modules.get(name);
  }

  /** Lets that many milliseconds pass. */
  async wait(duration = 0) {
    const end = this.#now + duration;
    for (;;) {
      await settle();
      const [next] = [...this.#timers].filter(([, { due }]) => due <= end).sort((a, b) => a[1].due - b[1].due);
      if (!next) break;
      const [timer, { run, due }] = next;
      this.#timers.delete(timer);
      this.#now = due;
      run();
    }
    this.#now = end;
  }

  /** Presses Back (-1) or Forward (1). */
  go(offset) {
    this.#position += offset;
    this.location.href = this.history[this.#position];
    this.window.dispatchEvent(new this.globals.PopStateEvent("popstate"));
  }

  get warnsBeforeLeaving() {
    return !this.window.dispatchEvent(new Event("beforeunload", { cancelable: true }));
  }
}
