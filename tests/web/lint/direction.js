/** An ESLint rule: a folder of web/ imports only from itself and from the folders before it, also in JSDoc types. */

import path from "node:path";

const WEB = path.join(import.meta.dirname, "../../../episode_browser/web");
const ORDER = ["shared", "player", "space", "compare", "judge", "dataset", "hosts"];

const folderOf = (file) => path.relative(WEB, file).split(path.sep)[0];

export const direction = {
  create(context) {
    const own = folderOf(context.filename);
    const order = ORDER.join(" -> ");
    function check(specifier, loc) {
      const other = folderOf(path.resolve(path.dirname(context.filename), specifier));
      if (ORDER.includes(other) && ORDER.indexOf(other) <= ORDER.indexOf(own)) return;
      const message = `${own}/ may not import from ${other}/ (the order is ${order}). Move the code, or pass it in.`;
      context.report({ loc, message });
    }
    return {
      Program(node) {
        if (!ORDER.includes(own)) return context.report({ node, message: `Put this file in one of ${order}.` });
        for (const { source } of node.body) if (source) check(source.value, source.loc);
        for (const { value, loc } of context.sourceCode.getAllComments())
          for (const [, specifier] of value.matchAll(/(?:\bimport\(|\bfrom)\s*["'](\.[^"']+)["']/g))
            check(specifier, loc);
      },
    };
  },
};
