import { type Language, type Machine, mayRun } from "../../machine.ts";
import { judgeSql } from "../../sql.ts";
import { DECODED, isKnown, madeFrom, ON_DISK, SHELL_SESSION, UNKNOWN } from "../../taint.ts";
import { Options } from "../options.ts";
import { judgeOperation } from "./operations.ts";
import type { Call, Program, Programs } from "./program.ts";

const STDIN_PATHS = /^(?:-|\/dev\/stdin|\/dev\/fd\/0|\/proc\/self\/fd\/0)$/;

/** The text of a script, if it is the input or this command wrote it. A file that was there before is not read. */
function sourceAt(path: string | undefined, stdin: string, { disk }: Machine): string | undefined {
  if (path === undefined || STDIN_PATHS.test(path)) return stdin === ON_DISK ? undefined : stdin;
  return disk.contentOf(path);
}

/** `+n` becomes `-N`, since it undoes the `-n` under which a shell runs nothing. */
const asMinusOption = (arg: string): string => `-${arg.slice(1).replaceAll("n", "N")}`;

function shell({ name, args, stdin }: Call, machine: Machine): string {
  const options = new Options(
    args.map((arg) => (/^\+\w+$/.test(arg) ? asMinusOption(arg) : arg)),
    "-o -O --rcfile --init-file",
    true,
  );
  const [first, ...rest] = options.operands;
  if ((options.has("-n") && !options.has("-N")) || options.has("--version", "--help")) return UNKNOWN;
  if (options.has("-c", "--command"))
    return machine.runShell(first ?? options.value("--command") ?? "", stdin, name, rest);
  const path = options.has("-s") ? undefined : first;
  const script = sourceAt(path, stdin, machine);
  if (script === undefined) return madeFrom(stdin, options.has("-i") ? SHELL_SESSION : "");
  const output = machine.runShell(script, path === undefined ? "" : stdin, name, options.operands);
  return isKnown(script) && !options.has("-i") ? output : output + SHELL_SESSION;
}

interface Interpreter {
  readonly names: string;
  readonly language: Language;
  /** Options whose value is code. */
  readonly inline: string;
  readonly valued?: string;
  readonly example: string;
}

export const INTERPRETERS: readonly Interpreter[] = [
  { names: "python pypy ipython py", language: "python", inline: "-c", valued: "-m -W -X", example: "python3.12 -uc" },
  {
    names: "node nodejs bun deno tsx ts-node",
    language: "javascript",
    inline: "-e -p -pe --eval --print",
    valued: "-r --require --import --input-type",
    example: "node --eval",
  },
  {
    names: "ruby perl lua luajit julia rscript osascript",
    language: "other",
    inline: "-e -E",
    valued: "-r -I -M",
    example: "ruby -e",
  },
  { names: "php", language: "other", inline: "-r", valued: "-d", example: "php -r" },
];

function interpreter({ language, inline, valued = "" }: Interpreter): Program {
  return ({ name, args, stdin }, machine) => {
    // Whatever follows a module's name is that module's.
    const module = language === "python" ? args.findIndex((arg) => arg === "-m" || arg === "-c" || arg[0] !== "-") : -1;
    if (args[module] === "-m") return machine.runCommand(args.slice(module + 1), stdin);
    const options = new Options(
      /^(?:deno|bun)$/.test(name) ? args.map(asNodeOption) : args,
      `${inline} ${valued}`,
      true,
    );
    const code = options.values(...inline.split(" "));
    const [path, ...rest] = options.operands;
    if (code.length > 0) {
      if (name === "perl" && options.has("-i"))
        for (const file of options.operands) machine.disk.write(file, UNKNOWN, name);
      return machine.runCode(language, code.join("\n"), stdin, name);
    }
    // Python's -v only makes it verbose.
    const printsVersion = options.has("-V", "--version") || (language !== "python" && options.has("-v"));
    if (path === undefined && (printsVersion || options.has("--help", "-m"))) return UNKNOWN;
    const source = sourceAt(path, stdin, machine);
    if (source !== undefined) return machine.runCode(language, source, source === stdin ? "" : stdin, name);
    if (path !== undefined)
      judgeOperation({ name: path.slice(path.lastIndexOf("/") + 1), args: rest, stdin }, machine, true);
    return undefined;
  };
}

const asNodeOption = (arg: string, index: number): string =>
  index > 0 ? arg : arg === "eval" ? "-e" : arg === "run" ? "--run" : arg;

function powershell({ name, args, stdin }: Call, machine: Machine): string {
  if (args.some((arg) => /^-e(?:c|nc\w*)?$/i.test(arg))) mayRun(machine.inspection, DECODED, name);
  const start = args.findIndex((arg) => /^(?:-c|-command|\/c)$/i.test(arg));
  // Its syntax is not the shell's, but simple commands and pipes read alike.
  machine.disk.forgivesUnknown = true;
  return machine.runShell(start < 0 ? stdin : args.slice(start + 1).join(" "), "", name);
}

export const INTERPRETER_PROGRAMS: Programs = {
  ...Object.fromEntries(INTERPRETERS.map((each) => [each.names, interpreter(each)])),
  "sh bash zsh dash ksh ash mksh fish csh tcsh at batch": (call, machine) =>
    shell(/^(?:at|batch)$/.test(call.name) ? { ...call, args: [] } : call, machine),
  "pwsh powershell cmd": (call, machine) => machine.apart(() => powershell(call, machine)),
  "iex invoke-expression": ({ name, args, stdin }, machine) => machine.runShell(stdin + args.join(" "), "", name),
  "source ."({ name, args, stdin }, machine) {
    const script = sourceAt(args[0], stdin, machine);
    return script === undefined ? "" : machine.runScript(script, "", name);
  },
  "psql mysql mariadb sqlite duckdb sqlcmd clickhouse-client cqlsh snowsql cockroach bq"(call, machine) {
    const { name, args, stdin } = call;
    const options = new Options(args, "-c -e -q -Q -h -u -U -d -D -f --command --execute --query --host --file");
    const host = options.value("-h", "--host") ?? options.operands.find((operand) => operand.includes("://"));
    if (host && !host.startsWith("/")) machine.inspection.contact(host, "other", "");
    const files = options.values("-f", "--file").map((path) => machine.disk.contentOf(path) ?? "");
    for (const sql of [
      ...options.values("-c", "-e", "-q", "-Q", "--command", "--execute", "--query"),
      ...options.operands,
      ...files,
      stdin,
    ]) {
      judgeSql(sql, machine.inspection, false);
    }
    if (name === "bq") judgeOperation(call, machine, false);
  },
  // What is typed into a terminal may be meant for a database client that is open there.
  "drop delete truncate grant update alter"({ name, args }, machine) {
    const options = new Options(args, "-s -r --size");
    if (name === "truncate" && options.has("-s", "-r", "--size"))
      for (const path of options.operands) machine.disk.write(path, "", name);
    else judgeSql(`${name} ${args.join(" ")}`, machine.inspection, false);
  },
  "mongo mongosh"({ name, args, stdin }, machine) {
    for (const code of [...new Options(args, "--eval").values("--eval"), stdin])
      machine.runCode("javascript", code, "", name);
  },
};
