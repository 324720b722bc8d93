/** How a finding is marked. Shape and words carry the severity too, not colour alone. */

import { el, icon } from "./dom.js";

const ICONS = /** @type {const} */ ({ error: "error", warning: "warning", note: "info" });

/** @param {keyof typeof ICONS} severity */
export const severityIcon = (severity) =>
  el("span", { class: `eb-severity eb-is-${severity}`, title: severity }, icon(ICONS[severity]));
