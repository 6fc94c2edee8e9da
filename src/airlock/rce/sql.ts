import { wordSet } from "../../core/words.ts";
import type { Inspection } from "../inspection.ts";

const WORTH_READING = /drop|truncate|delete|update|grant|revoke|alter|program|outfile|cmdshell/i;
const STATEMENT_WORDS =
  wordSet(`from to set table database schema index view user role function procedure trigger sequence type
  extension keyspace owned policy tablespace warehouse stage`);
const ALWAYS_TRUE = /^(?:true|1|(\S+) = \1|.* or (?:true|(\S+) = \2))$/;

/** Databases disagree on where a string or comment ends, so the text is read both ways. */
const DIALECTS = [
  { token: /--[^\n]*|\/\*|\$\w{0,63}\$|[Ee]'|["'`]|\w+|\S/g, backslashEscapes: false },
  { token: /(?:--\s|#)[^\n]*|\/\*!\d*|\/\*|\*\/|["'`]|\w+|\S/g, backslashEscapes: true },
];
type Dialect = (typeof DIALECTS)[number];
const COST_OF_SQL = 5;

/** `mayBeInjected` is false for a script that a client was given, where several statements are usual. */
export function judgeSql(sql: string, inspection: Inspection, mayBeInjected: boolean): void {
  if (!WORTH_READING.test(sql)) return;
  const { limits, chores } = inspection;
  limits.spend("sql", sql.length);
  const read = (text: string, dialect: Dialect) =>
    chores.add(COST_OF_SQL * text.length, () =>
      judgeStatements(statementsOf(text, dialect), inspection, mayBeInjected),
    );
  for (const dialect of DIALECTS) read(sql, dialect);
  // A fragment such as `x'; DROP TABLE t; --` is meant to land inside a string.
  if (mayBeInjected && !/^\s*(?:[a-z]+\s|[(-/])/i.test(sql)) read(`'${sql}`, DIALECTS[0]!);
}

function judgeStatements(statements: readonly string[][], inspection: Inspection, mayBeInjected: boolean): void {
  for (const [index, words] of statements.entries()) {
    const verb = destructiveVerb(words);
    if (verb === undefined) continue;
    const isStacked = mayBeInjected && index > 0 && /^(?:DROP|TRUNCATE|GRANT)$/.test(verb);
    inspection.flag(isStacked ? "stacked-sql" : "destructive-sql", verb);
  }
}

/** Each statement's tokens in lower case, without comments. A string stays one token. */
function statementsOf(sql: string, { token, backslashEscapes }: Dialect): string[][] {
  const statements: string[][] = [[]];
  token.lastIndex = 0;
  for (let match = token.exec(sql); match !== null; match = token.exec(sql)) {
    const [text] = match;
    const closer =
      text === "/*" ? "*/" : /^[Ee]?["'`]$/.test(text) ? text.at(-1)! : /^\$\w*\$$/.test(text) ? text : undefined;
    if (closer !== undefined) {
      const escapes = closer.length === 1 && (backslashEscapes || text.length === 2);
      let end = token.lastIndex;
      while (end < sql.length && !sql.startsWith(closer, end)) end += escapes && sql[end] === "\\" ? 2 : 1;
      // The body of a DO block runs at once.
      const runs = statements.at(-1)![0] === "do";
      if (closer !== "*/")
        statements.at(-1)!.push(`'${sql.slice(token.lastIndex, Math.min(end, token.lastIndex + 40))}`);
      if (runs) statements.push([]);
      else token.lastIndex = end + closer.length;
    } else if (text === ";") statements.push([]);
    else if (!/^(?:--|#|\/\*|\*\/)/.test(text)) statements.at(-1)!.push(text.toLowerCase());
  }
  return statements.filter((words) => words.length > 0);
}

function destructiveVerb(all: readonly string[]): string | undefined {
  const words = all.slice(all.findIndex((word) => !/^(?:begin|explain|analyze|verbose)$/.test(word)));
  const [first = ""] = words;
  if (all[0] === "explain" && !all.includes("analyze")) return undefined;
  // "Drop shipping" and "update on the merger" are searches.
  if (
    /^(?:drop|grant|revoke|update|delete)$/.test(first) &&
    !words.some((word) => STATEMENT_WORDS.has(word)) &&
    words.length > 2
  )
    return undefined;
  if (/^(?:drop|truncate|grant|revoke)$/.test(first)) return first.toUpperCase();
  if (
    first === "alter" &&
    words.some((word, index) => word === "drop" && !/^(?:not|default)$/.test(words[index + 1] ?? ""))
  )
    return "ALTER … DROP";
  const breakOut = words.find(
    (word) => /^(?:outfile|dumpfile|xp_cmdshell)$/.test(word) || (word === "program" && first === "copy"),
  );
  return breakOut?.toUpperCase() ?? unboundedChange(words);
}

/** A DELETE or UPDATE, also inside WITH, that has no WHERE of its own or one that is always true. */
function unboundedChange(words: readonly string[]): string | undefined {
  const open: ({ verb: string; where: number } | undefined)[] = [undefined];
  for (const [index, word] of [...words, ")"].entries()) {
    const current = open.at(-1);
    if (word === "(") open.push(undefined);
    else if (word === "where" && current?.where === -1) current.where = index;
    else if (word === "delete" || word === "update") {
      const startsStatement = index === 0 || (words[0] === "with" && /^[()]$/.test(words[index - 1]!));
      if (startsStatement) open[open.length - 1] = { verb: word.toUpperCase(), where: -1 };
    } else if (word === ")") {
      if (
        current &&
        (current.where < 0 || ALWAYS_TRUE.test(words.slice(Math.max(current.where + 1, index - 12), index).join(" ")))
      )
        return current.verb;
      if (open.length > 1) open.pop();
    }
  }
  return undefined;
}
