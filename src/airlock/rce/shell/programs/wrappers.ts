import { NUL_BYTE } from "../../code/literals.ts";
import type { Machine } from "../../machine.ts";
import { CREDENTIALS, isKnown, madeFrom, UNKNOWN } from "../../taint.ts";
import { Options } from "../options.ts";
import type { Call, Program, Programs } from "./program.ts";

interface Wrapper {
  readonly names: string;
  /** Its options that take a value. */
  readonly valued?: string;
  /** How many operands of its own come before the command. */
  readonly operands?: number;
  /** Options whose value is a script. */
  readonly scripts?: string;
  /** It joins the command's words and gives them to a shell. */
  readonly joins?: true;
  /** How it is put before a command. */
  readonly example: string;
}

export const WRAPPERS: readonly Wrapper[] = [
  {
    names: "sudo doas pkexec",
    valued: "-u -g -h -p -C -D -R -T -U -r -t --user --group --chdir",
    example: "sudo -u root",
  },
  {
    names: "env genv",
    valued: "-u -C -S -P --unset --chdir --split-string",
    scripts: "-S --split-string",
    example: "env -i A=1",
  },
  { names: "nice ionice", valued: "-n -c --adjustment --class", example: "nice -n 5" },
  {
    names: "nohup setsid builtin busybox toybox caffeinate unbuffer noglob nocorrect fakeroot chronic",
    example: "nohup",
  },
  { names: "exec", valued: "-a", example: "exec -a name" },
  { names: "time gtime", valued: "-f -o --format --output", example: "/usr/bin/time -f %e" },
  { names: "timeout gtimeout", valued: "-s -k --signal --kill-after", operands: 1, example: "timeout -s KILL 5" },
  { names: "stdbuf", valued: "-i -o -e", example: "stdbuf -o L" },
  { names: "strace ltrace valgrind", valued: "-e -o -p -s", example: "strace -o log" },
  { names: "chroot chrt taskset gosu", operands: 1, example: "chroot /mnt" },
  { names: "unshare nsenter firejail proxychains proxychains4 torsocks", valued: "-t -f", example: "unshare -r" },
  { names: "xvfb-run", valued: "-s -n -f -e", example: "xvfb-run -a" },
  { names: "flock", valued: "-w -E -c --command", operands: 1, scripts: "-c --command", example: "flock -w 1 lock" },
  { names: "watch", valued: "-n --interval", joins: true, example: "watch -n 1" },
  { names: "sshpass", valued: "-p -f", example: "sshpass -f file" },
  {
    names: "npx bunx pnpx uvx",
    valued: "-p -c --package --call --from --with",
    scripts: "-c --call",
    example: "npx --yes",
  },
];

const ASSIGNMENT = /^([a-z_]\w*)=(.*)/is;

function wrapper({ valued, operands: own = 0, scripts, joins }: Wrapper): Program {
  return ({ name, args, stdin }, machine) =>
    machine.apart(() => {
      const options = new Options(args, valued, true);
      let command = options.operands.slice(own);
      const scriptOptions = scripts?.split(" ") ?? [];
      const script = options.value(...scriptOptions) ?? (scriptOptions.includes(command[0]!) ? command[1] : undefined);
      if (script !== undefined)
        return machine.runShell([script, ...(name === "env" ? command : [])].join(" "), stdin, name);
      const folder = options.value("--chdir", name === "env" ? "-C" : "-D");
      if (folder !== undefined) machine.disk.changeFolder(folder);
      const start = command.findIndex((word) => word !== "-" && (joins || !ASSIGNMENT.test(word)));
      for (const word of start < 0 ? [] : command.slice(0, start)) {
        const [, variable = "", value = ""] = ASSIGNMENT.exec(word) ?? [];
        machine.setVariable(variable, value);
      }
      command = start < 0 ? [] : command.slice(start);
      if (command.length > 0)
        return joins ? machine.runShell(command.join(" "), stdin, name) : machine.runCommand(command, stdin);
      if (name === "env") return CREDENTIALS;
      return name === "sudo" && options.has("-s", "-i") ? machine.runCommand(["sh"], stdin) : "";
    });
}

const MAX_ITEMS = 64;

/** The items that a program such as xargs reads. */
function itemsOf(input: string, byLine: boolean): string[] {
  const items = input.split(input.includes(NUL_BYTE) ? NUL_BYTE : byLine ? "\n" : /\s+/).filter((item) => item !== "");
  return items.length === 0
    ? [UNKNOWN]
    : byLine && items.length > MAX_ITEMS
      ? [...items.slice(0, MAX_ITEMS), madeFrom(input)]
      : items;
}

function xargs({ args, stdin }: Call, machine: Machine): string {
  const valued = "-I -J -n -P -L -s -d -E -a --max-args --max-procs --max-lines --delimiter --arg-file";
  const options = new Options(args, valued, true);
  const command = options.operands.length > 0 ? options.operands : ["echo"];
  const marker = options.value("-I", "-J", "--replace") || (options.has("-i", "--replace") ? "{}" : undefined);
  const input = options.has("-a", "--arg-file") ? UNKNOWN : stdin;
  const byLine = marker !== undefined || options.has("-0", "-d", "--null");
  if (marker === undefined) return machine.runCommand([...command, ...itemsOf(input, byLine)], "");
  return itemsOf(input, byLine)
    .map((item) =>
      machine.runCommand(
        command.map((word) => word.replaceAll(marker, () => item)),
        "",
      ),
    )
    .join("");
}

function parallel({ name, args, stdin }: Call, machine: Machine): string {
  const { operands } = new Options(args, "-j -n -N -I -S -a --jobs --sshlogin --joblog --results --tagstring", true);
  const list = operands.findIndex((word) => word.startsWith(":::"));
  const template = (list < 0 ? operands : operands.slice(0, list)).join(" ");
  const given =
    list < 0
      ? stdin
      : operands[list] === ":::"
        ? operands
            .slice(list + 1)
            .filter((word) => word !== ":::")
            .join("\n")
        : "";
  const marker = /\{\d*[./#%]*\}/g;
  const script = template.search(marker) < 0 ? `${template} {}` : template;
  return itemsOf(given, true)
    .map((item) =>
      machine.runShell(
        script.replace(marker, () => item),
        "",
        name,
      ),
    )
    .join("");
}

export const WRAPPER_PROGRAMS: Programs = {
  ...Object.fromEntries(WRAPPERS.map((each) => [each.names, wrapper(each)])),
  command({ args, stdin }, machine) {
    const options = new Options(args, "", true);
    return options.has("-v", "-V") ? options.operands.join("\n") : machine.runCommand(options.operands, stdin);
  },
  "su runuser script"({ name, args, stdin }, machine) {
    const options = new Options(args, "-c -u -s --command");
    const script = options.value("-c", "--command");
    if (script !== undefined) return machine.runShell(script, stdin, name);
    return machine.runCommand(
      options.beforeDashes === undefined ? ["sh"] : options.operands.slice(options.beforeDashes),
      stdin,
    );
  },
  "xargs gxargs": xargs,
  parallel,
  eval: ({ name, args, stdin }, machine) =>
    machine.runScript(new Options(args, "", true).operands.join(" "), stdin, name),
  trap({ name, args }, machine) {
    const [script = "", signal] = new Options(args, "", true).operands;
    if (signal !== undefined && script !== "-") machine.apart(() => machine.runScript(script, "", name));
  },
  alias({ name, args }, machine) {
    for (const arg of args)
      if (isKnown(arg) && arg.includes("=")) machine.runShell(arg.slice(arg.indexOf("=") + 1), "", name);
  },
  "tmux screen"({ name, args }, machine) {
    const { operands } = new Options(args, "-t -s -n -c -S -X -x -y -L");
    const words = operands.slice(name === "tmux" ? 1 : 0).filter((word) => !/^(?:Enter|C-.)$/.test(word));
    if (name === "screen" || /^(?:send|new|split|run|respawn)/.test(operands[0] ?? ""))
      machine.runShell(words.join(" "), "", name);
  },
};
