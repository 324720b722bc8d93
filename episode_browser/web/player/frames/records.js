/** Reads the frame route's answer as it arrives (see server/routes/player.py). */

/** @typedef {{step: number, picture?: Blob, failure?: string, isTemporary?: boolean}} FrameRecord */

const HEADER_BYTES = 9;
const PICTURE = 0;
const TEMPORARY_FAILURE = 2;

/**
 * Throws if the stream ends in the middle of a record.
 * @param {ReadableStream<Uint8Array>} body
 * @param {(record: FrameRecord) => void} onRecord
 */
export async function readRecords(body, onRecord) {
  const reader = body.getReader();
  let pending = new Uint8Array(0);
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const joined = new Uint8Array(pending.length + chunk.value.length);
    joined.set(pending);
    joined.set(chunk.value, pending.length);
    pending = joined;
    while (pending.length >= HEADER_BYTES) {
      const header = new DataView(pending.buffer, pending.byteOffset);
      const [step, end] = [header.getUint32(0, true), HEADER_BYTES + header.getUint32(5, true)];
      if (pending.length < end) break;
      const payload = pending.subarray(HEADER_BYTES, end);
      pending = pending.subarray(end);
      const kind = header.getUint8(4);
      if (kind === PICTURE) onRecord({ step, picture: new Blob([payload]) });
      else if (kind === TEMPORARY_FAILURE)
        onRecord({ step, failure: new TextDecoder().decode(payload), isTemporary: true });
      else onRecord({ step, failure: new TextDecoder().decode(payload) });
    }
  }
  if (pending.length) throw new Error("The frames were cut off.");
}
