import { createRequire } from "node:module";
import type * as Bash from "unbash";
import { Uninspectable } from "../../arguments/walk.ts";

export const MAX_NESTING = 64;
const CHEAP_LENGTH = 1024;

let parser: typeof Bash | undefined;

export function bash(): typeof Bash {
  parser ??= createRequire(import.meta.url)("unbash") as typeof Bash;
  return parser;
}

export const tooDeep = () => new Uninspectable("too-deep", `over ${MAX_NESTING} commands inside one another`);

export function parseShell(script: string): Bash.ParsedScript {
  // The parser reads to the end once for each substitution that is never closed.
  let open = 0;
  for (const [mark] of script.length > CHEAP_LENGTH ? script.matchAll(/[$<>]\(|(?<![\\"'])\)|\)(?!["'])/g) : []) {
    open = mark === ")" ? Math.max(open - 1, 0) : open + 1;
    if (open > 4 * MAX_NESTING) throw tooDeep();
  }
  return bash().parse(script);
}
