/** Answers the player's requests from what a shared HTML file holds. See export/html/page.py. */

/**
 * @typedef {object} EmbeddedEpisode
 * @property {import("../../player/types.js").Manifest} manifest
 * @property {object} status
 * @property {string[]} signals For each, its dimensions over the held steps, in base64.
 * @property {(string | null)[]} streams
 * @property {string | null} times
 * @property {string} predictions As the server sends them, in base64.
 * @property {{steps: {step: number, fields: unknown[]}[], pictures: string[]}} details
 */

const [PICTURE, FAILURE] = [0, 1];

/** @param {string} text */
function bytesOf(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/**
 * @param {EmbeddedEpisode} held
 * @param {(camera: number, step: number) => {picture?: string, failure?: string}} frameAt
 * @returns {import("../../shared/transport.js").Handler}
 */
export function fileHandler({ manifest, status, signals, streams, times, predictions, details }, frameAt) {
  const [first, last] = manifest.held ?? [0, 0];

  /**
   * Returns columns as long as the episode, with no value outside the steps that the file holds.
   * @type {(text: string, isWide?: boolean) => Uint8Array<ArrayBuffer>}
   */
  function spread(text, isWide) {
    const [stored, size] = [bytesOf(text), 8 * (last - first + 1)];
    const count = stored.length / size;
    const whole = new Uint8Array(new Float64Array(count * manifest.length).fill(isWide ? 0 : NaN).buffer);
    for (let column = 0; column < count; column++)
      whole.set(stored.subarray(column * size, (column + 1) * size), 8 * (column * manifest.length + first));
    return whole;
  }

  /** @type {(camera: number, step: number) => BlobPart[]} */
  function record(camera, step) {
    const { picture, failure = `This file holds no frame for step ${step}.` } = frameAt(camera, step);
    const payload = picture ? bytesOf(picture) : new TextEncoder().encode(failure);
    const header = new DataView(new ArrayBuffer(9));
    header.setUint32(0, step, true);
    header.setUint8(4, picture ? PICTURE : FAILURE);
    header.setUint32(5, payload.length, true);
    return [header, payload];
  }

  /** @type {(route: string, query: URLSearchParams, camera: number) => BlobPart[]} */
  function content(route, query, camera) {
    const numbers = (/** @type {string} */ name) => query.get(name)?.split(",").filter(Boolean).map(Number) ?? [];
    if (route === "frames") return numbers("steps").flatMap((step) => record(camera, step));
    if (route === "predictions") return [bytesOf(predictions)];
    if (route === "streams") return numbers("signals").map((at) => bytesOf(streams[at] ?? ""));
    if (route === "signals") {
      const columns = numbers("signals").map((at) => spread(signals[at], manifest.signals[at].isWide));
      return query.has("times") && times ? [...columns, spread(times)] : columns;
    }
    if (route !== "details") return [JSON.stringify(status)];
    const steps = details.steps
      .filter(({ step }) => numbers("steps").includes(step))
      .map(({ step, fields }) => ({ step, fields: numbers("fields").map((at) => fields[at]) }));
    return [JSON.stringify({ steps, pictures: details.pictures })];
  }

  return async (address) => {
    const [path, query] = address.split("?");
    const [, route, camera] = path.split("/");
    return new Response(new Blob(content(route, new URLSearchParams(query), Number(camera))));
  };
}
