import { reworked } from "../taint.ts";
import { ITEM_BREAK } from "./words.ts";

const FROM_ENVIRONMENT: ReadonlyMap<string, string> = new Map([
  ["HOME", "~"],
  ["TMPDIR", "/tmp"],
  ["TMP", "/tmp"],
  ["TEMP", "/tmp"],
  ["RUNNER_TEMP", "/tmp"],
  ["SHELL", "sh"],
  ["BASH", "bash"],
  ["IFS", " "],
  ["USER", "user"],
  ["$", "1"],
  ["RANDOM", "1"],
]);

const PARAMETERS = [..."0123456789@*"];
/** Tells one shell from those that it starts. */
const SHELL_ID = `${ITEM_BREAK}shell`;

/** The variable that holds the id of the shell in which a function is surely defined. No script can name it. */
export const functionMark = (name: string): string => name + ITEM_BREAK;

/** A shell's variables, with a journal so that a branch or a subshell can be taken back. */
export class Variables {
  private readonly values = new Map<string, string | undefined>();
  private readonly journal: (readonly [name: string, before: string | undefined])[] = [];

  get(name: string): string | undefined {
    return this.values.get(name) ?? FROM_ENVIRONMENT.get(name);
  }

  set(name: string, value: string | undefined): void {
    this.journal.push([name, this.values.get(name)]);
    this.values.set(name, value);
  }

  setParameters(parameters: readonly string[]): void {
    if (parameters.length === 0 && this.get("@") === undefined) return;
    const all = parameters.length > 1 ? parameters.slice(1).join(ITEM_BREAK) : undefined;
    for (let index = 0; index <= 9; index++) this.set(String(index), parameters[index]);
    this.set("@", all);
    this.set("*", all);
  }

  /** From `$1` on, if they are known. */
  get parameters(): string[] | undefined {
    return this.get("@")?.split(ITEM_BREAK);
  }

  /** For a function's body. Its caller has its own again afterwards. */
  withParameters(parameters: readonly string[], work: () => string): string {
    const outer = PARAMETERS.map((name) => this.values.get(name));
    this.setParameters(parameters);
    const output = work();
    for (const [index, name] of PARAMETERS.entries())
      if (this.values.get(name) !== outer[index]) this.set(name, outer[index]);
    return output;
  }

  /** A new shell has only the functions that were exported to it. */
  startShell(parameters: readonly string[]): void {
    this.set(SHELL_ID, String(this.journal.length));
    this.setParameters(parameters);
  }

  defineFunction(name: string): void {
    this.set(functionMark(name), this.get(SHELL_ID) ?? "");
  }

  surelyHasFunction(name: string): boolean {
    return this.get(functionMark(name)) === (this.get(SHELL_ID) ?? "");
  }

  mark(): number {
    return this.journal.length;
  }

  undo(mark: number): void {
    while (this.journal.length > mark) this.values.set(...this.journal.pop()!);
  }

  /** What was set since the mark may not have been, so where it replaced a value, either could hold. */
  doubt(mark: number): void {
    const seen = new Set<string>();
    for (const [name, before = FROM_ENVIRONMENT.get(name)] of this.journal.slice(mark)) {
      const now = this.values.get(name);
      // A function that was not there before is in doubt too.
      const hadMeaning = before !== undefined || name.endsWith(ITEM_BREAK);
      if (!seen.has(name) && hadMeaning && before !== now) this.values.set(name, reworked(before ?? "", now ?? ""));
      seen.add(name);
    }
  }
}
