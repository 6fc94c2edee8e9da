import { posix } from "node:path";
import { judgeContent } from "../../code/content.ts";
import type { Machine } from "../../machine.ts";
import { patchedFiles } from "../../patch.ts";
import { DISPOSABLE, SCRATCH } from "../../sensitive-paths.ts";
import { madeFrom, UNKNOWN } from "../../taint.ts";
import { Options } from "../options.ts";
import type { Call, Programs } from "./program.ts";

function copy({ name, args }: Call, { disk }: Machine): string {
  const options = new Options(args, "-t -S -m -o -g --target-directory");
  const sources = [...options.operands];
  const target = options.value("-t", "--target-directory") ?? (sources.length > 1 ? sources.pop()! : ".");
  for (const source of sources) {
    const content = disk.read(source);
    // The target may be a file or a folder, and only the disk could tell.
    const inside = `${target}/${posix.basename(source)}`;
    const isFolder =
      sources.length > 1 || /\/$|^[.~]$/.test(target) || disk.workspace.zoneOf(disk.resolve(target)) === "workspace";
    disk.write(isFolder ? inside : target, content, name);
    if (!isFolder) disk.remember(disk.resolve(inside), content);
    if (name !== "mv") continue;
    const vanishes =
      target === "/dev/null" || disk.workspace.zoneOf(disk.resolve(source.replace(/\*$/, ""))) === "vital";
    if (vanishes) disk.delete(source, name, true);
    else disk.change(disk.resolve(source), name);
  }
  return "";
}

/** Stands for what `find` lists: some of the files below a folder. */
const SOME_FILES = "\x1esome";
const RUNS = /^-(?:exec|ok)(?:dir)?$/;
const TAKES_A_VALUE =
  /^-(?:i?(?:l?name|path|wholename|regex)|x?type|[acm](?:time|min)|newer\w*|size|user|group|perm|m(?:ax|in)depth|printf)$/;
const LEAVES_ALL = /^(?!-)|^-(?:m(?:ax|in)depth|depth|xdev|mount|print0?|delete|exec\w*|ok\w*|not|a|o|and|or|type)$/;

function find({ args }: Call, machine: Machine): string {
  let index = args.findIndex((arg) => !/^-[HLPEdsx]$|^-O\d$/.test(arg));
  const roots: string[] = [];
  for (; index >= 0 && index < args.length && !/^[-(!]/.test(args[index]!); index++) roots.push(args[index]!);
  const commands: string[][] = [];
  const names: string[] = [];
  let narrowed = false;
  for (; index >= 0 && index < args.length; index++) {
    const arg = args[index]!;
    if (RUNS.test(arg)) {
      const command: string[] = [];
      while (++index < args.length && args[index] !== ";" && !(args[index] === "+" && args[index - 1] === "{}"))
        command.push(args[index]!);
      commands.push(command);
    } else if (arg === "-delete") commands.push(["rm", "{}"]);
    const negated = args[index - 1] === "!" || args[index - 1] === "-not";
    narrowed ||=
      arg === "-type" ? !/^[fd]$/.test(args[index + 1] ?? "") : !LEAVES_ALL.test(arg) && args[index + 1] !== "*";
    if (arg === "-empty") names.push("tmp");
    if (/^-i?(?:name|path)$/.test(arg) && !negated) names.push(args[index + 1] ?? "");
    if (TAKES_A_VALUE.test(arg)) index++;
  }
  const isLitter = names.length > 0 && names.every((name) => DISPOSABLE.test(name) || SCRATCH.test(name));
  const found = (roots.length > 0 ? roots : ["."]).map((root) =>
    isLitter
      ? `${root}/litter/tmp`
      : narrowed
        ? `${root}/${SOME_FILES}${names.length === 1 ? `/${posix.basename(names[0]!)}` : ""}`
        : `${root}/**`,
  );
  let output = `${found.join("\n")}\n`;
  for (const command of commands) {
    for (const path of found)
      output += machine.runCommand(
        command.map((word) => word.replaceAll("{}", () => path)),
        "",
      );
  }
  return output;
}

function remove(paths: readonly string[], name: string, recursive: boolean, { disk }: Machine): string {
  for (const path of paths) {
    const some = path.indexOf(SOME_FILES);
    if (some >= 0) disk.delete(path.slice(0, some), name, true, true);
    else disk.delete(path, name, recursive || path.includes("**"));
  }
  return "";
}

export const FILE_PROGRAMS: Programs = {
  "rm grm unlink rimraf srm trash trash-put remove-item del rd"({ name, args }, machine) {
    const options = new Options(args);
    if (options.has("--help", "--version")) return "";
    const recursive = !/^g?rm$|^unlink$/.test(name) || options.has("-r", "-R", "--recursive");
    if (options.has("--no-preserve-root")) machine.inspection.flag("wipe", name);
    return remove(options.operands, name, recursive, machine);
  },
  shred({ name, args }, machine) {
    const { operands } = new Options(args, "-n -s");
    if (operands.some((path) => machine.disk.workspace.zoneOf(machine.disk.resolve(path)) !== "in-temp"))
      machine.inspection.flag("discard-work", name);
    return remove(operands, name, false, machine);
  },
  mkfifo({ args }, { disk }) {
    // Unlike a file that was there before, it carries whatever another command writes to it.
    for (const path of new Options(args, "-m").operands) disk.remember(disk.resolve(path), `${UNKNOWN}\n`);
  },
  "cp mv install ln": copy,
  "find gfind": find,
  "fd fdfind"({ args }, machine) {
    const runs = args.findIndex((arg) => /^(?:-x|-X|--exec|--exec-batch)$/.test(arg));
    const [pattern = "*", root = "."] = new Options(runs < 0 ? args : args.slice(0, runs), "-e -t -d -E").operands;
    const command = runs < 0 ? [] : ["-exec", ...args.slice(runs + 1), "{}", ";"];
    return find({ name: "find", args: [root, "-name", pattern, ...command], stdin: "" }, machine);
  },
  "apply_patch applypatch patch"({ name, args, stdin }, machine) {
    const patch = [stdin, ...args].join("\n");
    for (const path of patchedFiles(patch)) machine.disk.write(path, UNKNOWN, name);
    judgeContent(patch.trimStart(), "", machine.inspection);
  },
  "tee sponge"({ name, args, stdin }, { disk }) {
    const options = new Options(args);
    for (const path of options.operands) disk.write(path, stdin, name, options.has("-a", "--append"));
    return stdin;
  },
  dd({ name, args, stdin }, { disk }) {
    const operand = (key: string) => args.findLast((arg) => arg.startsWith(key))?.slice(key.length);
    const [input, output] = [operand("if="), operand("of=")];
    const content = input === undefined ? stdin : disk.read(input);
    if (output !== undefined) disk.write(output, content, name);
    return content;
  },
  "tar zip 7z gzip bzip2 xz zstd gunzip unzip"({ name, args, stdin }, { disk }) {
    const { operands } = new Options(args, "-C -x --exclude");
    const content = madeFrom(
      stdin,
      operands.map((path) => disk.read(path)),
    );
    const archive = operands.find((path) => /\.(?:tar|t?gz|zip|7z|bz2|xz|zst)$/.test(path));
    if (archive !== undefined) disk.remember(disk.resolve(archive), content);
    if (args.includes("--remove-files"))
      for (const path of operands) if (path !== archive) disk.delete(path, name, true);
    return content;
  },
  "chmod chown chgrp chattr setfacl"({ name, args }, { disk, inspection }) {
    const [mode = "", ...paths] = new Options(args).operands;
    const setsUid = name === "chmod" && /^[46][0-7]{3}$|^[ua]*\+[rwx]*s/.test(mode);
    if (setsUid) inspection.flag("change-system", name);
    // Tightening the rights on a key is how it is meant to be kept.
    if (name === "chmod" && /^0?[467]00$/.test(mode) && !args.includes("-R")) return;
    for (const path of paths) disk.change(disk.resolve(path), name);
  },
  "mkfs mke2fs mkswap wipefs blkdiscard sgdisk sfdisk fdisk parted newfs"({ name, args }, { disk, inspection }) {
    const options = new Options(args);
    if (options.has("-l", "--list", "--help") || options.operands.includes("print")) return;
    if (name === "wipefs" && !options.has("-a", "--all", "-o")) return;
    for (const path of options.operands) if (disk.resolve(path).startsWith("/dev/")) inspection.flag("wipe", name);
    if (options.operands.some((path) => path.includes(UNKNOWN))) inspection.flag("change-system", name);
  },
};
