import { SallyportError } from "../../core/errors.ts";
import type { DecodedText } from "../search/decoded-text.ts";
import { BACK_OFF_LENGTH } from "../search/search.ts";
import type { Pattern } from "./pattern.ts";
import type { Rule, RuleSpan } from "./rule.ts";

/** A stream masks an unfinished match of this length, and holds it no longer. */
const LONGEST_HELD = 65_536;

/** One pattern at work on one text. */
export class PatternSearch {
  /** No match is still to be found that starts before this offset. */
  settled = 0;
  private readonly pattern: Pattern;
  private readonly rule: Rule;
  /** If given, the pattern sees the text through it. */
  private readonly decoded: DecodedText | undefined;
  private readonly longestHeld: number;
  private spans: RuleSpan[] = [];
  private taken = 0;
  /** The text from the offset `textStart` on, which includes a character before `settled` for `\b`. */
  private text = "";
  private textStart = 0;
  /** Where in `text` the search goes on. */
  private resume = 0;
  private retryLength = 0;
  /** How much more may be read past the ends of matches. `a.*b|a` would read the rest for each `a`. */
  private allowance = 65_536;

  constructor(pattern: Pattern, rule: Rule, decoded: DecodedText | undefined, streamed: boolean) {
    this.longestHeld = streamed ? LONGEST_HELD : Number.POSITIVE_INFINITY;
    this.decoded = decoded;
    this.pattern = pattern;
    this.rule = rule;
  }

  push(chunk: string, last: boolean): void {
    if (this.settled === Number.POSITIVE_INFINITY || (chunk === "" && !last)) return;
    this.text += this.decoded?.push(chunk, last, this.textStart) ?? chunk;
    this.allowance += 2 * chunk.length;
    const { text, pattern } = this;
    if (!last && text.length < this.retryLength) return;
    let position = this.resume;
    let open = last ? text.length : this.unfinishedFrom(position);
    const matcher = pattern.exact.matcher(text);
    while (position < open && matcher.find(position) && matcher.start() < open) {
      const [start, end] = [matcher.start(), matcher.end()];
      this.charge(start, end);
      if (end > start) this.addSpan(start, end);
      position = Math.max(end, start + 1);
      if (position > open) open = this.unfinishedFrom(position);
    }
    if (text.length - open > this.longestHeld) {
      this.addSpan(open, text.length);
      open = text.length;
    }
    const kept = Math.max(open - 2, 0);
    this.settled = last
      ? Number.POSITIVE_INFINITY
      : (this.decoded?.startOf(this.textStart + open) ?? this.textStart + open);
    this.resume = open - kept;
    this.text = text.slice(kept);
    this.textStart += kept;
    this.retryLength = this.text.length > BACK_OFF_LENGTH ? this.text.length * 2 : 0;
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
    const [from, to] = [this.textStart + start, this.textStart + end];
    const { decoded, pattern, rule } = this;
    this.spans.push({
      start: decoded?.startOf(from) ?? from,
      end: decoded?.endOf(to - 1) ?? to,
      type: pattern.type,
      owner: rule,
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
