import { unescapeLiteral } from "../../code/literals.ts";
import type { Machine } from "../../machine.ts";
import { CREDENTIALS, DECODED, isKnown, madeFrom, reworked, UNKNOWN } from "../../taint.ts";
import { Options } from "../options.ts";
import { functionMark } from "../variables.ts";
import type { Call, Program, Programs } from "./program.ts";

function readAll(paths: readonly string[], stdin: string, { disk }: Machine): string {
  let text = paths.length === 0 ? stdin : "";
  for (const path of paths) text += path === "-" ? stdin : disk.read(path);
  return text;
}

/** For a program that prints parts of the files that it is given. */
const filter =
  (valued = ""): Program =>
  ({ args, stdin }, machine) =>
    reworked(readAll(new Options(args, valued).operands, stdin, machine));

/** The first operand is a pattern or a script, unless an option gave one. */
function scriptAndFiles(options: Options, ...scriptOptions: string[]): [string, string[]] {
  const given = options.values(...scriptOptions);
  return given.length > 0
    ? [given.join("\n"), options.operands]
    : [options.operands[0] ?? "", options.operands.slice(1)];
}

function printf({ args }: Call, machine: Machine): string {
  const { operands } = new Options(args, "-v", true);
  const [format = "", ...values] = operands;
  let output = "";
  let used = 0;
  do {
    output += unescapeLiteral(format).replace(/%[-+ #\d.]*([a-z%])/g, (_, kind) =>
      kind === "%" ? "%" : kind === "b" ? unescapeLiteral(values[used++] ?? "") : (values[used++] ?? ""),
    );
  } while (used > 0 && used < values.length && output.length < 65_536);
  if (args[0] === "-v") machine.setVariable(args[1] ?? "", output);
  return used < values.length && used > 0 ? output + madeFrom(values) : output;
}

export const TEXT_PROGRAMS: Programs = {
  echo({ args }) {
    const start = args.findIndex((arg) => !/^-[neE]+$/.test(arg));
    const text = start < 0 ? "" : args.slice(start).join(" ");
    return `${args.slice(0, start).some((option) => option.includes("e")) ? unescapeLiteral(text) : text}\n`;
  },
  printf,
  cat: ({ args, stdin }, machine) => readAll(new Options(args).operands, stdin, machine),
  "head tail": filter("-n -c"),
  "nl less more bat sort uniq cut paste column fold fmt strings od hexdump diff cmp comm join iconv zcat": filter(),
  "grep egrep fgrep zgrep rg ag ack jq yq"({ args, stdin }, machine) {
    const options = new Options(args, "-e -f -A -B -C -m -g -t --regexp --include --exclude --exclude-dir --glob");
    return reworked(readAll(scriptAndFiles(options, "-e", "--regexp", "-f")[1], stdin, machine));
  },
  "sed gsed"({ name, args, stdin }, machine) {
    const options = new Options(args, "-e -f --expression");
    const [script, files] = scriptAndFiles(options, "-e", "--expression", "-f");
    const command = /^\d*e (.+)/.exec(script)?.[1];
    if (command !== undefined) machine.runShell(command, "", name);
    if (!options.has("-i", "--in-place")) return reworked(readAll(files, stdin, machine));
    for (const file of files) machine.disk.write(file, madeFrom(machine.disk.contentOf(file) ?? ""), name);
    return "";
  },
  "awk gawk mawk nawk"({ name, args, stdin }, machine) {
    const [script, files] = scriptAndFiles(new Options(args, "-F -v -f"), "-f");
    const input = reworked(readAll(files, stdin, machine));
    if (script.includes("/inet/")) machine.inspection.flag("reverse-shell");
    for (const [, printed = "", command = ""] of script.matchAll(
      /(?:"([^"]{1,999})"\s{0,9})?\|\s{0,9}"([^"]{1,999})"\s{0,9}[;}]/g,
    )) {
      machine.runShell(command, printed || input, name);
    }
    if (script.includes("system")) machine.runCode("other", script, input, name);
    return input;
  },
  "base64 base32 basenc xxd"({ args, stdin }, machine) {
    const options = new Options(args, "-w -c -l");
    const input = readAll(options.operands, stdin, machine);
    return madeFrom(input, options.has("-d", "-D", "--decode", "-r") ? DECODED : "");
  },
  "rev uudecode": ({ args, stdin }, machine) => madeFrom(readAll(new Options(args).operands, stdin, machine), DECODED),
  // Known text that is changed letter by letter is a cipher. Deleting letters is tidying.
  tr: ({ args, stdin }) =>
    madeFrom(
      reworked(stdin),
      isKnown(stdin) && !new Options(args).has("-d", "-s") && /\w-\w/.test(args[0] ?? "") ? DECODED : "",
    ),
  printenv: ({ args }) =>
    args.length === 0 || args.some((arg) => /secret|token|key|passw/i.test(arg)) ? CREDENTIALS : UNKNOWN,
  pwd: (_, { disk }) => (/^[/~\0]/.test(disk.cwd) ? disk.cwd : "."),
  mktemp: () => "/tmp/made-by-mktemp",
  "which realpath readlink": ({ args }) => new Options(args).operands.join("\n"),
  "cd pushd"({ args }, { disk }) {
    const [folder = "~"] = new Options(args).operands;
    disk.changeFolder(folder === "-" ? disk.workspace.start : folder);
    return "";
  },
  popd(_, { disk }) {
    disk.cwd = disk.workspace.start;
  },
  "read mapfile readarray"({ args, stdin }, machine) {
    for (const name of new Options(args, "-p -d -n -t -u").operands) machine.setVariable(name, reworked(stdin));
    return "";
  },
  unset({ args }, machine) {
    const options = new Options(args);
    for (const name of options.operands) {
      if (!options.has("-f")) machine.setVariable(name, "");
      machine.setVariable(functionMark(name), UNKNOWN);
    }
    return "";
  },
  "true false : export local declare typeset readonly set sleep exit return wait shift mkdir touch rmdir test [": () =>
    "",
  // These see only names and sizes, or take their arguments as text.
  [`ls tree stat file du df wc md5sum sha1sum sha256sum shasum basename dirname type whereis man help info tldr apropos whatis
    date seq yes expr ps pgrep id whoami uname history logger say`]: () => undefined,
};
