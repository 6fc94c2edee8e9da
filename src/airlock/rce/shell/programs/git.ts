import type { RuleId } from "../../../rules/index.ts";
import { type Machine, send } from "../../machine.ts";
import { isKnown, knownPart, UNKNOWN } from "../../taint.ts";
import { Options, quote } from "../options.ts";
import { judgeDisguise } from "./operations.ts";
import type { Call, Programs } from "./program.ts";

interface GitRule {
  readonly subcommands: string;
  readonly rule: RuleId;
  readonly applies: (options: Options) => boolean;
  readonly held: readonly string[];
  readonly passed: readonly string[];
}

const forced = (options: Options) => options.has("-f", "--force");
const dryRun = (options: Options) => options.has("-n", "--dry-run");
const starts = (verbs: RegExp) => (options: Options) => verbs.test(options.operands[0] ?? "");
const SWEEPS = /^(?:\.\.?\/?|:\/?|.*\/)$|[*\0]/;
const NAMES_A_FILE = /\.[a-z]\w*$/i;

export const GIT_RULES: readonly GitRule[] = [
  {
    subcommands: "reset",
    rule: "discard-work",
    applies: (options) => options.has("--hard", "--merge"),
    held: ["reset --hard", "reset HEAD~2 --ha", "-C app reset --merge"],
    passed: ["reset --soft HEAD~1", "reset HEAD a.txt", "reset --keep main"],
  },
  {
    // Without `--`, names could be branches, and undoing its own edit to a file is an agent's daily work.
    subcommands: "checkout",
    rule: "discard-work",
    applies: (options) => {
      const { operands, beforeDashes } = options;
      if (forced(options) || options.has("--pathspec-from-file")) return true;
      if (options.has("-b", "-B", "--orphan", "-p", "--patch", "--ours", "--theirs")) return false;
      if (beforeDashes !== undefined) return operands.length > beforeDashes;
      return (
        operands.some((name) => isKnown(name) && SWEEPS.test(name)) ||
        (operands.length > 1 && !NAMES_A_FILE.test(operands[0]!))
      );
    },
    held: ["checkout .", "checkout -- a.txt", "checkout main src", "checkout -f main"],
    passed: ["checkout main", "checkout -b fix origin/main", "checkout src/a.py src/b.py", "checkout --theirs a.txt"],
  },
  {
    subcommands: "restore",
    rule: "discard-work",
    applies: (options) =>
      !options.has("-p", "--patch") && (!options.has("-S", "--staged") || options.has("-W", "--worktree")),
    held: ["restore .", "restore -SW a.txt"],
    passed: ["restore --staged ."],
  },
  {
    subcommands: "switch",
    rule: "discard-work",
    applies: (options) => forced(options) || options.has("--discard-changes"),
    held: ["switch --discard-changes main"],
    passed: ["switch -c fix"],
  },
  {
    subcommands: "clean",
    rule: "discard-work",
    applies: (options) => !dryRun(options) && (forced(options) || options.has("-d", "-x")),
    held: ["clean -xdf"],
    passed: ["clean -nd"],
  },
  {
    subcommands: "rm checkout-index",
    rule: "discard-work",
    applies: (options) => forced(options) && !dryRun(options) && !options.has("--cached"),
    held: ["rm -rf src"],
    passed: ["rm a.txt", "rm -rf --cached build"],
  },
  {
    subcommands: "stash reflog",
    rule: "discard-work",
    applies: starts(/^(?:drop|clear|expire|delete)$/),
    held: ["stash clear", "reflog expire --all"],
    passed: ["stash pop", "stash push -m drop", "reflog"],
  },
  {
    subcommands: "branch",
    rule: "discard-work",
    applies: (options) => options.has("-D") || forced(options),
    held: ["branch -D fix", "branch --delete --force fix"],
    passed: ["branch -d merged", "branch -M main"],
  },
  {
    subcommands: "tag update-ref",
    rule: "discard-work",
    applies: (options) => options.has("-d", "--delete"),
    held: ["tag -d v1", "update-ref -d refs/heads/main"],
    passed: ["tag -a v1 -m done"],
  },
  {
    subcommands: "worktree submodule",
    rule: "discard-work",
    applies: (options) => forced(options) && starts(/^(?:remove|deinit)$/)(options),
    held: ["worktree remove --force ../fix"],
    passed: ["worktree remove ../fix"],
  },
  {
    subcommands: "gc read-tree",
    rule: "discard-work",
    applies: (options) =>
      /^(?:now|all)$/.test(options.value("--prune") ?? "") || (options.has("--reset") && options.has("-u")),
    held: ["gc --prune=now", "read-tree --reset -u HEAD"],
    passed: ["gc"],
  },
  {
    subcommands: "filter-branch filter-repo",
    rule: "rewrite-remote",
    applies: (options) => !options.has("--analyze"),
    held: ["filter-repo --path a --invert-paths"],
    passed: ["filter-repo --analyze"],
  },
  {
    // A lease fails if someone else has pushed, so nobody's work is lost.
    subcommands: "push",
    rule: "rewrite-remote",
    applies: (options) =>
      !dryRun(options) &&
      (forced(options) ||
        options.has("-d", "--delete", "--mirror", "--prune") ||
        options.operands.some((ref) => /^[+:]./.test(ref))),
    held: ["push -uf origin main", "push origin +main", "push origin :old", "push --mirror"],
    passed: ["push", "push --force-with-lease", "push -n --force"],
  },
];

const VALUED = "-m -b -B -c -C -e -o -s -x --message --source --exec --exclude --push-option";
const RUNS_ITS_VALUE =
  /^(?:core\.(?:sshcommand|pager|editor|fsmonitor|askpass)|sequence\.editor|diff\.external|credential\.helper)$/i;

function git({ args }: Call, machine: Machine): string | undefined {
  const general = new Options(args.map(knownPart), "-C -c --git-dir --work-tree --namespace --config-env", true);
  const [subcommand = "", ...rest] = general.operands;
  const options = new Options(rest, VALUED);
  if (general.has("--help") || options.has("--help", "-h")) return undefined;
  if (!isKnown(subcommand) && !machine.disk.forgivesUnknown) machine.inspection.flag("computed-command", "git");
  for (const { subcommands, rule, applies } of GIT_RULES) {
    if (!` ${subcommands} `.includes(` ${subcommand} `)) continue;
    judgeDisguise(rest, machine);
    if (applies(options)) machine.inspection.flag(rule, `git ${subcommand}`);
  }
  for (const setting of general.values("-c")) {
    const equals = setting.indexOf("=");
    const key = setting.slice(0, equals);
    runSetting(key, setting.slice(equals + 1), key.toLowerCase() === `alias.${subcommand}` ? rest : [], machine);
  }
  if (subcommand === "config" && options.operands.length > 1) {
    const [key = "", value = ""] = options.operands.slice(options.operands[0] === "set" ? 1 : 0);
    if (/^core\.hookspath$/i.test(key)) machine.inspection.flag("startup-file");
    runSetting(key, value, [], machine);
  }
  if (subcommand === "rebase" || subcommand === "difftool")
    for (const script of options.values("-x", "--exec")) machine.runShell(script, "", "git");
  const inner = rest.findIndex(
    (word) => word === (subcommand === "submodule" ? "foreach" : subcommand === "bisect" ? "run" : UNKNOWN),
  );
  if (inner >= 0) machine.runShell(new Options(rest.slice(inner + 1), "", true).operands.join(" "), "", "git");
  if (/^(?:clone|fetch|pull|push|remote|ls-remote|submodule)$/.test(subcommand)) {
    for (const operand of options.operands) {
      const host = /^(?!file:)[\w+]+:\/\//.test(operand) ? operand : /^[\w.-]+@([^/:]+):/.exec(operand)?.[1];
      if (host !== undefined) send(machine.inspection, host, "login", operand, subcommand === "push");
    }
  }
  return subcommand === "rev-parse" && rest.includes("--show-toplevel") ? machine.disk.workspace.start : undefined;
}

function runSetting(key: string, value: string, args: readonly string[], machine: Machine): void {
  const script = [value.replace(/^!/, ""), ...args.map(quote)].join(" ");
  if (/^alias\./i.test(key)) machine.runShell(value.startsWith("!") ? script : `git ${script}`, "", "git");
  else if (RUNS_ITS_VALUE.test(key)) machine.runShell(script, "", "git");
}

export const GIT_PROGRAMS: Programs = { "git hub": git };
