import { UNKNOWN } from "../taint.ts";
import { unescapeLiteral } from "./literals.ts";
import { derived, joined, listOf, NO_NAMED, OPAQUE, type Semantics, type Value } from "./values.ts";

const TOKEN = /(?:#|\/\/)[^\n]*|(?:%x|qx)[({][^)}\n]{0,2000}|["'`]|[$@]?[a-z_]\w*|::|->|[=!<>]=+|=>|\n|\S/gi;
const MAX_DEPTH = 200;

/**
 * Reads the calls, strings and assignments that Ruby, Perl, PHP, awk, Lua and TypeScript write alike. It is no
 * parser of any of them, but it does tell a call from a string or a comment.
 */
export function readAnyLanguage(source: string, semantics: Semantics, backticksRun: boolean): void {
  const reader = new LooseReader(tokensOf(source), semantics, backticksRun);
  while (!reader.done) reader.list(undefined, 0);
}

/** A string is its opening quote and its text. */
function tokensOf(source: string): string[] {
  const tokens: string[] = [];
  TOKEN.lastIndex = 0;
  for (let match = TOKEN.exec(source); match !== null; match = TOKEN.exec(source)) {
    const [text] = match;
    if (/^["'`]$/.test(text)) {
      let end = TOKEN.lastIndex;
      while (end < source.length && source[end] !== text) end += source[end] === "\\" ? 2 : 1;
      tokens.push(text + unescapeLiteral(source.slice(TOKEN.lastIndex, end)));
      TOKEN.lastIndex = end + 1;
    } else if (/^(?:%x|qx)[({]/.test(text)) tokens.push(`\`${text.slice(3)}`);
    else if (!/^(?:#|\/\/)/.test(text)) tokens.push(text);
  }
  return tokens;
}

const isName = (token: string | undefined): token is string => token !== undefined && /^[$@]?[a-z_]/i.test(token);
const isString = (token: string | undefined): boolean => token !== undefined && /^["'`]/.test(token);
const TAKES_BARE_ARGUMENTS = /^(?:eval|exec|system)$/;

class LooseReader {
  private readonly tokens: readonly string[];
  private readonly semantics: Semantics;
  private readonly backticksRun: boolean;
  private index = 0;

  constructor(tokens: readonly string[], semantics: Semantics, backticksRun: boolean) {
    this.tokens = tokens;
    this.semantics = semantics;
    this.backticksRun = backticksRun;
  }

  get done(): boolean {
    return this.index >= this.tokens.length;
  }

  /** The values between commas, up to the closer, or with none to the end of the statement. */
  list(closer: string | undefined, depth: number): Value[] {
    const values: Value[] = [];
    let pieces: Value[] = [];
    const flush = () => {
      if (pieces.length > 0) values.push(pieces.length === 1 ? pieces[0]! : joined(pieces));
      pieces = [];
    };
    while (!this.done) {
      const token = this.tokens[this.index]!;
      if (closer === undefined && depth > 0 && /^[)\]};\n]$/.test(token)) break;
      this.index++;
      if (token === closer || (closer === undefined && /^[;\n]$/.test(token))) break;
      if (token === "," || token === ";") flush();
      else if (!/^[+.\n]$/.test(token)) pieces.push(depth > MAX_DEPTH ? OPAQUE : this.term(token, depth + 1));
    }
    flush();
    return values;
  }

  private term(token: string, depth: number): Value {
    const { semantics, tokens } = this;
    if (token[0] === "`" && this.backticksRun)
      return semantics.call(semantics.name("system"), [{ text: token.slice(1) }], NO_NAMED);
    if (isString(token)) return { text: token.slice(1).replace(/[#$]\{[^{}]{0,200}\}/g, UNKNOWN) };
    if (token === "(") return derived(this.list(")", depth));
    if (token === "[") return listOf(this.list("]", depth));
    if (!isName(token)) return OPAQUE;
    if (tokens[this.index] === "=") {
      this.index++;
      const [value = OPAQUE] = this.list(undefined, depth);
      semantics.bind(token, value);
      return value;
    }
    let value = semantics.name(token);
    let receiver: Value | undefined;
    for (;;) {
      const [next, after] = [tokens[this.index], tokens[this.index + 1]];
      if (/^(?:\.|::|->)$/.test(next ?? "") && isName(after) && after[0] !== "$") {
        this.index += 2;
        [receiver, value] = [value, semantics.member(value, after)];
      } else if (next === "(") {
        this.index++;
        value = semantics.call(value, this.list(")", depth), NO_NAMED, receiver);
      } else if (isString(next) || (TAKES_BARE_ARGUMENTS.test(value.ref ?? "") && isName(next))) {
        return semantics.call(value, this.list(undefined, depth), NO_NAMED, receiver);
      } else return value;
    }
  }
}
