/** Streamlit's pickers in the sidebar keep the focus, and so the keys, after a choice. */

const PICKER = '[data-testid="stSidebar"] :is([role=combobox], [type=number])';

export function leavePicker() {
  const focused = document.activeElement;
  if (focused instanceof HTMLElement && focused.matches(PICKER)) focused.blur();
}

/**
 * This also covers choosing the current value again, which runs no page.
 * @param {AbortSignal} closed
 */
export function leavePickersAfterChoice(closed) {
  const leaveSoon = () => setTimeout(leavePicker); // once the picker has taken the choice
  const options = { capture: true, signal: closed };
  /** @param {Event} event */
  const isOnOption = ({ target }) => target instanceof Element && target.closest("[role=option]");
  document.addEventListener("click", (event) => isOnOption(event) && leaveSoon(), options);
  document.addEventListener("keydown", ({ key }) => ["Enter", "Escape"].includes(key) && leaveSoon(), options);
}
