/** The first frames of a scene's episodes in one picture, which shows where objects start, and where they never do. */

import { anySignal } from "../../shared/aborting.js";
import { choice, el, fill, onceButton, setText, visibilityObserver } from "../../shared/dom.js";
import { counted } from "../../shared/format.js";
import { failureNotice, fetchJson, post } from "../../shared/request.js";
import { changeDetector } from "../../shared/store.js";
import { partialMark } from "../scan-bar.js";

/** @import { Context } from "../types.js" */
/** @import { DrawnFrames, FirstFrames } from "./types.js" */

const TITLE = "Where objects start";
const POLL_MS = 600;
/** The server cancels work that no page waits for, and the next request starts it again. */
const UNDER_WAY = ["waiting", "running", "cancelled"];
const NAMED_EPISODES = 8;
/** Where more than this share of the usual frame is cut out, the overlay is crowded. */
const CROWDED = 0.2;

/** @param {Context} context */
export function firstFrames(context) {
  const { given, store, notices, closed } = context;
  const chosen = { camera: "", scene: "" };
  const address = () => `${given.urls.dataset}/first-frames?${new URLSearchParams(chosen)}`;
  let [isVisible, timer, asking] = [false, 0, new AbortController()];

  async function refresh() {
    clearTimeout(timer);
    asking.abort();
    if (!isVisible) return;
    asking = new AbortController();
    /** @type {FirstFrames | undefined} */
    const answer = await fetchJson(address(), anySignal(closed, asking.signal), notices);
    if (!answer) return;
    show(answer);
    if (UNDER_WAY.includes(answer.state)) timer = window.setTimeout(refresh, POLL_MS);
  }
  /** @type {(key: keyof typeof chosen, label: string) => HTMLSelectElement} */
  function menu(key, label) {
    const select = el("select", { "aria-label": label, hidden: true });
    select.addEventListener("change", () => {
      chosen[key] = select.value;
      picture.show(null);
      refresh();
    });
    return select;
  }
  const [cameras, scenes] = [menu("camera", "Camera of the overlay"), menu("scene", "Scene of the overlay")];
  const picture = overlayPicture(context);
  const start = () => post(address(), {}).then(refresh, (error) => notices.post(failureNotice(error), "overlay"));
  const [extent, meter] = [el("span"), el("progress", { "aria-label": "First frames", hidden: true })];
  const [status, remarks] = [el("div", "eb-overlay-status eb-awaited"), el("div", "eb-muted")];
  const element = el(
    "figure",
    { class: "eb-overlay", "aria-label": TITLE, hidden: true },
    el("figcaption", {}, el("b", {}, TITLE), extent, meter, picture.switch),
    el("div", "eb-tools", scenes, cameras),
    status,
    picture.element,
    remarks,
  );

  const [haveMenusChanged, hasStatusChanged, haveRemarksChanged] = [
    changeDetector(),
    changeDetector(),
    changeDetector(),
  ];
  /** @param {FirstFrames} answer */
  function show(answer) {
    const { state, drawn, count, done, total } = answer;
    if (haveMenusChanged(answer.cameras, answer.camera, answer.scenes, answer.scene)) {
      const names = answer.cameras.map((name) => [name, name]);
      offer(cameras, answer.camera ? names : [["", "The steadiest camera"], ...names], answer.camera ?? "");
      cameras.hidden = names.length < 2;
      offer(
        scenes,
        answer.scenes.map(([scene, size]) => [String(scene), `Scene ${scene} (${counted(size, "episode")})`]),
        String(answer.scene),
      );
      scenes.hidden = answer.scenes.length < 2;
    }
    Object.assign(meter, { hidden: state !== "running", max: total || 1, value: done });
    const all = counted(count, "episode");
    fill(extent, [
      drawn &&
        (drawn.held < count
          ? partialMark(`${drawn.held.toLocaleString("en")} of ${all}`)
          : el("span", "eb-muted", `in ${all}`)),
    ]);
    picture.show(drawn);
    const [sentence, caption] = drawn && state !== "failed" ? [] : statusOf(answer);
    status.hidden = !sentence;
    status.classList.toggle("eb-awaited", UNDER_WAY.includes(state));
    if (hasStatusChanged(sentence, caption))
      fill(status, [el("span", {}, sentence), caption && onceButton("eb-button", start, caption)]);
    if (haveRemarksChanged(drawn?.usualShare, state, answer.unlike, answer.unreadable, answer.scenes))
      fill(remarks, drawn && state === "done" ? remarksOn(context, answer, drawn) : []);
  }

  store.watch(["overview"], ({ overview }) => (element.hidden = !overview?.about.cameras.length));
  store.watch(["version"], refresh);
  visibilityObserver(closed, (_, visible) => {
    isVisible = visible;
    refresh();
  }).observe(element);
  return element;
}

/** @type {(select: HTMLSelectElement, options: string[][], value: string) => void} */
function offer(select, options, value) {
  fill(
    select,
    options.map(([each, caption]) => Object.assign(el("option", {}, caption), { value: each })),
  );
  select.value = value;
}

/**
 * Returns what stands in for the picture, and the caption of a button that starts the work.
 * @param {FirstFrames} answer
 */
function statusOf({ state, total, cost, failure, unlike }) {
  if (state === "waiting") return ["Waiting for the scan to tell the scenes apart…"];
  if (UNDER_WAY.includes(state)) return ["Reading the first frames…"];
  if (state === "failed") return [failure ?? "", "Try again"];
  if (state === "offered")
    return [
      `This fetches the first frames of ${counted(total, "episode")}. It stops early if that passes ${cost}.`,
      "Fetch and overlay them",
    ];
  return [
    unlike.length
      ? "These first frames have too little in common to be overlaid."
      : "No first frame of this camera can be read in colour.",
  ];
}

/** @type {(context: Context, answer: FirstFrames, drawn: DrawnFrames) => (HTMLElement | false)[]} */
function remarksOn({ link, store }, { unlike, unreadable, scenes }, { counts, held, usualShare }) {
  /** @type {(cause: string, ids: number[]) => HTMLElement | false} */
  function leftOut(cause, ids) {
    const links = ids.slice(0, NAMED_EPISODES).flatMap((id) => [" ", link.anchor(link.toEpisode(id), {}, String(id))]);
    const rest = ids.length > NAMED_EPISODES && ` and ${(ids.length - NAMED_EPISODES).toLocaleString("en")} more`;
    return ids.length > 0 && el("p", {}, `Left out, ${cause}:`, ...links, rest);
  }
  const unplaced = scenes.reduce((rest, [, size]) => rest - size, store.state.overview?.about.count ?? 0);
  return [
    held > 1 &&
      !counts.flat().some(Boolean) &&
      el("p", {}, "Nothing starts in another place: these first frames look alike."),
    usualShare > CROWDED &&
      el(
        "p",
        {},
        "Much of the picture differs between episodes, as it does when the camera or the robot starts elsewhere.",
      ),
    !scenes.length && el("p", {}, "Scenes are not known yet, so a camera that was moved would show twice."),
    scenes.length > 0 &&
      unplaced > 0 &&
      el(
        "p",
        {},
        `Left out, for no known scene: ${counted(unplaced, "episode")} whose pictures the scan has not seen.`,
      ),
    leftOut("for another view", unlike),
    leftOut("for no readable frame", unreadable),
  ];
}

/**
 * The picture names the episode under the pointer, and a click opens it.
 * @param {Context} context
 */
function overlayPicture({ link }) {
  /** @type {DrawnFrames | null} */
  let drawn = null;
  let isBlended = false;
  const image = el("img", { alt: "The first frames, overlaid", draggable: "false" });
  const anchor = link.anchor("", { tabindex: -1 }, image);
  const hint = el("p", "eb-muted");
  const element = el("div", { class: "eb-overlay-picture", hidden: true }, anchor, hint);
  const look = choice("Overlay", { stacked: "Stacked", blended: "Blended" }, (value) => {
    isBlended = value === "blended";
    show(drawn);
  });

  /** @param {MouseEvent} [event] */
  function point(event) {
    /** @type {(grid?: number[][]) => number | undefined} */
    const under = (grid) => {
      const row = event && grid?.[Math.floor((event.offsetY / image.clientHeight) * grid.length)];
      return row?.[Math.floor(((event?.offsetX ?? 0) / image.clientWidth) * row.length)];
    };
    const [count, id] = [under(drawn?.counts), under(drawn?.episodes)];
    if (count && id !== undefined) {
      anchor.href = link.toEpisode(id);
      setText(
        hint,
        count === 1
          ? `Only episode ${id} has something here.`
          : `Episode ${id} and ${counted(count - 1, "other")} have something here.`,
      );
    } else {
      anchor.removeAttribute("href");
      setText(
        hint,
        isBlended
          ? "The stronger the colour, the more episodes start so."
          : "What is faded never varies. Click an object to open its episode.",
      );
    }
  }
  image.addEventListener("load", () =>
    image.style.setProperty("--aspect", String(image.naturalWidth / image.naturalHeight)),
  );
  image.addEventListener("pointermove", point);
  image.addEventListener("pointerleave", () => point());
  image.addEventListener("click", (event) => {
    point(event);
    if (!anchor.href) event.stopPropagation();
  });

  /** @param {DrawnFrames | null} now */
  function show(now) {
    drawn = now;
    element.hidden = look.element.hidden = !drawn;
    look.show(isBlended ? "blended" : "stacked");
    const source = isBlended ? drawn?.blended : drawn?.stacked;
    if (!source || source === image.src) return;
    image.src = source;
    point();
  }
  show(null);
  return { element, switch: look.element, show };
}
