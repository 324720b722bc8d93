/** The name that signs this browser's changes. It is typed once. */

import { button, dialog, el, icon, setText, showOnce } from "./dom.js";

/** @import { Signing } from "./review-types.js" */

const KEY = "episode-browser author";
const NAMED = "episode-browser:named";
let hasInvited = false;

export const typedName = () => localStorage.getItem(KEY) ?? "";

/** @param {Signing} signing */
export const authorName = ({ name, isFixed }) => (isFixed ? name : typedName() || name);

/** @param {Element} beside Any element of the page, whose theme the dialog takes. */
function askForName(beside) {
  const field = el("input", {
    type: "text",
    "aria-label": "Your name",
    maxlength: 100,
    value: typedName(),
    autofocus: true,
  });
  const form = el("form", "eb-tools", field, el("button", "eb-button eb-primary", "Save"));
  const asking = dialog("Your name", el("p", "eb-muted", "It signs your changes from now on, in this browser."), form);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    localStorage.setItem(KEY, field.value.trim());
    dispatchEvent(new Event(NAMED));
    asking.close();
  });
  showOnce(asking, beside);
}

/**
 * @param {Signing} signing
 * @param {AbortSignal} closed
 */
export function nameButton(signing, closed) {
  const caption = el("span");
  const title = signing.isFixed
    ? "Your name comes from this server's login"
    : "Change the name that signs your changes";
  const element = button(
    { class: "eb-chip", title, disabled: signing.isFixed },
    () => askForName(element),
    icon("person"),
    caption,
  );
  const show = () => setText(caption, `Signed as ${authorName(signing)}`);
  addEventListener(NAMED, show, { signal: closed });
  show();
  return element;
}

/**
 * Asks once for a name on a shared server, which cannot guess one. It is a notice, since a dialog would swallow keys.
 * @param {Signing | undefined} signing
 * @param {boolean} isShared
 * @param {import("./notices.js").Notices} notices
 */
export function inviteToSign(signing, isShared, notices) {
  if (hasInvited || !isShared || !signing || signing.isFixed || typedName()) return;
  hasInvited = true;
  const action = { label: "Give your name", run: () => askForName(notices.element) };
  notices.post({ text: `Your changes are signed “${signing.name}”.`, severity: "info", action });
}
