import { createRequire } from "node:module";
import type { AST } from "@eslint-community/regexpp";
import type { RE2JS } from "re2js";
import { SallyportError } from "../../core/errors.ts";
import { BACK_OFF_LENGTH } from "../search/search.ts";
import type { Rule, RuleSpan } from "./rule.ts";

// Loaded on first use: most policies have no patterns, and these take longer to load than all the rest.
const load = createRequire(import.meta.url);

/** A stream masks an unfinished match of this length, and holds it no longer. */
const LONGEST_HELD = 65_536;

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

/** One pattern at work on one text. */
export class PatternSearch {
  /** No match is still to be found that starts before this offset. */
  settled = 0;
  private readonly pattern: Pattern;
  private readonly rule: Rule;
  private spans: RuleSpan[] = [];
  private taken = 0;
  /** The text from the offset `textStart` on, which includes a character before `settled` for `\b`. */
  private text = "";
  private textStart = 0;
  private retryLength = 0;
  /** How much more may be read past the ends of matches. `a.*b|a` would read the rest for each `a`. */
  private allowance = 65_536;

  constructor(pattern: Pattern, rule: Rule) {
    this.pattern = pattern;
    this.rule = rule;
  }

  push(chunk: string, last: boolean): void {
    this.text += chunk;
    this.allowance += 4 * chunk.length;
    const { text, pattern } = this;
    if (!last && text.length < this.retryLength) return;
    let position = this.settled - this.textStart;
    let open = last ? text.length : this.unfinishedFrom(position);
    const matcher = pattern.exact.matcher(text);
    while (position < open && matcher.find(position) && matcher.start() < open) {
      const [start, end] = [matcher.start(), matcher.end()];
      this.charge(start, end);
      if (end > start) this.addSpan(start, end);
      position = Math.max(end, start + 1);
      if (position > open) open = this.unfinishedFrom(position);
    }
    if (text.length - open > LONGEST_HELD) {
      this.addSpan(open, text.length);
      open = text.length;
    }
    const kept = Math.max(open - 2, 0);
    this.settled = last ? Number.POSITIVE_INFINITY : this.textStart + open;
    this.text = text.slice(kept);
    this.textStart += kept;
    this.retryLength = this.text.length > BACK_OFF_LENGTH ? this.text.length * 1.25 : 0;
  }

  /** Moves the matches that start before `offset` to `into`. */
  takeBefore(offset: number, into: RuleSpan[]): void {
    while (this.taken < this.spans.length && this.spans[this.taken]!.start < offset)
      into.push(this.spans[this.taken++]!);
    if (this.taken > 0 && this.taken === this.spans.length) {
      this.spans = [];
      this.taken = 0;
    }
  }

  private addSpan(start: number, end: number): void {
    this.spans.push({
      start: this.textStart + start,
      end: this.textStart + end,
      type: this.pattern.type,
      owner: this.rule,
    });
  }

  private unfinishedFrom(position: number): number {
    const matcher = this.pattern.unfinished.matcher(this.text);
    return matcher.find(position) ? matcher.start() : this.text.length;
  }

  private charge(start: number, end: number): void {
    const matcher = this.pattern.reach?.matcher(this.text.slice(start));
    if (matcher?.lookingAt()) this.allowance -= start + matcher.end() - end;
    if (this.allowance < 0) {
      const help = "Give its repeats an upper bound, such as {0,100}";
      throw new SallyportError(
        "LIMIT_EXCEEDED",
        `the pattern ${this.pattern.type} reads too far past its matches. ${help}`,
      );
    }
  }
}
