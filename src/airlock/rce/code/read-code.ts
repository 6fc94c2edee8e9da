import type { Language } from "../machine.ts";
import { readAnyLanguage } from "./any-language.ts";
import { readJavaScript } from "./javascript.ts";
import { readPython } from "./python.ts";
import type { Semantics } from "./values.ts";

/** What its own parser refuses, such as TypeScript or a fragment, is still read for its calls. */
export function readCode(language: Language, source: string, semantics: Semantics): void {
  const read = language === "python" ? readPython : language === "javascript" ? readJavaScript : undefined;
  if (!read?.(source, semantics)) readAnyLanguage(source, semantics, language === "other");
}
