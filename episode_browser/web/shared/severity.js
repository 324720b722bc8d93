/** How a finding is marked. Shape and words carry the severity too, not colour alone. */

import { el, icon } from "./dom.js";

const ICONS = /** @type {const} */ ({ error: "error", warning: "warning", note: "info" });

/** @param {keyof typeof ICONS} severity */
export const severityIcon = (severity) =>
  el("span", { class: `eb-severity eb-is-${severity}`, title: severity }, icon(ICONS[severity]));

/**
 * A finding that a review has dealt with gets a tick in place of its severity.
 * @param {Pick<import("./types.js").Finding, "severity" | "handled">} finding
 */
export const findingIcon = ({ severity, handled }) =>
  handled ? el("span", { class: "eb-severity eb-muted", title: handled }, icon("check")) : severityIcon(severity);
