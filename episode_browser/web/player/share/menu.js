/** Copy link, and beside it the menu of all other ways to share what is on screen. */

import { copyLinkButton, copyOrWarn } from "../../shared/copy-link.js";
import { button, el, icon, showOnce } from "../../shared/dom.js";
import { popoverMenu } from "../../shared/menu.js";
import { shareDialog } from "./dialog.js";

/** @param {string} link It goes in double quotes, so every character that a shell expands there is escaped. */
const commandFor = (link) =>
  `episode-browser "${link.replace(/["$`!\\]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`)}"`;

/** @param {string} link */
function iframeFor(link) {
  const src = link
    .replace(/episode\/?\?/, "embed?")
    .replaceAll("&", "&amp;")
    .replaceAll('"', "%22");
  return `<iframe src="${src}" width="100%" height="720" style="border: 0" allow="fullscreen; clipboard-write"></iframe>`;
}

/**
 * @param {() => string} link
 * @param {import("../types.js").Manifest[]} manifests Of the episodes on screen.
 * @param {import("../../shared/notices.js").Notices} notices
 */
export function shareButtons(link, manifests, notices) {
  const [first] = manifests;
  const attributes = { class: "eb-button eb-primary", "aria-label": "Share" };
  const { element, menu, close } = popoverMenu("Ways to share", attributes, el("span", {}, "Share"), icon("down"));
  /** @type {(title: string, about: string, run: () => void) => HTMLElement} */
  function item(title, about, run) {
    const choose = () => {
      close();
      run();
    };
    return button({ class: "eb-menu-item", "aria-label": title }, choose, title, el("span", "eb-muted", about));
  }
  /** @param {string} kind */
  const make = (kind) => () => showOnce(shareDialog(first.urls.api, link(), kind), element);
  /** @type {(text: string, said: string) => Promise<unknown>} */
  const copy = async (text, said) =>
    (await copyOrWarn(text, notices)) && notices.post({ text: said, severity: "info" }, "copy");
  const framing = first.isShared
    ? "It shows on the sites that the server was given with --allow-embed."
    : "It works only on this machine, unless the server is shared.";
  const items = [
    item("Clip…", "MP4 or GIF, for a chat or a slide", make("mp4")),
    item("Picture…", "PNG of this step, or a storyboard", make("png")),
    item("HTML file…", "This player in one file that works offline", make("html")),
    manifests.every(({ isRemote }) => isRemote) &&
      item("Copy a command", "For someone who has the app", () =>
        copy(commandFor(link()), `Copied: ${commandFor(link())}`),
      ),
    manifests.length === 1 &&
      /episode\/?$/.test(location.pathname) &&
      item("Copy an iframe", "For a page of your own", () =>
        copy(iframeFor(link()), `The iframe is copied. ${framing}`),
      ),
  ];
  menu.append(...items.filter((each) => each !== false));
  return el("div", "eb-sharing", copyLinkButton(link, first, notices), element);
}
