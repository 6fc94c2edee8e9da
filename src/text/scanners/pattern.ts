import { createRequire } from "node:module";
import type { AST } from "@eslint-community/regexpp";
import type { RE2JS } from "re2js";

// Loaded on first use: most policies have no patterns, and these take longer to load than all the rest.
const load = createRequire(import.meta.url);

/** A user's regular expression, in JavaScript syntax, run by a linear-time engine. */
export class Pattern {
  readonly type: string;
  readonly exact: RE2JS;
  /** Matches where the text ends in something that could still grow into a match. */
  readonly unfinished: RE2JS;
  /** How far a search reads from the start of a match. Only set where that has no bound. */
  readonly reach: RE2JS | undefined;

  /** Throws an error that says what is wrong with the pattern. */
  constructor(type: string, source: string, ignoreCase: boolean) {
    const { RE2JS } = load("re2js") as typeof import("re2js");
    const { RegExpParser } = load("@eslint-community/regexpp") as typeof import("@eslint-community/regexpp");
    if (source.includes("\b"))
      throw new Error("it holds a backspace. In YAML, put it in single quotes, so that \\b stays as written");
    if (/^\/.+\/[gimsu]*$/.test(source)) throw new Error("leave out the slashes around it, or write the first as \\/");
    const unicode = /\\[pPu]\{|[\ud800-\udbff]/.test(source);
    const { alternatives } = new RegExpParser().parsePattern(source, 0, source.length, { unicode });
    const prefixes = prefixesOfAny(alternatives);
    const flags = RE2JS.MULTILINE | (ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
    this.type = type;
    this.exact = RE2JS.compile(RE2JS.translateRegExp(source), flags);
    if (this.exact.testExact("")) throw new Error("it matches empty text");
    this.unfinished = RE2JS.compile(`${RE2JS.translateRegExp(prefixes)}\\z`, flags);
    const unbounded = /[*+]|,\}/.test(source);
    this.reach = unbounded ? RE2JS.compile(RE2JS.translateRegExp(prefixes), flags | RE2JS.LONGEST_MATCH) : undefined;
  }
}

/** A pattern for every beginning of a match. Assertions are left out, so it may allow too much. */
function prefixesOfAny(alternatives: readonly AST.Alternative[]): string {
  const prefixesOfAll = ({ elements }: AST.Alternative): string =>
    elements.reduceRight((rest, element) => `(?:${whole(element)}${rest}|${prefixesOf(element)})`, "");
  return `(?:${alternatives.map(prefixesOfAll).join("|")})`;
}

function prefixesOf(element: AST.Element): string {
  if (element.type === "Group" || element.type === "CapturingGroup") return prefixesOfAny(element.alternatives);
  if (element.type !== "Quantifier" || element.max === 0) return "";
  return repeat(element.element, 0, element.max - 1) + prefixesOf(element.element);
}

function whole(element: AST.Element): string {
  switch (element.type) {
    case "Group":
    case "CapturingGroup":
      return `(?:${element.alternatives.map(({ elements }) => elements.map(whole).join("")).join("|")})`;
    case "Quantifier":
      return repeat(element.element, element.min, element.max);
    case "Backreference":
      throw new Error("back-references cannot run in linear time");
    case "Assertion":
      if (element.kind.startsWith("look")) throw new Error("look-ahead and look-behind cannot run in linear time");
      return "";
    case "Character":
      return `\\u{${element.value.toString(16)}}`;
    default:
      return element.raw;
  }
}

function repeat(element: AST.Element, min: number, max: number): string {
  return `(?:${whole(element)}){${min},${Number.isFinite(max) ? max : ""}}`;
}
