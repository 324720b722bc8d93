/** Runs in the measured page: reads what the pixels show, once for each frame that the browser draws. */

const BITS = 16;
const PATIENCE_MS = 30_000;
const CLIP = 450; // longer episodes repeat their pictures
const STAMP_ROWS = [8 / 480, 24 / 480]; // the episode's and the step's, as shares of the height
const strip = new OffscreenCanvas(BITS, 2).getContext("2d", { willReadFrequently: true });
strip.imageSmoothingEnabled = false;

/**
 * @param {HTMLCanvasElement | HTMLImageElement} picture
 * @returns {number[] | undefined} Its episode and step, once it has pixels.
 */
function stampOf(picture) {
  const [width, height] = [picture.naturalWidth ?? picture.width, picture.naturalHeight ?? picture.height];
  if (!width) return undefined;
  strip.clearRect(0, 0, BITS, 2);
  STAMP_ROWS.forEach((y, row) => strip.drawImage(picture, 0, Math.floor(y * height), width, 1, 0, row, BITS, 1));
  const { data } = strip.getImageData(0, 0, BITS, 2);
  const number = (row) =>
    [...Array(BITS).keys()].reduce((sum, bit) => sum + (data[4 * (BITS * row + bit) + 1] > 127) * 2 ** bit, 0);
  return data[3] ? [number(0), number(1)] : undefined;
}

const stamps = () => [...document.querySelectorAll("canvas[role=img], [data-testid=stImage] img")].map(stampOf);
const nextFrame = () => new Promise(requestAnimationFrame);
const numberIn = (selector) => Number(/\d+/.exec(document.querySelector(selector)?.textContent ?? "")?.[0]);
const statedStep = () => numberIn(".eb-counter");
const statedEpisode = () => numberIn(".eb h1");

const errors = [];
addEventListener("error", (event) => errors.push(event.message));
addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));
new PerformanceObserver((list) => {
  // Streamlit finds its base path by trying one that does not exist.
  const failed = list.getEntries().filter((entry) => entry.responseStatus >= 400 && !entry.name.includes("/episode/_"));
  errors.push(...failed.map((entry) => entry.name));
}).observe({ type: "resource" });

window.probe = {
  /** What scripts threw, the requests that failed, and what the player complains of. */
  errors: () => [...errors, ...[...document.querySelectorAll(".eb-notice")].map((notice) => notice.textContent)],

  /** The step that all cameras show, else -1. */
  shown() {
    const steps = stamps().map((stamp) => stamp?.[1] ?? -1);
    return steps.length && steps.every((step) => step === steps[0]) ? steps[0] : -1;
  },

  /** @param {number} episode Whether it is on the page, with a picture from every camera. */
  shows: (episode) => statedEpisode() === episode && window.probe.shown() >= 0,

  /** @param {number} before Whether the player has left this step, and shows the pictures of its new one. */
  hasLeft: (before) => statedStep() !== before && window.probe.shown() === statedStep() % CLIP,
  statedStep,

  /**
   * Sets `latency` to the milliseconds from the next such event until `isDone`.
   * @param {string} type
   * @param {() => boolean} isDone
   */
  arm(type, isDone) {
    this.latency = new Promise((resolve, reject) => {
      setTimeout(() => reject(new Error(`The page still shows ${JSON.stringify(stamps())}.`)), PATIENCE_MS);
      const wait = async (event) => {
        do await nextFrame();
        while (!isDone());
        resolve(performance.now() - event.timeStamp);
      };
      addEventListener(type, wait, { once: true, capture: true });
    });
  },

  /** @param {() => unknown} isDone Gives the milliseconds from the start of the navigation until then. */
  async when(isDone) {
    while (!isDone()) await nextFrame();
    return performance.now();
  },

  /** @param {number} step Moves the timeline there, and waits for its pictures. */
  seek(step) {
    const slider = document.querySelector(".eb input[aria-label=Step]");
    slider.valueAsNumber = step;
    slider.dispatchEvent(new Event("input"));
    return this.when(() => statedStep() === step && this.shown() === step % CLIP);
  },

  /** @param {number} last Watches playback up to this step. */
  async watch(last) {
    const [seen, started] = [new Set(), performance.now()];
    while (!seen.has(last)) {
      const [now, step] = [await nextFrame(), this.shown()];
      if (now > started + 4 * PATIENCE_MS) throw new Error(`Playback has only reached step ${step}.`);
      if (step > 0) seen.add(step);
    }
    return { shown: seen.size, seconds: (performance.now() - started) / 1000 };
  },

  /** @param {number} episode From now on, counts the steps that are shown, and those with another's pictures. */
  async audit(episode) {
    this.counts = { shown: 0, wrong: 0 };
    for (let before; ; await nextFrame()) {
      const step = statedStep();
      if (step === before) continue;
      const seen = stamps().filter(Boolean);
      if (seen.length) [before, this.counts.shown] = [step, this.counts.shown + 1];
      this.counts.wrong += seen.some((stamp) => stamp[0] !== episode || stamp[1] !== step % CLIP);
    }
  },
};
