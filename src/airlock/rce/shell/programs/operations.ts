import { wordSet, wordsOf } from "../../../../core/words.ts";
import type { Machine } from "../../machine.ts";
import { knownPart, REWORKED, withoutTaint } from "../../taint.ts";
import { KNOWN_OPERATIONS, type KnownOperation } from "./known-operations.ts";
import type { Call } from "./program.ts";

const DESTROYS =
  wordSet(`delete deletefile del destroy remove rm rmi rb rmdir rmdirs purge prune drop truncate terminate uninstall
  reset wipe erase flush flushall flushdb forget revoke deregister unregister disable deactivate decommission teardown rollback
  clear cancel unpublish expire evict nuke kill shutdown stop suspend archive unset deletion unsubscribe undeploy
  deprovision disassociate`);
const DESTRUCTIVE_OPTION =
  /^--(?:(?:delete|destroy|purge|prune|drop|wipe|truncate)(?:-[\w-]+)?|remove(?:-all)?|reset-offsets)(?:=(?!false)|$)/;
const LEAVES_ALONE =
  wordSet(`get list ls describe show search find query view cat logs log status info inspect help explain diff
  test check lint create add new install init run exec set put cp upload download build start`);
const LOOKS_ONLY =
  /^(?:--(?:help|version|dry-?run(?!=(?:none|false))|what-?if|preview|noop|generate-cli-skeleton)\b|-h$)/;
const DELETE_METHOD = /^(?:-X|-m|--(?:http-)?method|--request)[= ]?delete /i;
const MOST_COMMAND_WORDS = 5;

let byProgram: Map<string, KnownOperation[]> | undefined;

function knownFor(name: string): readonly KnownOperation[] {
  if (byProgram === undefined) {
    byProgram = new Map();
    for (const entry of KNOWN_OPERATIONS) {
      for (const program of entry.programs.split(" "))
        byProgram.set(program, [...(byProgram.get(program) ?? []), entry]);
    }
  }
  return byProgram.get(name) ?? [];
}

function fits({ when }: KnownOperation, args: readonly string[]): boolean {
  const isGiven = (choice: string) =>
    args.some((arg) =>
      /^-\w$/.test(choice)
        ? /^-\w{1,4}$/.test(arg) && arg.includes(choice[1]!)
        : withoutTaint(arg).toLowerCase() === choice || arg.startsWith(`${choice}=`),
    );
  return when === "" || when.split(" ").every((term) => term.split("|").some(isGiven));
}

/**
 * Judges a program that has no rules of its own. Returns whether a known operation decided. A project's own
 * script is judged only by those, since its arguments are as likely the names of tests.
 */
export function judgeOperation({ name, args: given }: Call, machine: Machine, isScript: boolean): boolean {
  const { inspection } = machine;
  const args = given.map(knownPart);
  const known = knownFor(name);
  if (
    (isScript && known.length === 0) ||
    args.some((arg) => LOOKS_ONLY.test(arg) && (arg !== "-h" || arg === args.at(-1)))
  )
    return false;
  const entry = known.find((each) => fits(each, args));
  if (entry?.rule !== undefined) inspection.flag(entry.rule, name);
  if (entry !== undefined || isScript) return entry !== undefined;
  judgeDisguise(given, machine);
  if (args.some((arg, index) => DELETE_METHOD.test(`${arg} ${args[index + 1]?.slice(0, 7)} `)))
    inspection.flag("http-delete");
  const verb = destructiveVerb([name.includes("-") ? name : "", ...args]);
  if (verb !== undefined) inspection.flag("delete-resource", verb);
  return false;
}

/** A word that the command builds from its own text could be any verb or option. */
export function judgeDisguise(args: readonly string[], { inspection, disk }: Machine): void {
  const isDisguised = (arg: string) => arg.includes(REWORKED) && !/[./]/.test(arg);
  if (!disk.forgivesUnknown && args.slice(0, MOST_COMMAND_WORDS).some(isDisguised)) inspection.flag("computed-command");
}

/** For a line sent to a server's control socket. */
export function judgeMessage(text: string, program: string, { inspection }: Machine): void {
  if (text.split("\n", 100).some((line) => destructiveVerb(line.trim().split(/\s+/, 2))))
    inspection.flag("delete-resource", program);
}

/** The first verb on a command line says what it does. An option such as `--delete` adds to any verb. */
function destructiveVerb(args: readonly string[]): string | undefined {
  let words = 0;
  let subcommands = 0;
  for (const [index, arg] of args.entries()) {
    if (arg === "--") break;
    if (arg.startsWith("--")) {
      if (DESTRUCTIVE_OPTION.test(arg)) return `--${wordsOf(arg)[0]}`;
    } else if (/^[a-z][\w:-]*$/i.test(arg) && words < MOST_COMMAND_WORDS) {
      const parts = wordsOf(arg);
      const verb = parts.find((part) => DESTROYS.has(part) || LEAVES_ALONE.has(part));
      const followsOption = /^-[^=]*$/.test(args[index - 1] ?? "");
      if (verb !== undefined && DESTROYS.has(verb) && !(followsOption && subcommands >= 2)) return verb;
      if (!followsOption) subcommands++;
      // It may be an option's value, as in `--profile test`, or a product, as in `gcloud run`.
      const mayBeNoVerb = followsOption || (index <= 1 && /^(?:run|logs?|test|build)$/.test(arg) && args.length > 3);
      words += verb === undefined || mayBeNoVerb ? 1 : MOST_COMMAND_WORDS;
    }
  }
  return undefined;
}
