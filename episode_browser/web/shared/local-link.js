/** Says so when a copied link can work only on this machine, and how to get one that works elsewhere. */

import { dialog, el } from "./dom.js";

const THIS_MACHINE = /^(localhost|.*\.localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])$/;

/**
 * @param {{isShared: boolean, isRemote: boolean}} server
 * @param {import("./notices.js").Notices} notices
 */
export function explainIfLocal(server, notices) {
  if (!THIS_MACHINE.test(location.hostname)) return;
  const show = () => {
    const help = dialog("How to share", ...advice(server));
    help.addEventListener("close", () => help.remove());
    notices.element.after(help);
    help.showModal();
  };
  const elsewhere = server.isRemote ? ", or pasted into the Open page of another episode-browser" : "";
  const text = `This link works only on this machine${elsewhere}.`;
  notices.post({ text, action: { label: "How to share", run: show } }, "copy");
}

/** @param {{isShared: boolean, isRemote: boolean}} server */
function advice({ isShared, isRemote }) {
  if (isShared) {
    return [
      el(
        "p",
        {},
        "This server is shared already. Open it by the name or address that your colleagues use, and copy the link there.",
      ),
    ];
  }
  return [
    el(
      "p",
      {},
      "Share makes a clip, a picture or one HTML file, for which a colleague needs neither the data nor the app.",
    ),
    isRemote && el("p", {}, "A colleague who runs episode-browser can paste this link into its Open page."),
    el(
      "p",
      {},
      "To serve your network, start the app like this, open it by this machine's name, and copy the link there:",
    ),
    el("pre", {}, "episode-browser SOURCE --host 0.0.0.0"),
    el(
      "p",
      {},
      "Visitors can then open that source, public Hub datasets, and what you add with --root and --allow. There is no login; for one, put the app behind a proxy with --shared.",
    ),
  ];
}
