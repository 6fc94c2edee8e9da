import { type Language, type Machine, mayRun } from "../machine.ts";
import { madeFrom, SHELL_SESSION, UNKNOWN } from "../taint.ts";
import { Effects } from "./effects.ts";
import { mayHaveEffects } from "./functions.ts";
import { readCode } from "./read-code.ts";

/** Starting the parser takes as long as reading so many words and marks. */
const COST_OF_A_PARSE = 16;

/** Judges code by what its calls would do. With no `program`, the language is only a guess. */
export function runCode(machine: Machine, language: Language, source: string, stdin: string, program: string): string {
  const { inspection, disk } = machine;
  if (!mayRun(inspection, source, program) || source === "") return UNKNOWN;
  if (source.trim() === madeFrom(source)) {
    if (!disk.forgivesUnknown) inspection.flag("computed-command", program);
    return SHELL_SESSION;
  }
  const soFar = inspection.limits.spend("code", source.length);
  // Parsing Python takes fifty times as long as all the rest of a command.
  if (language === "python" && !mayHaveEffects(source)) return madeFrom(stdin, source);
  const tokens = (source.match(/\w+|\S/g)?.length ?? 0) + COST_OF_A_PARSE;
  inspection.limits.spend("tokens", language === "python" ? 2 * tokens : tokens);
  disk.forgivesUnknown = true;
  const effects = new Effects(machine, language, stdin);
  readCode(language, source, effects, soFar);
  return effects.output;
}
