/** Runs in the measured page: reads the step that the pixels show, once for each frame that the browser draws. */

const BITS = 16;
const strip = new OffscreenCanvas(BITS, 1).getContext("2d", { willReadFrequently: true });

/**
 * @param {HTMLCanvasElement | HTMLImageElement} picture
 * @returns {number} -1 while it has no pixels.
 */
function stepOf(picture) {
  const width = picture instanceof HTMLImageElement ? picture.naturalWidth : picture.width;
  if (!width) return -1;
  strip.clearRect(0, 0, BITS, 1);
  strip.imageSmoothingEnabled = false;
  strip.drawImage(picture, 0, 4, width, 1, 0, 0, BITS, 1);
  const { data } = strip.getImageData(0, 0, BITS, 1);
  return data[3] ? [...Array(BITS).keys()].reduce((step, bit) => step + (data[4 * bit + 1] > 127) * 2 ** bit, 0) : -1;
}

const nextFrame = () => new Promise(requestAnimationFrame);

window.probe = {
  /** The step that both cameras show, else -1. */
  shown() {
    const steps = [...document.querySelectorAll("canvas[role=img], [data-testid=stImage] img")].map(stepOf);
    return steps.length === 2 && steps[0] === steps[1] ? steps[0] : -1;
  },

  /** @param {number} step Sets `latency` to the milliseconds from the next key press to that step's pixels. */
  arm(step) {
    this.latency = new Promise((resolve) => {
      const wait = async (event) => {
        do await nextFrame();
        while (this.shown() !== step);
        resolve(performance.now() - event.timeStamp);
      };
      addEventListener("keydown", wait, { once: true, capture: true });
    });
  },

  /** @param {number} last Watches playback up to this step. */
  async watch(last) {
    const firstSeen = new Map();
    while (!firstSeen.has(last)) {
      const [now, step] = [await nextFrame(), this.shown()];
      if (step > 0 && !firstSeen.has(step)) firstSeen.set(step, now);
    }
    return { shown: firstSeen.size, seconds: (firstSeen.get(last) - Math.min(...firstSeen.values())) / 1000 };
  },
};
