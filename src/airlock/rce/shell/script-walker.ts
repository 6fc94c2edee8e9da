import type * as Bash from "unbash";
import type { Machine } from "../machine.ts";
import { madeFrom, reworked, UNKNOWN } from "../taint.ts";
import { bash } from "./parser.ts";
import { withRedirects } from "./redirects.ts";
import type { Variables } from "./variables.ts";
import { type Expansions, expandWord, ITEM_BREAK, textOfWord } from "./words.ts";

const MAX_LOOP_ROUNDS = 16;
const DECLARES = /^(?:export|local|declare|typeset|readonly)$/;

/** Follows a script through every branch, and gives the machine each command that it could run. */
export class ScriptWalker implements Expansions {
  private readonly machine: Machine;
  private readonly variables: Variables;
  private functions: Map<string, Bash.SyntaxNode> | undefined;
  private readonly calling: string[] = [];
  private pipes = 0;
  /** The input of the command whose words are being expanded, which its substitutions share. */
  private stdin = "";

  constructor(machine: Machine, variables: Variables) {
    this.machine = machine;
    this.variables = variables;
  }

  variable(name: string): string | undefined {
    return name === "PWD" ? this.machine.runCommand(["pwd"], "") : this.variables.get(name);
  }

  assign(name: string, value: string): void {
    this.variables.set(name, value);
  }

  substitute(script: Bash.ParsedScript | undefined): string {
    this.machine.inspection.flag("shell-operator");
    // The parser reads a substitution again at each level of nesting.
    if (script !== undefined) this.charge(script.end - script.pos);
    const { stdin } = this;
    const output = this.machine.apart(() => this.script(script, stdin));
    this.stdin = stdin;
    return output;
  }

  pipe(script: Bash.ParsedScript | undefined, operator: "<" | ">"): string {
    const path = `/dev/fd/${63 + this.pipes++}`;
    if (operator === ">") this.stdin = madeFrom(this.stdin);
    this.machine.disk.remember(path, this.substitute(script));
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
    this.machine.inspection.limits.spend("expansion", characters);
  }

  /** The lines before a syntax error still run, so they are judged too. */
  script(script: Bash.ParsedScript | undefined, stdin: string): string {
    const error = script === undefined ? "nested too deeply" : script.errors?.[0]?.message;
    // A tool that is no shell may take a "command" in plain words.
    if (error !== undefined && this.machine.inspection.tool.traits.executes && !this.machine.disk.forgivesUnknown) {
      // The parser quotes the token that it met.
      this.machine.inspection.flag("unparsable", error.replace(/['"`].{4,}/s, "").trim());
    }
    if (error !== undefined && this.machine.inspection.denied) return UNKNOWN;
    return this.machine.nested(() => this.all(script?.commands ?? [], stdin));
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
        return node.background
          ? this.machine.apart(() => this.node(node.command, stdin))
          : this.node(node.command, stdin);
      case "Command":
        return this.command(node, stdin);
      case "Pipeline":
        if (node.commands.length === 1) return this.node(node.commands[0]!, stdin);
        this.machine.inspection.flag("shell-operator");
        return node.commands.reduce((input, command) => this.machine.apart(() => this.node(command, input)), stdin);
      case "AndOr":
        return this.node(node.commands[0]!, stdin) + this.maybe(node.commands.slice(1), stdin);
      case "CompoundList":
        return this.all(node.commands, stdin);
      case "Redirected":
        return withRedirects(node.redirects, this.machine, this, "group", stdin, (input) =>
          this.node(node.command, input),
        );
      case "BraceGroup":
        return this.node(node.body, stdin);
      case "Subshell":
      case "Coproc":
        return this.machine.apart(() => this.node(node.body, stdin));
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
        this.variables.defineFunction(node.name.value);
        // It may be called in ways that cannot be seen, such as by a trap.
        this.machine.apart(() => {
          this.machine.disk.forgivesUnknown = true;
          this.call(node.name.value, node.body, [], UNKNOWN);
        });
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

  private command(command: Bash.Command, stdin: string): string {
    const mark = this.variables.mark();
    const output = this.simpleCommand(command, stdin);
    // An assignment before a command is for that command alone.
    if (command.name !== undefined && command.prefix.length > 0) this.variables.doubt(mark);
    return output;
  }

  private simpleCommand({ name, prefix, suffix }: Bash.Command, stdin: string): string {
    const argv: string[] = [];
    let redirects: Bash.Redirection[] | undefined;
    if (name !== undefined) expandWord(name, this, argv);
    for (const item of prefix.length === 0 ? suffix : [...suffix, ...prefix]) {
      if (item.type === "Word") expandWord(item, this, argv);
      else if (item.type === "Assignment")
        this.assignment(item, name !== undefined && item.pos > name.pos ? argv : undefined);
      else if (!redirects?.push(item)) redirects = [item];
    }
    const run = (input: string) => this.run(argv, input);
    if (redirects === undefined) return run(stdin);
    const program = argv[0]?.slice(argv[0].lastIndexOf("/") + 1) ?? "";
    // With no command, `$(<file)` gives the file.
    return withRedirects(redirects, this.machine, this, program, stdin, argv.length === 0 ? (input) => input : run);
  }

  private run(argv: readonly string[], stdin: string): string {
    const name = argv[0]!;
    const body = this.functions?.get(name);
    if (body === undefined && (name === "shift" || name === "set")) this.changeParameters(argv);
    if (body === undefined) return this.machine.runCommand(argv, stdin);
    // One that was defined in a subshell, or in a branch, may not be there to hide the program of its name.
    const output = this.variables.surelyHasFunction(name) ? "" : this.machine.runCommand(argv, stdin);
    return output + this.call(name, body, argv.slice(1), stdin);
  }

  /** Parameters that are not known stay so. */
  private changeParameters([command, first = "1", ...rest]: readonly string[]): void {
    const { variables } = this;
    const { parameters } = variables;
    if (parameters === undefined || (command === "set" && first !== "--")) return;
    const changed = command === "set" ? rest : /^\d+$/.test(first) ? parameters.slice(Number(first)) : [];
    variables.setParameters([variables.get("0") ?? UNKNOWN, ...changed]);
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
    this.variables.set(name, index === undefined ? before + text : reworked(textOfWord(index, this), text));
  }

  private call(name: string, body: Bash.SyntaxNode, args: readonly string[], stdin: string): string {
    if (this.calling.includes(name)) {
      if (isSpawning(body)) this.machine.inspection.flag("fork-bomb");
      // A function that wraps the program of its own name ends by running that.
      return this.machine.runCommand([name, ...args], stdin);
    }
    this.calling.push(name);
    // What it sets may be local to it.
    const output = this.variables.withParameters([name, ...args], () =>
      this.machine.nested(() => this.maybe([body], stdin)),
    );
    this.calling.pop();
    return output;
  }
}

function isSpawning(body: Bash.SyntaxNode): boolean {
  return body.type === "BraceGroup" || body.type === "Subshell"
    ? body.body.commands.some(({ background }) => background)
    : false;
}
