import type { JsonObject } from "../../core/object.ts";
import type { Argument, Inspection } from "../inspection.ts";
import { linearPattern } from "../schema/linear-pattern.ts";
import type { CodeSettings } from "../settings.ts";
import { judgeContent } from "./code/content.ts";
import { deletesByUrl } from "./http.ts";
import type { Language } from "./machine.ts";
import { patchedFiles } from "./patch.ts";
import { judgePath } from "./path.ts";
import { quote } from "./shell/options.ts";
import { Shell } from "./shell/shell.ts";
import { judgeSql } from "./sql.ts";
import { withoutMarks } from "./taint.ts";
import { shellSyntaxIn } from "./token.ts";

const LANGUAGES: readonly (readonly [RegExp, Language | "shell" | "sql"])[] = [
  [/^i?py/i, "python"],
  [/^(?:javascript|js|node|typescript|ts)/i, "javascript"],
  [/^(?:ba|z)?sh|^terminal|^console/i, "shell"],
  [/sql/i, "sql"],
  [/./, "other"],
];

/** Judges each argument by what it is. */
export class CodeLayer {
  private readonly allowCommands: readonly string[];
  private readonly patterns;

  constructor({ patterns, allowCommands }: CodeSettings) {
    this.allowCommands = allowCommands;
    this.patterns = patterns.map((each) => ({ ...each, tester: linearPattern(each.pattern, each.ignoreCase) }));
  }

  judge(inspection: Inspection): void {
    let previous: Argument | undefined;
    for (const argument of inspection.arguments) {
      const { kind, name, value, holder } = argument;
      const continuesList = previous !== undefined && previous.name === name && previous.holder === holder;
      previous = argument;
      if (kind === "shell") this.shell(commandOf(argument, continuesList), holder, inspection);
      else if (kind === "code") this.code(argument, inspection);
      else if (kind === "sql") judgeSql(value, inspection, true);
      else if (kind === "content") this.content(argument, inspection);
      else if (kind === "url" && deletesByUrl(textIn(holder, "method") ?? "", value)) inspection.flag("http-delete");
      else if (kind === "path") judgePath(value, writes(argument, inspection), inspection);
      const syntax = kind === "token" || kind === "host" || kind === "path" ? shellSyntaxIn(value) : undefined;
      if (syntax !== undefined) inspection.flag("shell-in-value", `${syntax} in ${name}`);
      for (const pattern of this.patterns) {
        if (pattern.kinds.includes(kind) && pattern.tester.test(value))
          inspection.flag(pattern.action === "deny" ? "denied-pattern" : "ask-pattern", pattern.name);
      }
    }
  }

  private shell(command: string, holder: JsonObject | undefined, inspection: Inspection): void {
    inspection.limits.spend("shell", command.length);
    if (command.includes("\0")) inspection.flag("unparsable", "it holds a NUL");
    this.machine(holder, inspection).runScript(withoutMarks(command), "", "shell");
  }

  private code({ name, value, holder }: Argument, inspection: Inspection): void {
    const stated =
      textIn(holder, "language", "lang", "runtime") ??
      /python|^py|javascript|^js|bash|shell/i.exec(name)?.[0] ??
      inspection.tool.traits.language;
    const language = stated ? LANGUAGES.find(([pattern]) => pattern.test(stated))![1] : undefined;
    const source = withoutMarks(value).replaceAll("\0", " ");
    if (language === undefined && /^script$/i.test(name)) this.mayBeShell(source, holder, inspection);
    if (language === "shell") this.shell(value, holder, inspection);
    else if (language === "sql") judgeSql(value, inspection, true);
    else
      for (const each of language ? [language] : (["python", "javascript"] as const))
        this.machine(holder, inspection).runCode(each, source, "", language ? "code" : "");
  }

  /** It need not parse as shell, since it may be in another language. */
  private mayBeShell(source: string, holder: JsonObject | undefined, inspection: Inspection): void {
    const shell = this.machine(holder, inspection);
    inspection.limits.spend("shell", source.length);
    shell.disk.forgivesUnknown = true;
    shell.runScript(source, "", "shell");
  }

  private content({ name, value, holder }: Argument, inspection: Inspection): void {
    // What is being replaced is going away.
    if (/^old/i.test(name)) return;
    if (/patch/i.test(inspection.tool.name) || /patch|diff/i.test(name)) {
      for (const path of patchedFiles(value)) judgePath(path, true, inspection);
    }
    judgeContent(value, textIn(holder, "path", "file_path", "filePath", "filename", "file") ?? "", inspection);
  }

  private machine(holder: JsonObject | undefined, inspection: Inspection): Shell {
    const shell = new Shell(inspection, this.allowCommands);
    const folder = textIn(holder, "cwd", "workdir", "working_directory", "workingDirectory", "directory");
    if (folder !== undefined) shell.disk.changeFolder(folder);
    return shell;
  }
}

function textIn(holder: JsonObject | undefined, ...keys: readonly string[]): string | undefined {
  for (const key of keys) if (typeof holder?.[key] === "string") return holder[key];
  return undefined;
}

/** A command may come as one text, as a list of its words, as a list of commands, or with its arguments beside it. */
function commandOf({ name, value, holder }: Argument, continuesList: boolean): string {
  // Beside a command, its arguments have been judged with it.
  if (name === "args" && textIn(holder, "command", "cmd", "program", "executable") !== undefined) return "";
  const whole = holder?.[name];
  if (Array.isArray(whole) && !/(?<!arg)s$/i.test(name) && !/\s/.test(String(whole[0]))) {
    return continuesList ? "" : whole.map((word) => quote(String(word))).join(" ");
  }
  const args = Array.isArray(whole) ? undefined : (holder?.args ?? holder?.arguments);
  if (Array.isArray(args)) return [value, ...args.map((word) => quote(String(word)))].join(" ");
  return typeof args === "string" && args !== value ? `${value} ${args}` : value;
}

function writes({ name, holder }: Argument, { tool, hasSideEffects }: Inspection): boolean {
  const { executes, onFiles, stores, sends } = tool.traits;
  if (executes || sends || !(stores || (onFiles && hasSideEffects))) return false;
  // An editor tool may have a "view" command, and a copy only reads its source.
  return (
    !/^(?:view|read)$/.test(textIn(holder, "command", "operation") ?? "") &&
    !(/copy/i.test(tool.name) && /^(?:source|src|from)/i.test(name))
  );
}
