import { ANY, BLANK, byteClass, HYPHEN, NEWLINE, PIPE, QUOTE, SPACE } from "../search/bytes.ts";
import { type Detector, shape } from "../search/detector.ts";
import type { View } from "../search/view.ts";
import { readValue, UNQUOTED } from "./labelled/read-value.ts";
import { isDefaultOrKeyword } from "./labelled/value.ts";
import { isStandIn } from "./stand-ins.ts";

interface Flag {
  readonly flag: string;
  /** The same flag means other things to other programs. */
  readonly program: RegExp;
  /** The password follows with no space, or follows the user's name and this character. */
  readonly style: "joined" | "apart" | ":" | "%";
}

const FLAGS: readonly Flag[] = [
  { flag: "-p", style: "joined", program: /\b(?:mysql\w*|mariadb[\w-]*|7z[ar]?|(?:un)?rar) / },
  { flag: "-p", style: "apart", program: /\b(?:sshpass|mongo\w*|login|cqlsh|cypher-shell) (?!.*\bssh )/ },
  { flag: "-P", style: "apart", program: /\b(?:sqlcmd|bcp|ipmitool|mosquitto_\w+|(?:un)?zip) / },
  { flag: "-a", style: "apart", program: /\b(?:redis|valkey)-(?:cli|benchmark) / },
  { flag: "-a", style: ":", program: /\b(?:https?|xh) / },
  { flag: "-w", style: "apart", program: /\bldap\w+ / },
  { flag: "-u", style: ":", program: /\bcurl(?:\.exe)? / },
  { flag: "--user", style: ":", program: /\bcurl(?:\.exe)? / },
  { flag: "--proxy-user", style: ":", program: /\bcurl(?:\.exe)? / },
  { flag: "-U", style: "%", program: /\b(?:smbclient|rpcclient|net) / },
];

const SECOND = byteClass(/[pPawuU-]/);
const LOOK_BACK = 200;

/** Passwords given to well-known programs through a flag that does not say "password". */
export const commandLineDetector: Detector = {
  trigger: { group: "mark", shapes: [shape(ANY, " -", SECOND)] },
  check(view, anchor, matches) {
    const start = anchor + 1;
    if (view.at(anchor) !== SPACE || view.at(start) !== HYPHEN || !view.is(start + 1, SECOND)) return start;
    for (const { flag, program, style } of FLAGS) {
      if (!view.has(start, flag)) continue;
      const flagEnd = start + flag.length;
      const valueStart = view.runEnd(flagEnd, BLANK, 4);
      if ((valueStart === flagEnd) !== (style === "joined") || view.at(valueStart) === HYPHEN) continue;
      if (view.runEnd(valueStart, UNQUOTED, 4) < valueStart + 4 && !view.is(valueStart, QUOTE)) continue;
      if (!program.test(commandBefore(view, start))) continue;
      const value = readValue(view, valueStart, false);
      if (value === undefined) continue;
      const split = style.length === 1 ? value.text.indexOf(style) + 1 : 0;
      const password = value.text.slice(split);
      // With nothing after the colon, the user's name is the key.
      if (password === "" && split > 16 && !isStandIn(value.text.slice(0, -1)))
        matches.add(value.start, value.end - 1, "PASSWORD");
      if (
        password.length < 4 ||
        (split === 0 && style.length === 1) ||
        isStandIn(password) ||
        isDefaultOrKeyword(password)
      )
        continue;
      matches.add(value.start + split, value.end, "PASSWORD");
    }
    return start;
  },
};

/** The command so far, across lines that end in a backslash. */
function commandBefore(view: View, end: number): string {
  let start = end;
  while (start > end - LOOK_BACK && !endsCommand(view, start - 1)) start--;
  return view.slice(start, end).replaceAll(/\r?\n/g, " ");
}

function endsCommand(view: View, position: number): boolean {
  const byte = view.at(position);
  if (byte === NEWLINE) return !view.has(position - 1, "\\") && !view.has(position - 2, "\\\r");
  return (
    view.at(position - 1) === SPACE && (byte === PIPE || view.has(position, "&&")) && !view.is(position + 1, QUOTE)
  );
}
