import { sortIfNeeded } from "../../../text/scanners/ranges.ts";
import { LONG_TEXT } from "../../../text/scanners/slices.ts";
import { COST_OF_CODE } from "../../chores.ts";
import type { Inspection } from "../../inspection.ts";
import { DECODED, madeFrom } from "../taint.ts";
import { readAnyLanguage } from "./any-language.ts";
import { decodes } from "./effects.ts";
import { effectOf } from "./functions.ts";
import { lastName, Names, refOf } from "./names.ts";
import { readCode } from "./read-code.ts";
import { type Semantics, textsOf, type Value } from "./values.ts";

/** Each word, with the place of its rarest letter. A search from there is several times faster than a pattern. */
const EVALUATORS = [
  ["eval", 1],
  ["exec", 1],
  ["Function", 0],
] as const;
const MAY_DECODE = /decode|atob|base64|hex|decompress|inflate|marshal|unescape|fromC|rot13/;
const A_METHOD = /(?<!\b(?:builtins|__builtins__|window|globalThis|global))\.$|\w$/;
const PROSE_FILE = /\.(?:md|mdx|rst|txt|adoc|json|csv)$/i;
/** Up to this length a file is parsed whole. Of a longer one, only the lines around each evaluation are read. */
const PARSED_WHOLE = 16_384;
const LINES_BEFORE = 1024;
const LONGEST_CALL = 1024;

/** A file is not run by writing it, so only code that hides what it evaluates counts. */
export function judgeContent(content: string, path: string, inspection: Inspection): void {
  if (!content.includes("(")) return;
  for (let from = 0; from < content.length; from += LONG_TEXT) {
    const to = Math.min(from + LONG_TEXT, content.length);
    inspection.chores.add(to - from, () =>
      judgeEvaluations(content, evaluationsIn(content, from, to), path, inspection),
    );
  }
}

function judgeEvaluations(content: string, starts: readonly number[], path: string, inspection: Inspection): void {
  const anyCounts = inspection.rules.isOn("dynamic-content");
  let readTo = -1;
  for (const index of starts) {
    if (index < readTo || A_METHOD.test(content.slice(Math.max(index - 16, 0), index))) continue;
    if (PROSE_FILE.test(path)) return;
    const whole = content.length <= PARSED_WHOLE;
    const lineStart =
      content.slice(Math.max(index - LINES_BEFORE, 0), index).indexOf("\n") + Math.max(index - LINES_BEFORE, 0) + 1;
    const source = whole ? content : content.slice(Math.min(lineStart, index), index + 2 * LONGEST_CALL);
    readTo = whole ? content.length : index + LONGEST_CALL;
    if (!anyCounts && !MAY_DECODE.test(source)) continue;
    inspection.chores.add(COST_OF_CODE * source.length, () => {
      const semantics = new Evaluations(inspection);
      // The lines of a patch start with a sign.
      const code = /^(?:\*\*\*|@@|diff |--- )/.test(content) ? source.replace(/^-.*|^[+ ]/gm, "") : source;
      if (whole) readCode(path.endsWith(".py") ? "python" : "javascript", code, semantics);
      else readAnyLanguage(code, semantics, false);
    });
  }
}

/** The evaluations whose rarest letter is between those offsets. */
function evaluationsIn(content: string, from: number, to: number): number[] {
  const starts: number[] = [];
  for (const [word, rarest] of EVALUATORS) {
    const tail = word.slice(rarest);
    const part = content.slice(from, to + tail.length - 1);
    for (let at = part.indexOf(tail); at >= 0; at = part.indexOf(tail, at + 1)) {
      const start = from + at - rarest;
      let next = start + word.length;
      while (content.charCodeAt(next) <= 0x20) next++;
      if (content[next] === "(" && content.startsWith(word, start)) starts.push(start);
    }
  }
  return sortIfNeeded(starts, (a, b) => a - b);
}

class Evaluations extends Names implements Semantics {
  private readonly inspection: Inspection;

  constructor(inspection: Inspection) {
    super();
    this.inspection = inspection;
  }

  call(callee: Value, args: readonly Value[], named: ReadonlyMap<string, Value>): Value {
    const ref = refOf(callee);
    const input = madeFrom(callee.text, textsOf([...args, ...named.values()]));
    const effect = effectOf(ref);
    const name = lastName(ref);
    if (effect === "import") return this.module(args[0]?.text ?? "");
    if (effect === "evaluate" || ref === "child_process.exec")
      this.inspection.flag(input.includes(DECODED) ? "decode-to-interpreter" : "dynamic-content", name);
    return { text: decodes(effect, ref, args) ? DECODED : input, ref: `${ref}()` };
  }
}
