import type { Language } from "../machine.ts";
import { readAnyLanguage } from "./any-language.ts";
import { readJavaScript } from "./javascript.ts";
import { readPython } from "./python.ts";
import type { Semantics } from "./values.ts";

/**
 * What its own parser refuses, such as TypeScript or a fragment, is still read for its calls. `soFar` counts the
 * characters of this source and those before it in the call.
 */
export function readCode(language: Language, source: string, semantics: Semantics, soFar = source.length): void {
  if (language === "python" && readPython(source, semantics, soFar)) return;
  if (language === "javascript" && readJavaScript(source, semantics)) return;
  readAnyLanguage(source, semantics, language === "other");
}
