/** Combines the signals that abort requests and listeners. */

/**
 * Returns a signal that aborts as soon as one of these does. Safari 16 lacks `AbortSignal.any`.
 * @param {...AbortSignal} signals
 */
export function anySignal(...signals) {
  const control = new AbortController();
  for (const signal of signals) {
    if (signal.aborted) control.abort();
    signal.addEventListener("abort", () => control.abort(), { signal: control.signal });
  }
  return control.signal;
}
