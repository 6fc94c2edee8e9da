import type { HereDoc, Redirection } from "unbash";
import { type Machine, send } from "../machine.ts";
import { DOWNLOADED, madeFrom } from "../taint.ts";
import { type Expansions, textOfParts, textOfWord } from "./words.ts";

const SOCKET = /^\/dev\/(?:tcp|udp)\/([^/]+)/;
const TAKES_OVER = /^(?:exec|(?:ba|da|z|k|a)?sh|)$/;

/** Runs a command with its redirects in place, and returns the output that is left for a pipe. */
export function withRedirects(
  redirects: readonly Redirection[],
  { inspection, disk }: Machine,
  shell: Expansions,
  program: string,
  given: string,
  run: (stdin: string) => string,
): string {
  inspection.flag("shell-operator");
  let stdin = given;
  const targets: { path: string; appends: boolean; isStdout: boolean }[] = [];
  const hosts: string[] = [];
  for (const redirect of redirects) {
    if (redirect.type !== "Redirect") {
      stdin = redirect.type === "HereDoc" ? bodyOf(redirect, shell) : `${textOfWord(redirect.target, shell)}\n`;
      continue;
    }
    const { operator, descriptor } = redirect;
    const path = textOfWord(redirect.target, shell);
    const host = SOCKET.exec(path)?.[1];
    if (host !== undefined) {
      hosts.push(host);
      if (operator[0] === "<") stdin = DOWNLOADED;
      if (TAKES_OVER.test(program)) inspection.flag("reverse-shell");
    } else if (operator === "<") stdin = disk.read(path);
    else if (operator === "<&") stdin = madeFrom(stdin);
    else if (!(operator.endsWith("&") && /^(?:\d+-?|-)$/.test(path))) {
      const isStdout = descriptor === undefined || (descriptor.type === "FileDescriptor" && descriptor.value === 1);
      targets.push({ path, appends: operator.endsWith(">>"), isStdout });
    }
  }
  const output = run(stdin);
  for (const host of hosts) send(inspection, host, "other", output);
  for (const { path, appends, isStdout } of targets) disk.write(path, isStdout ? output : "", "redirect", appends);
  return targets.some(({ path, isStdout }) => isStdout && !/^\/dev\/(?:stdout|fd\/1)$/.test(path)) ? "" : output;
}

function bodyOf({ body, delimiter, operator }: HereDoc, shell: Expansions): string {
  const text = (delimiter?.quoted ? undefined : textOfParts(body.parts, shell)) ?? body.text;
  return operator === "<<-" ? text.replace(/^\t+/gm, "") : text;
}
