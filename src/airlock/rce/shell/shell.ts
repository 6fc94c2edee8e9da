import type * as Bash from "unbash";
import type { Inspection } from "../../inspection.ts";
import { matchesAny } from "../../tools/glob.ts";
import { runCode } from "../code/run-code.ts";
import { Disk } from "../disk.ts";
import { type Language, type Machine, mayRun } from "../machine.ts";
import { madeFrom, UNKNOWN } from "../taint.ts";
import { bash, MAX_NESTING, parseShell, tooDeep } from "./parser.ts";
import { runProgram } from "./programs/index.ts";
import { withRedirects } from "./redirects.ts";
import { Variables } from "./variables.ts";
import { type Expansions, expandWord, ITEM_BREAK, textOfWord } from "./words.ts";

const MAX_LOOP_ROUNDS = 16;
const DECLARES = /^(?:export|local|declare|typeset|readonly)$/;

/** Follows a script through every branch, and works out the commands that it would run. */
export class Shell implements Machine, Expansions {
  readonly inspection: Inspection;
  readonly disk: Disk;
  private readonly allowCommands: readonly string[];
  private readonly variables = new Variables();
  private functions: Map<string, Bash.SyntaxNode> | undefined;
  private readonly calling: string[] = [];
  private depth = 0;
  private pipes = 0;
  /** The input of the command whose words are being expanded, which its substitutions share. */
  private stdin = "";

  constructor(inspection: Inspection, allowCommands: readonly string[]) {
    this.inspection = inspection;
    this.disk = new Disk(inspection);
    this.allowCommands = allowCommands;
  }

  runScript(script: string, stdin: string, program: string): string {
    if (!mayRun(this.inspection, script, program)) return UNKNOWN;
    this.charge(script.length);
    return this.script(parseShell(script), stdin);
  }

  runShell(script: string, stdin: string, program: string, parameters: readonly string[] = []): string {
    return this.apart(() => {
      this.setParameters(parameters);
      return this.runScript(script, stdin, program);
    });
  }

  runCommand(argv: readonly string[], stdin: string): string {
    if (argv.length === 0) return "";
    const { hits } = this.inspection;
    const before = hits.length;
    this.charge(argv.length);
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

  variable(name: string): string | undefined {
    return name === "PWD" ? this.runCommand(["pwd"], "") : this.variables.get(name);
  }

  substitute(script: Bash.ParsedScript | undefined): string {
    this.inspection.flag("shell-operator");
    // The parser reads a substitution again at each level of nesting.
    if (script !== undefined) this.charge(script.end - script.pos);
    const { stdin } = this;
    const output = this.apart(() => this.script(script, stdin));
    this.stdin = stdin;
    return output;
  }

  pipe(script: Bash.ParsedScript | undefined, operator: "<" | ">"): string {
    const path = `/dev/fd/${63 + this.pipes++}`;
    if (operator === ">") this.stdin = madeFrom(this.stdin);
    this.disk.remember(path, this.substitute(script));
    return path;
  }

  visitInside(node: Bash.SyntaxNode): string {
    const values: string[] = [];
    bash().forEachChild(node, (child) => {
      const isScript = child.type === "Script";
      values.push(
        isScript ? this.substitute(child) : child.type === "Word" ? textOfWord(child, this) : this.visitInside(child),
      );
    });
    return madeFrom(values);
  }

  charge(characters: number): void {
    this.inspection.limits.spend("expansion", characters);
  }

  private nested<Result>(work: () => Result): Result {
    if (++this.depth > MAX_NESTING) throw tooDeep();
    const result = work();
    this.depth--;
    return result;
  }

  /** The lines before a syntax error still run, so they are judged too. */
  private script(script: Bash.ParsedScript | undefined, stdin: string): string {
    const error = script === undefined ? "nested too deeply" : script.errors?.[0]?.message;
    // A tool that is no shell may take a "command" in plain words.
    if (error !== undefined && this.inspection.tool.traits.executes && !this.disk.forgivesUnknown) {
      // The parser quotes the token that it met.
      this.inspection.flag("unparsable", error.replace(/['"`].{4,}/s, "").trim());
    }
    if (error !== undefined && this.inspection.denied) return UNKNOWN;
    return this.nested(() => this.all(script?.commands ?? [], stdin));
  }

  private all(nodes: readonly (Bash.SyntaxNode | undefined)[], stdin: string): string {
    let output = "";
    for (const node of nodes) if (node !== undefined) output += this.node(node, stdin);
    return output;
  }

  /** For what may or may not run. */
  private maybe(nodes: readonly (Bash.SyntaxNode | undefined)[], stdin: string): string {
    const mark = this.variables.mark();
    const output = this.all(nodes, stdin);
    if (this.variables.mark() > mark) this.variables.doubt(mark);
    return output;
  }

  private node(node: Bash.SyntaxNode, stdin: string): string {
    this.stdin = stdin;
    this.charge(1);
    switch (node.type) {
      case "Statement":
        return node.background ? this.apart(() => this.node(node.command, stdin)) : this.node(node.command, stdin);
      case "Command":
        return this.command(node, stdin);
      case "Pipeline":
        if (node.commands.length === 1) return this.node(node.commands[0]!, stdin);
        this.inspection.flag("shell-operator");
        return node.commands.reduce((input, command) => this.apart(() => this.node(command, input)), stdin);
      case "AndOr":
        return this.node(node.commands[0]!, stdin) + this.maybe(node.commands.slice(1), stdin);
      case "CompoundList":
        return this.all(node.commands, stdin);
      case "Redirected":
        return withRedirects(node.redirects, this, "group", stdin, (input) => this.node(node.command, input));
      case "BraceGroup":
        return this.node(node.body, stdin);
      case "Subshell":
      case "Coproc":
        return this.apart(() => this.node(node.body, stdin));
      case "If":
        return this.node(node.clause, stdin) + this.maybe([node.then, ...node.elif, node.else], stdin);
      case "Elif":
        return this.all([node.clause, node.then], stdin);
      case "While":
        return this.maybe([node.clause, node.body], stdin);
      case "For":
      case "Select":
        return this.loop(node, stdin);
      case "ArithmeticFor":
        for (const part of [node.initialize, node.test, node.update]) if (part) this.visitInside(part);
        return this.maybe([node.body], stdin);
      case "Case":
        for (const word of [node.word, ...node.items.flatMap(({ pattern }) => pattern)]) textOfWord(word, this);
        return this.maybe(
          node.items.map(({ body }) => body),
          stdin,
        );
      case "Function":
        this.functions ??= new Map();
        this.functions.set(node.name.value, node.body);
        // It may be called in ways that cannot be seen, such as by a trap.
        this.apart(() => this.forgiving(() => this.call(node.name.value, node.body, [], UNKNOWN)));
        return "";
      default:
        this.visitInside(node);
        return "";
    }
  }

  private loop({ name, wordlist = [], body }: Bash.For | Bash.Select, stdin: string): string {
    const values: string[] = [];
    for (const word of wordlist) expandWord(word, this, values);
    const rounds = values.length === 0 || values.length > MAX_LOOP_ROUNDS ? [madeFrom(values)] : values;
    let output = "";
    for (const value of rounds) {
      this.variables.set(name.value, value);
      output += this.maybe([body], stdin);
    }
    return output;
  }

  private command({ name, prefix, suffix }: Bash.Command, stdin: string): string {
    const argv: string[] = [];
    let redirects: Bash.Redirection[] | undefined;
    if (name !== undefined) expandWord(name, this, argv);
    for (const item of prefix.length === 0 ? suffix : [...suffix, ...prefix]) {
      if (item.type === "Word") expandWord(item, this, argv);
      else if (item.type === "Assignment")
        this.assignment(item, name !== undefined && item.pos > name.pos ? argv : undefined);
      else if (!redirects?.push(item)) redirects = [item];
    }
    const body = this.functions?.get(argv[0]!);
    const run = (input: string) =>
      body === undefined ? this.runCommand(argv, input) : this.call(argv[0]!, body, argv.slice(1), input);
    if (redirects === undefined) return run(stdin);
    const program = argv[0]?.slice(argv[0].lastIndexOf("/") + 1) ?? "";
    // With no command, `$(<file)` gives the file.
    return withRedirects(redirects, this, program, stdin, argv.length === 0 ? (input) => input : run);
  }

  /** After the command's name it is an argument, and sets a variable only for `export` and its like. */
  private assignment({ name, value, append, index }: Bash.Assignment, argv: string[] | undefined): void {
    const items: string[] = [];
    if (value.type === "Word") items.push(textOfWord(value, this));
    else for (const word of value.elements) expandWord(word, this, items);
    const text = items.join(ITEM_BREAK);
    argv?.push(`${name}=${text}`);
    if (argv !== undefined && !DECLARES.test(argv[0]!)) return;
    const before = append ? (this.variables.get(name) ?? UNKNOWN) + (value.type === "Word" ? "" : ITEM_BREAK) : "";
    this.variables.set(name, index === undefined ? before + text : madeFrom(textOfWord(index, this), text));
  }

  private call(name: string, body: Bash.SyntaxNode, args: readonly string[], stdin: string): string {
    if (this.calling.includes(name)) {
      if (isSpawning(body)) this.inspection.flag("fork-bomb");
      // A function that wraps the program of its own name ends by running that.
      return this.runCommand([name, ...args], stdin);
    }
    this.calling.push(name);
    this.setParameters([name, ...args]);
    const output = this.nested(() => this.node(body, stdin));
    this.setParameters([]);
    this.calling.pop();
    return output;
  }

  private forgiving(work: () => void): void {
    this.disk.forgivesUnknown = true;
    work();
  }

  private setParameters(parameters: readonly string[]): void {
    if (parameters.length === 0 && this.variables.get("@") === undefined) return;
    const all = parameters.length > 1 ? parameters.slice(1).join(ITEM_BREAK) : undefined;
    for (let index = 0; index <= 9; index++) this.variables.set(String(index), parameters[index]);
    this.variables.set("@", all);
    this.variables.set("*", all);
  }
}

function isSpawning(body: Bash.SyntaxNode): boolean {
  return body.type === "BraceGroup" || body.type === "Subshell"
    ? body.body.commands.some(({ background }) => background)
    : false;
}
