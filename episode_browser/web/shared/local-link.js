/** Warns when a copied link works only on this machine, and says how to get one that works elsewhere. */

import { dialog, el, showOnce } from "./dom.js";

const THIS_MACHINE = /^(localhost|.*\.localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])$/;
const ALREADY_SHARED =
  "This server is shared already. Open it by the name or address that your colleagues use, and copy the link there.";

/**
 * @param {{isShared: boolean, isRemote: boolean}} server
 * @param {import("./notices.js").Notices} notices
 */
export function explainIfLocal(server, notices) {
  if (!THIS_MACHINE.test(location.hostname)) return;
  const show = () => showOnce(dialog("How to share", ...advice(server)), notices.element);
  const elsewhere = server.isRemote ? ", or pasted into the Open page of another episode-browser" : "";
  const text = `This link works only on this machine${elsewhere}.`;
  notices.post({ text, action: { label: "How to share", run: show } }, "copy");
}

/** @param {{isShared: boolean, isRemote: boolean}} server */
function advice({ isShared, isRemote }) {
  if (isShared) return [el("p", {}, ALREADY_SHARED)];
  return [
    el("p", {}, "Use Share to make a clip, a picture or an HTML file. A colleague needs no data or app to open it."),
    isRemote && el("p", {}, "A colleague who runs episode-browser can paste this link into its Open page."),
    el("p", {}, "To serve your network, start the app like this, open it by this machine's name, and copy that link:"),
    el("pre", {}, "episode-browser SOURCE --host 0.0.0.0"),
    el("p", {}, "Visitors can then open that source, public Hub datasets, and what you add with --root and --allow."),
    el("p", {}, "There is no login. For one, put the app behind a proxy with --shared."),
  ];
}
