import type { Inspection } from "../inspection.ts";
import { linearPattern } from "../schema/linear-pattern.ts";
import type { CodeSettings } from "../settings.ts";

/** Judges each argument by what it is. */
export class CodeLayer {
  private readonly patterns;

  constructor({ patterns }: CodeSettings) {
    this.patterns = patterns.map((each) => ({ ...each, tester: linearPattern(each.pattern) }));
  }

  judge(inspection: Inspection): void {
    for (const { kind, value } of inspection.arguments) {
      for (const { name, action, kinds, tester } of this.patterns) {
        if (kinds.includes(kind) && tester.test(value))
          inspection.flag(action === "deny" ? "denied-pattern" : "ask-pattern", name);
      }
    }
  }
}
