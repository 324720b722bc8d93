/** An ESLint rule that refuses the JavaScript which episode_browser/player/bundle.py would join wrongly. */

/** The bundler's own patterns. A test keeps the two copies equal. */
export const PATTERNS = {
  import: String.raw`^import (\{[^}]*\}) from "([^"]+)";$`,
  export: String.raw`^export (?=(?:async )?(?:class|const|function\*?) (\w+))`,
  types: String.raw`^ */\*\*(?:(?!\*/).)*\*/\n`,
};

const MESSAGES = {
  import: 'The bundler joins only `import { a, b } from "./file.js";`, on lines of its own and with no `as`.',
  lateImport: "The bundler does not hoist imports. Put this one before all other statements.",
  export:
    "The bundler joins only `export const`, `export function` and `export class`, at the start of a line and with one name of letters, digits and _.",
  dynamicImport: "The bundler cannot follow import(). Use a named import.",
  importMeta: "A bundled module has no import.meta. Pass the value in.",
  await: "A bundled module cannot wait at its top level. Move this into an async function.",
  this: "At the top level of a bundled module, `this` is not undefined. Leave it out.",
  reserved: "The bundler uses this name itself. Choose another.",
  hashbang: "A bundled module cannot begin with #!. Remove the line.",
  lookalike:
    "The bundler would take this text for an import, an export or a JSDoc comment. Do not begin a line with it.",
};

function isPlainImport({ specifiers, source }) {
  const isPlain = ({ imported, local }) => imported?.name === local.name;
  return specifiers.length > 0 && specifiers.every(isPlain) && /^\.\.?\/[\w./-]+\.js$/.test(source.value);
}

/** Returns the name that the statement exports, if it is a single one that cannot change. */
function exportedName({ type, declaration }) {
  if (type !== "ExportNamedDeclaration" || !declaration) return undefined;
  if (declaration.type !== "VariableDeclaration") return declaration.id.name;
  const { kind, declarations } = declaration;
  return kind === "const" && declarations.length === 1 ? declarations[0].id.name : undefined;
}

export const joinable = {
  meta: { messages: MESSAGES },
  create(context) {
    const { sourceCode } = context;
    const refuse = (messageId) => (node) => context.report({ loc: node.loc, messageId });
    const refuseAt = (index) => context.report({ loc: sourceCode.getLocFromIndex(index), messageId: "lookalike" });
    const matchesOf = (pattern) => [...sourceCode.text.matchAll(new RegExp(pattern, "gms"))];

    function checkImports({ body }) {
      const matches = matchesOf(PATTERNS.import);
      const imports = body.filter(({ type }) => type === "ImportDeclaration");
      imports.forEach((node, rank) => {
        const match = matches.find(({ index }) => index === node.range[0]);
        if (match?.[0] !== sourceCode.getText(node) || !isPlainImport(node)) refuse("import")(node);
        else if (body[rank] !== node) refuse("lateImport")(node);
      });
      for (const { index } of matches) if (!imports.some(({ range }) => range[0] === index)) refuseAt(index);
    }

    function checkExports({ body }) {
      // A file of types alone is never bundled, and needs this statement to count as a module.
      if (body.length === 1 && sourceCode.getText(body[0]) === "export {};") return;
      const matches = matchesOf(PATTERNS.export);
      const exports = body.filter(({ type }) => type.startsWith("Export"));
      for (const node of exports) {
        const match = matches.find(({ index }) => index === node.range[0]);
        if (!match || match[1] !== exportedName(node)) refuse("export")(node);
      }
      for (const { index } of matches) if (!exports.some(({ range }) => range[0] === index)) refuseAt(index);
    }

    function checkComments() {
      const comments = sourceCode.getAllComments();
      if (comments[0]?.type === "Shebang") refuse("hashbang")(comments[0]);
      for (const match of matchesOf(PATTERNS.types)) {
        const [start, end] = [match.index + match[0].indexOf("/"), match.index + match[0].length - 1];
        if (!comments.some(({ range }) => range[0] === start && range[1] === end)) refuseAt(start);
      }
    }

    const hasOwnThis = ({ type }) => ["FunctionDeclaration", "FunctionExpression", "ClassBody"].includes(type);
    return {
      Program(program) {
        checkImports(program);
        checkExports(program);
        checkComments();
      },
      ImportExpression: refuse("dynamicImport"),
      "MetaProperty[meta.name='import']": refuse("importMeta"),
      ":matches(AwaitExpression, ForOfStatement[await=true], VariableDeclaration[kind='await using']):not(:function *)":
        refuse("await"),
      ThisExpression: (node) => sourceCode.getAncestors(node).some(hasOwnThis) || refuse("this")(node),
      "Identifier[name=/^[$](load|loaded|modules)$/]": refuse("reserved"),
    };
  },
};
