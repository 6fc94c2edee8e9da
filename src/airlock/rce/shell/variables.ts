import { madeFrom } from "../taint.ts";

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
      if (!seen.has(name) && before !== undefined && before !== now) this.values.set(name, madeFrom(before, now ?? ""));
      seen.add(name);
    }
  }
}
