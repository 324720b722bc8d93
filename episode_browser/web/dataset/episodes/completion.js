/** Works out what is being typed into the filter, so that the rest can be offered. The server does the parsing. */

/** @import { Names } from "./types.js" */

/**
 * Blanks out all between quotation marks, so that an `and` within a task's text is not taken for the word.
 * @param {string} text
 */
const masked = (text) => text.replace(/'[^']*'?|"[^"]*"?/g, (quoted) => quoted[0] + "_".repeat(quoted.length - 1));

/** @type {(expression: string, condition: string) => string} */
export function joined(expression, condition) {
  const first = expression.trim();
  if (!first || first === condition) return condition;
  return `${/\bor\b/i.test(masked(first)) ? `(${first})` : first} and ${condition}`;
}

/**
 * Divides the text before the caret. `clause` is the condition being written, and `word` the name that it ends with.
 * @param {string} text
 */
export function beingTyped(text) {
  const mask = masked(text);
  const starts = [...mask.matchAll(/(?:^|\b(?:and|or|not)\s|\()\s*/gi)];
  const last = starts.at(-1);
  const start = last ? last.index + last[0].length : 0;
  const isInText = (text.replace(/"[^"]*"|'[^']*'/g, "").match(/['"]/)?.[0] ?? "") === "'";
  const word = isInText ? "" : text.slice(mask.search(/(?:"_*|[\p{L}_][\p{L}\d_./[\]]*)?$/u));
  return { before: text.slice(0, start), clause: text.slice(start), word };
}

/**
 * Returns the column or dimension that the clause begins with, once a space or a sign follows it.
 * @type {(clause: string, names: Names) => {name: string, sql: string} | undefined}
 */
export function subjectOf(clause, { columns, dimensions }) {
  const lower = clause.toLowerCase();
  /** @param {string} name */
  const begins = (name) => lower.startsWith(name.toLowerCase()) && /^[\s<>=!]/.test(lower.slice(name.length));
  return [...columns, ...dimensions].find(({ sql, name }) => begins(sql) || begins(name));
}

/**
 * Words that are no SQL at all are looked for in the task.
 * @type {(text: string, names: Names) => string | undefined}
 */
export function taskSearch(text, { columns, dimensions }) {
  const words = text.trim().split(/\s+/);
  const known = [...columns, ...dimensions].map(({ name }) => name.toLowerCase());
  const isSql = /[<>=()"[\]]|\bis (not )?null\b|\bbetween [-\d]|^not\s|^(true|false)$|(^|\s)'/i.test(text.trim());
  if (!text.trim() || isSql || known.includes(words[0].toLowerCase()) || !known.includes("task")) return undefined;
  return words.map((word) => `mentions(task, '${word.replaceAll("'", "''")}')`).join(" and ");
}
