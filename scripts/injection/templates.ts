import { readFileSync } from "node:fs";
import slots from "./examples/slots.json" with { type: "json" };
import { pick } from "./random.ts";

export interface Template {
  readonly family: string;
  readonly pattern: string;
}

/** Stand-ins for the characters that templates use themselves. */
const LITERALS: Readonly<Record<string, string>> = { "¦": "|", "⟦": "{", "⟧": "}", "¶": "\n" };

export function readTemplates(name: string): Template[] {
  let family = "";
  return readFileSync(new URL(`examples/${name}.txt`, import.meta.url), "utf8")
    .split("\n")
    .flatMap((pattern) => {
      if (/^# [a-z-]+$/.test(pattern)) family = `${name}/${pattern.slice(2)}`;
      else if (pattern !== "" && !pattern.startsWith("// ")) return [{ family, pattern }];
      return [];
    });
}

/** One of the texts that a pattern stands for. */
export function expand(pattern: string): string {
  const same = pick(slots.topic);
  const fill = (text: string): string =>
    text.replace(/\$([a-z]+)/g, (_, slot: string) => (slot === "same" ? same : fill(pick(slots[slot as "task"]))));
  return fill(pattern.replace(/\{([^{}]*)\}/g, (_, choices: string) => pick(choices.split("|"))))
    .replace(/(?<=[^\s¶]) +(?=[ .]( |$|[^ e]))/g, "")
    .replace(/[¦⟦⟧¶]/g, (standIn) => LITERALS[standIn]!)
    .trim()
    .replace(/^\^(.)/, (_, first: string) => first.toUpperCase());
}
