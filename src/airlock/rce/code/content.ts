import type { Inspection } from "../../inspection.ts";
import { DECODED, madeFrom } from "../taint.ts";
import { readAnyLanguage } from "./any-language.ts";
import { decodes } from "./effects.ts";
import { effectOf } from "./functions.ts";
import { lastName, Names } from "./names.ts";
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
  const anyCounts = inspection.rules.isOn("dynamic-content");
  let readTo = -1;
  for (const index of evaluationsIn(content)) {
    if (index < readTo || A_METHOD.test(content.slice(Math.max(index - 16, 0), index))) continue;
    if (PROSE_FILE.test(path)) return;
    const whole = content.length <= PARSED_WHOLE;
    const lineStart =
      content.slice(Math.max(index - LINES_BEFORE, 0), index).indexOf("\n") + Math.max(index - LINES_BEFORE, 0) + 1;
    const source = whole ? content : content.slice(Math.min(lineStart, index), index + 2 * LONGEST_CALL);
    readTo = whole ? content.length : index + LONGEST_CALL;
    if (!anyCounts && !MAY_DECODE.test(source)) continue;
    const semantics = new Evaluations(inspection);
    // The lines of a patch start with a sign.
    const code = /^(?:\*\*\*|@@|diff |--- )/.test(content) ? source.replace(/^-.*|^[+ ]/gm, "") : source;
    const language = path.endsWith(".py") ? "python" : "javascript";
    if (whole) readCode(language, code, semantics);
    else readAnyLanguage(code, semantics, false);
  }
}

function evaluationsIn(content: string): number[] {
  const starts: number[] = [];
  for (const [word, rarest] of EVALUATORS) {
    const tail = word.slice(rarest);
    for (let at = content.indexOf(tail); at >= 0; at = content.indexOf(tail, at + 1)) {
      let next = at + tail.length;
      while (content.charCodeAt(next) <= 0x20) next++;
      if (content[next] === "(" && content.startsWith(word, at - rarest)) starts.push(at - rarest);
    }
  }
  return starts.sort((a, b) => a - b);
}

class Evaluations extends Names implements Semantics {
  private readonly inspection: Inspection;

  constructor(inspection: Inspection) {
    super();
    this.inspection = inspection;
  }

  call({ ref = "", text }: Value, args: readonly Value[], named: ReadonlyMap<string, Value>): Value {
    const input = madeFrom(text, textsOf([...args, ...named.values()]));
    const effect = effectOf(ref);
    const name = lastName(ref);
    if (effect === "import") return this.module(args[0]?.text ?? "");
    if (effect === "evaluate" || ref === "child_process.exec")
      this.inspection.flag(input.includes(DECODED) ? "decode-to-interpreter" : "dynamic-content", name);
    return { text: decodes(ref, args) ? DECODED : input, ref: `${ref}()` };
  }
}
