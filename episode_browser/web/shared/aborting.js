/** Combines the signals that abort requests and listeners. */

/**
 * Aborted as soon as one of them is. Safari 16 lacks `AbortSignal.any`.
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
