import type { Inspection } from "../../inspection.ts";
import { matchesAny } from "../../tools/glob.ts";
import { NUL_BYTE } from "../code/literals.ts";
import { runCode } from "../code/run-code.ts";
import { Disk } from "../disk.ts";
import { type Language, type Machine, mayRun } from "../machine.ts";
import { UNKNOWN } from "../taint.ts";
import { MAX_NESTING, parseShell, tooDeep } from "./parser.ts";
import { runProgram } from "./programs/index.ts";
import { ScriptWalker } from "./script-walker.ts";
import { Variables } from "./variables.ts";

/** The machine that a call runs on, in thought only. */
export class Shell implements Machine {
  readonly inspection: Inspection;
  readonly disk: Disk;
  private readonly allowCommands: readonly string[];
  private readonly variables = new Variables();
  private readonly walker = new ScriptWalker(this, this.variables);
  private depth = 0;

  constructor(inspection: Inspection, allowCommands: readonly string[]) {
    this.inspection = inspection;
    this.disk = new Disk(inspection);
    this.allowCommands = allowCommands;
  }

  runScript(script: string, stdin: string, program: string): string {
    if (!mayRun(this.inspection, script, program)) return UNKNOWN;
    this.walker.charge(script.length);
    // A shell drops the NULs in a script.
    return this.walker.script(parseShell(script.replaceAll(NUL_BYTE, "")), stdin);
  }

  runShell(script: string, stdin: string, program: string, parameters: readonly string[] = []): string {
    return this.apart(() => {
      this.variables.startShell(parameters);
      return this.runScript(script, stdin, program);
    });
  }

  runCommand(argv: readonly string[], stdin: string): string {
    if (argv.length === 0) return "";
    const { hits } = this.inspection;
    const before = hits.length;
    this.walker.charge(argv.length);
    this.inspection.limits.spend("commands", 1);
    const output = this.nested(() => runProgram(argv, stdin, this));
    if (hits.length > before && matchesAny(this.allowCommands, argv.join(" "))) {
      hits.push(...hits.splice(before).filter(({ action }) => action === "deny"));
    }
    return output;
  }

  runCode(language: Language, source: string, stdin: string, program: string): string {
    return this.nested(() => this.apart(() => runCode(this, language, source, stdin, program)));
  }

  apart<Result>(work: () => Result): Result {
    const { cwd, workspace, forgivesUnknown } = this.disk;
    const mark = this.variables.mark();
    const result = work();
    this.variables.undo(mark);
    Object.assign(this.disk, { cwd, workspace, forgivesUnknown });
    return result;
  }

  setVariable(name: string, value: string): void {
    this.variables.set(name, value);
  }

  nested<Result>(work: () => Result): Result {
    if (++this.depth > MAX_NESTING) throw tooDeep();
    const result = work();
    this.depth--;
    return result;
  }
}
