/** While Streamlit starts, it cannot follow a link. So whatever needs it waits until its page has run. */

/** @type {(() => void)[] | undefined} */
let waiting;

export const isStarting = () => Boolean(waiting);

export const beginStarting = () => (waiting = []);

export function endStarting() {
  const actions = waiting ?? [];
  waiting = undefined;
  for (const act of actions) act();
}

/** @param {() => void} act */
export function onceStarted(act) {
  if (waiting) waiting.push(act);
  else act();
}
