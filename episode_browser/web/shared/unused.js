/** Lists the files that give a dataset nothing. */

import { el, fold, table } from "./dom.js";
import { counted } from "./format.js";

/**
 * @typedef {object} Unused Files of one name. See unused.py.
 * @property {string} name
 * @property {string} reason
 * @property {string[]} paths They may be only the first of `count`.
 * @property {number} count
 * @property {string[]} could_be
 */

const ROWS_SHOWN = 12;

/**
 * Returns a text such as "3 files not used". A path that ends in a slash is a folder.
 * @param {Unused[]} listed
 */
export function unusedCount(listed) {
  const total = (/** @type {boolean} */ ofFolders) =>
    listed.reduce((sum, { paths, count }) => sum + (paths[0]?.endsWith("/") === ofFolders ? count : 0), 0);
  const [files, folders] = [total(false), total(true)];
  const counts = [files && counted(files, "file"), folders && counted(folders, "folder")];
  return `${counts.filter(Boolean).join(" and ")} not used`;
}

/** @param {Unused} unused */
function pathsOf({ name, paths, count }) {
  if (count === 1) return paths[0];
  const more =
    count > paths.length
      ? [`and ${(count - paths.length).toLocaleString("en")} more; episode-browser info --unused lists all`]
      : [];
  const times = el("span", "eb-muted", ` ${count.toLocaleString("en")} times`);
  return fold(
    el("span", {}, name, times),
    el("div", { class: "eb-unused-paths", tabindex: 0 }, [...paths, ...more].join("\n")),
  );
}

/** @param {Unused[]} listed */
export function unusedTable(listed) {
  const rows = listed.map((each) => [pathsOf(each), each.reason]);
  const rest = rows.splice(ROWS_SHOWN);
  const more = rest.length > 0 && fold(`${rest.length.toLocaleString("en")} more`, table([], rest));
  return el("div", "eb-files", table([], rows), more);
}
