import { Uninspectable } from "../../arguments/walk.ts";
import { charge, type Language, type Machine, mayRun } from "../machine.ts";
import { madeFrom, SHELL_SESSION, UNKNOWN } from "../taint.ts";
import { readAnyLanguage } from "./any-language.ts";
import { Effects } from "./effects.ts";
import { readJavaScript } from "./javascript.ts";
import { readPython } from "./python.ts";

export const MAX_CODE_LENGTH = 256 * 1024;

/** Judges code by what its calls would do. With no `program`, the language is only a guess. */
export function runCode(machine: Machine, language: Language, source: string, stdin: string, program: string): string {
  const { inspection, disk } = machine;
  if (!mayRun(inspection, source, program) || source === "") return UNKNOWN;
  if (source.trim() === madeFrom(source)) {
    if (!disk.forgivesUnknown) inspection.flag("computed-command", program);
    return SHELL_SESSION;
  }
  if (source.length > MAX_CODE_LENGTH)
    throw new Uninspectable("too-large", `code of over ${MAX_CODE_LENGTH} characters`);
  charge(inspection, source.length);
  disk.forgivesUnknown = true;
  const effects = new Effects(machine, language, stdin);
  if (language === "python") readPython(source, effects);
  else if (language === "other" || !readJavaScript(source, effects))
    readAnyLanguage(source, effects, language === "other");
  return effects.output;
}
