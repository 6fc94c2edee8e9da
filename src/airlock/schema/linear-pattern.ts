import { createRequire } from "node:module";
import type { AST } from "@eslint-community/regexpp";

const load = createRequire(import.meta.url);

interface Tester {
  test(text: string): boolean;
}

/**
 * A schema's pattern, run in linear time. Generated schemas often open with look-aheads, as in
 * `^(?!\.)\w+$`, and each of those is a linear test of its own. Any other look-around is taken as met.
 */
export function linearPattern(source: string, ignoreCase = false): Tester {
  const { RE2JS } = load("re2js") as typeof import("re2js");
  const { RegExpParser } = load("@eslint-community/regexpp") as typeof import("@eslint-community/regexpp");
  const compile = (pattern: string) =>
    RE2JS.compile(RE2JS.translateRegExp(pattern), ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
  const { alternatives } = new RegExpParser().parsePattern(source, 0, source.length, {
    unicode: /\\[pPu]\{/.test(source),
  });
  const [start, ...rest] = alternatives.length === 1 ? alternatives[0]!.elements : [];
  const conditions = [{ pattern: compile(withoutLookAround(alternatives)), wanted: true }];
  for (const element of start?.raw === "^" ? rest : []) {
    if (element.type !== "Assertion" || element.kind !== "lookahead") break;
    const inner = withoutLookAround(element.alternatives);
    // Loosening a negative condition would refuse what the schema allows.
    if (!element.negate || inner === element.raw.slice(3, -1)) {
      conditions.push({ pattern: compile(`^(?:${inner})`), wanted: !element.negate });
    }
  }
  const test = (text: string) => conditions.every(({ pattern, wanted }) => pattern.test(text) === wanted);
  // The compiler tells patterns apart by this.
  return Object.assign({ test }, { toString: () => source });
}

function withoutLookAround(alternatives: readonly AST.Alternative[]): string {
  return alternatives.map(({ elements }) => elements.map(loosened).join("")).join("|");
}

function loosened(element: AST.Element): string {
  switch (element.type) {
    case "Assertion":
      return element.kind.startsWith("look") ? "(?:)" : element.raw;
    case "Backreference":
      return "(?:[\\s\\S]*)";
    case "Group":
      return `(?:${withoutLookAround(element.alternatives)})`;
    case "CapturingGroup":
      return `(${withoutLookAround(element.alternatives)})`;
    case "Quantifier":
      return loosened(element.element) + element.raw.slice(element.element.raw.length);
    default:
      return element.raw;
  }
}
