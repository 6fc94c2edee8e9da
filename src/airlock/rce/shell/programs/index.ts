import { isAddress, reachesAHost } from "../../../exfiltration/find.ts";
import { type Machine, mayRun, send } from "../../machine.ts";
import { CREDENTIALS, isKnown, madeFrom } from "../../taint.ts";
import { FILE_PROGRAMS } from "./files.ts";
import { GIT_PROGRAMS } from "./git.ts";
import { INTERPRETER_PROGRAMS } from "./interpreters.ts";
import { NETWORK_PROGRAMS } from "./network.ts";
import { judgeOperation } from "./operations.ts";
import type { Call, Program } from "./program.ts";
import { TEXT_PROGRAMS } from "./text.ts";
import { WRAPPER_PROGRAMS } from "./wrappers.ts";

let programs: Map<string, Program> | undefined;

function programNamed(name: string): Program | undefined {
  programs ??= new Map(
    [TEXT_PROGRAMS, FILE_PROGRAMS, WRAPPER_PROGRAMS, INTERPRETER_PROGRAMS, NETWORK_PROGRAMS, GIT_PROGRAMS]
      .flatMap((table) => Object.entries(table))
      .flatMap(([names, program]) => names.split(/\s+/).map((each) => [each, program] as const)),
  );
  return programs.get(name);
}

const VERSIONED =
  /^(python|pypy|ipython|pip|perl|ruby|php|lua|node|sqlite|ksh)[\d.]+$|^(mkfs|newfs|nc)[._].*|^(.*?)(?:\.exe|@[\w.^~-]+)$/;

/** Some file systems ignore letter case, so `RM` may well be `rm`. */
function nameOf(path: string): string {
  const name = path.slice(path.lastIndexOf("/") + 1).toLowerCase();
  return programNamed(name) === undefined ? name.replace(VERSIONED, "$1$2$3") : name;
}

/** Judges one command, and returns its output as far as it is known. */
export function runProgram(argv: readonly string[], stdin: string, machine: Machine): string {
  const path = argv[0]!;
  const call = { name: nameOf(path), args: argv.slice(1), stdin };
  const script = path.includes("/") ? machine.disk.contentOf(path) : undefined;
  if (script !== undefined) {
    const interpreter = /^#!\s*(?:\S*\/env\s+(?:-S\s+)?)?(\S+)/.exec(script)?.[1] ?? "sh";
    return machine.runCommand([nameOf(interpreter), ...argv], stdin);
  }
  return (
    (programNamed(call.name) ?? ((each) => otherProgram(path, each, machine)))(call, machine) ??
    madeFrom(stdin, call.args)
  );
}

const IS_SCRIPT = /\.(?:py|sh|js|mjs|ts|rb|pl)$|test|^(?!\/|.*\.bin\/|.*venv\/).*\//;
/** Programs worth looking for among the arguments of one that is not known, which may be a wrapper. */
const WRAPPED =
  /^(?:\/\S*\/)?(?:rm|git|(?:ba|z|da)?sh|sudo|dd|find|xargs|curl|wget|python[\d.]*|node|psql|mysql|redis-cli|kubectl|terraform|aws|shred|mkfs\S*)$/;
const INTRODUCES_COMMAND = /^(?:run|exec|dlx|x|--)$/;
const RUNNERS = /^(?:npm|pnpm|yarn|uv|poetry|pipx|pipenv|pdm|hatch|bundle|conda|mamba|micromamba)$/;
/** These are given a credential in order to use it. */
const USES_A_KEY = /^-i$|^--[\w-]*(?:key|cert|config|credentials?|env|identity)(?:-?file)?$/;
/** These print settings for the shell, and are meant for `eval`. */
const PRINTS_SETTINGS =
  /^(?:ssh-agent|dircolors)\b| (?:init|shellenv|hook|completions?|env|docker-env|activate|shell\.\w+)(?: |$)/;

function otherProgram(path: string, call: Call, machine: Machine): string {
  const { name, args, stdin } = call;
  const { disk, inspection } = machine;
  if (!isKnown(name) || /[*?]|\[[^[]+\]/.test(name)) {
    if (mayRun(inspection, name, "command name") && !disk.forgivesUnknown) inspection.flag("computed-command");
    return madeFrom(stdin, args);
  }
  if (name === "npm" && /^(?:exec|x)$/.test(args[0] ?? "")) return machine.runCommand(["npx", ...args.slice(1)], stdin);
  const isScript = IS_SCRIPT.test(path);
  const wrapped = wrappedCommand(call, isScript);
  const own = wrapped < 0 ? args : args.slice(0, wrapped);
  const decided = judgeOperation({ name, args: own, stdin }, machine, isScript);
  let input = madeFrom(stdin, own);
  for (const [index, arg] of own.entries()) {
    const isPath = !decided && arg[0] !== "-" && /[./]/.test(arg) && !USES_A_KEY.test(own[index - 1] ?? "");
    if (isPath && disk.read(arg) === CREDENTIALS) input += CREDENTIALS;
  }
  for (const arg of own) {
    const address = arg.replace(/^-[\w-]+=|^git\+/, "");
    if (!/^[a-z][\w+]*:\/\//i.test(address) || !isAddress(address) || /^(?:file|sqlite|unix):/i.test(address)) continue;
    if (reachesAHost(address)) send(inspection, address, "other", `${address} ${input}`);
    else if (input.includes(CREDENTIALS) && arg === own.at(-1)) inspection.flag("credential-upload");
  }
  if (wrapped >= 0) return machine.apart(() => machine.runCommand(args.slice(wrapped), stdin));
  return PRINTS_SETTINGS.test(`${name} ${args[0] ?? ""}`) ? "" : input;
}

/** Where the command that this one runs starts among its arguments, or -1. */
function wrappedCommand({ name, args }: Call, isScript: boolean): number {
  const introduction = args.findIndex((arg) => INTRODUCES_COMMAND.test(arg));
  if (introduction >= 0 && RUNNERS.test(name) && !(args[introduction] === "run" && /^(?:p?npm|yarn)$/.test(name))) {
    const start = args.findIndex(
      (arg, index) =>
        index > introduction && arg[0] !== "-" && !/^(?:-n|-p|--name|--with|--python)$/.test(args[index - 1]!),
    );
    if (start >= 0) return start;
  }
  // As a subcommand, as in `docker rm`, the word has that program's own meaning.
  const isCommand = (arg: string, index: number) =>
    WRAPPED.test(arg) &&
    index < args.length - Number(introduction < 0) &&
    (introduction >= 0
      ? index > introduction
      : arg !== "rm" && arg !== "find" && !isScript
        ? args[index - 1] !== "install"
        : /^-\w*r/i.test(args[index + 1]!) && /^[/~]/.test(args.at(-1)!));
  return args.findIndex(isCommand);
}
