/** Which tab of the Dataset page each value of a link's `tab` leads to. */

/** @type {Map<string, string>} These values name a section of a tab. Any other names a tab itself. */
const SECTIONS = new Map([
  ["suggestions", "episodes"],
  ["insights", "statistics"],
  ["about", "statistics"],
  ["paths", "statistics"],
  ["reviews", "export"],
]);

/** @param {{tab: string}} state */
export const shownTab = ({ tab }) => SECTIONS.get(tab) ?? tab;
