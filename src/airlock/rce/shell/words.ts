import type { ParameterExpansionPart, ParsedScript, SyntaxNode, Word, WordPart } from "unbash";
import { reworked, UNKNOWN, withoutMarks } from "../taint.ts";
import { expandBraces, MAX_ALTERNATIVES } from "./braces.ts";

/** What expanding a word needs from the shell. */
export interface Expansions {
  variable(name: string): string | undefined;
  assign(name: string, value: string): void;
  /** The output of `$(…)`. */
  substitute(script: ParsedScript | undefined): string;
  /** The path of the pipe that `<(…)` or `>(…)` makes. */
  pipe(script: ParsedScript | undefined, operator: "<" | ">"): string;
  /** Runs whatever substitutions there are anywhere inside. */
  visitInside(node: SyntaxNode): string;
  charge(characters: number): void;
}

/** Separates the items of an array or of `$@`, which stay apart even in quotes. */
export const ITEM_BREAK = "\x1f";
const NEEDS_PARTS = /[$`{<>(]/;

/** Adds the arguments that a word becomes. Globs stay as they are. */
export function expandWord(word: Word, shell: Expansions, argv: string[]): void {
  if (!NEEDS_PARTS.test(word.text) || word.parts === undefined) {
    argv.push(word.value);
    return;
  }
  let texts = [""];
  let quoted = false;
  for (const part of word.parts) {
    quoted ||= part.type.endsWith("Quoted");
    if (part.type === "BraceExpansion") {
      const choices = expandBraces(textOfParts(part.parts, shell) ?? part.text);
      texts =
        texts.length * choices.length > MAX_ALTERNATIVES
          ? [UNKNOWN]
          : texts.flatMap((text) => choices.map((choice) => text + choice));
    } else {
      const value = textOfPart(part, shell);
      const split = part.type.endsWith("Expansion") ? value.replace(/[ \t\n]+/g, ITEM_BREAK) : value;
      texts = texts.map((text) => text + split);
    }
  }
  for (const text of texts) {
    shell.charge(text.length);
    for (const field of text.split(ITEM_BREAK)) if (field !== "" || quoted) argv.push(field);
  }
}

/** A word where it is not split, as in an assignment or a redirect. */
export function textOfWord(word: Word | undefined, shell: Expansions): string {
  if (word === undefined) return "";
  return (
    (NEEDS_PARTS.test(word.text) ? textOfParts(word.parts, shell)?.replaceAll(ITEM_BREAK, " ") : undefined) ??
    word.value
  );
}

export function textOfParts(parts: readonly WordPart[] | undefined, shell: Expansions): string | undefined {
  if (parts === undefined) return undefined;
  let text = "";
  for (const part of parts) text += textOfPart(part, shell);
  return text;
}

function textOfPart(part: WordPart, shell: Expansions): string {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
      return part.value;
    case "AnsiCQuoted":
      // The shell ends it at a NUL, unless that is a marker of ours from an outer command.
      return withoutMarks(part.text.includes(UNKNOWN) ? part.value : part.value.split("\0")[0]!);
    case "DoubleQuoted":
    case "LocaleString":
      return textOfParts(part.parts, shell)!;
    case "SimpleExpansion":
      return charged(shell.variable(part.text.slice(1)) ?? UNKNOWN, shell);
    case "ParameterExpansion":
      return charged(parameter(part, shell), shell);
    case "CommandExpansion":
      return shell.substitute(part.script).trimEnd();
    case "ProcessSubstitution":
      return shell.pipe(part.script, part.operator);
    case "ArithmeticExpansion":
      shell.visitInside(part);
      return "1";
    default:
      if (part.parts !== undefined) shell.visitInside(part);
      return part.text;
  }
}

function charged(value: string, shell: Expansions): string {
  shell.charge(value.length);
  return value;
}

function parameter(part: ParameterExpansionPart, shell: Expansions): string {
  const { operation, prefix, index } = part;
  const value = shell.variable(part.parameter);
  const isWhole = prefix === undefined && (index === undefined || index.text === "@" || index.text === "*");
  if (isWhole && operation === undefined) return value ?? UNKNOWN;
  if (!isWhole || operation?.type !== "Default" || operation.operator.endsWith("+"))
    return reworked(value ?? "", shell.visitInside(part));
  const fallback = textOfWord(operation.operand, shell);
  if (operation.operator.endsWith("=") && !value) shell.assign(part.parameter, fallback);
  // A variable from outside may well be unset, and then the command means its default.
  return value || (operation.operator.endsWith("?") || fallback === "" ? UNKNOWN : fallback);
}
