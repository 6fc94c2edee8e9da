import type { DestinationForm, Inspection } from "../inspection.ts";
import type { Disk } from "./disk.ts";
import { CREDENTIALS, DECODED, DOWNLOADED, SHELL_SESSION, withoutTaint } from "./taint.ts";

export type Language = "python" | "javascript" | "other";

/** Works out what commands and code would do, and runs nothing. Each method returns the output, as far as it is known. */
export interface Machine {
  readonly inspection: Inspection;
  readonly disk: Disk;
  /** In this shell, as `eval` does. */
  runScript(script: string, stdin: string, program: string): string;
  /** In a new shell, with these positional parameters. */
  runShell(script: string, stdin: string, program: string, parameters?: readonly string[]): string;
  runCommand(argv: readonly string[], stdin: string): string;
  runCode(language: Language, source: string, stdin: string, program: string): string;
  /** Undoes changes to the folder and the variables afterwards. */
  apart<Result>(work: () => Result): Result;
  /** Counts toward the limit on nesting. */
  nested<Result>(work: () => Result): Result;
  setVariable(name: string, value: string): void;
}

/** Notes text that is about to be run. Returns false if it need not be read, since it is refused for its origin. */
export function mayRun(inspection: Inspection, text: string, program: string): boolean {
  const rule = text.includes(DOWNLOADED)
    ? "download-to-interpreter"
    : text.includes(DECODED)
      ? "decode-to-interpreter"
      : undefined;
  if (rule !== undefined) inspection.flag(rule, program);
  return rule === undefined || !inspection.rules.isOn(rule);
}

/** Notes a host, and what is sent to it. */
export function send(
  inspection: Inspection,
  address: string,
  form: DestinationForm,
  sent: string,
  uploads = false,
): void {
  if (sent.includes(CREDENTIALS)) inspection.flag("credential-upload");
  if (sent.includes(SHELL_SESSION)) inspection.flag("reverse-shell");
  const written = withoutTaint(address);
  inspection.contact(written, form, sent, uploads);
  // The standard parser ends a host at a backslash, but curl and most libraries read on to an @.
  if (written.includes("\\")) inspection.contact(written.replaceAll("\\", "%5C"), form, sent, uploads);
}
