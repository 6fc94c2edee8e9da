const HAS_OPERATOR = /[;&|<>`$\n]/;
const COMMANDS =
  "rm|sh|bash|cat|curl|wget|nc|ls|id|whoami|echo|touch|sleep|ping|env|python\\d?|perl|chmod|reboot|uname|tee|base64|powershell|calc|dir";
/** Lower case and no dot, so that a list of addresses or names is not taken for one. */
const ANY_COMMAND = String.raw`(?:[a-z][\w-]*(?=[\s$;|&<>]|$)|\.{0,2}\/\S)`;

const SYNTAX: readonly (readonly [string, RegExp])[] = [
  ["command substitution", /\$\(|`[^`]+`|[<>]\(|\$\{IFS/],
  // Ids such as auth0|123 and names such as "R&D" hold these signs too.
  ["a pipe", new RegExp(String.raw`(?:\s\|\s{0,9}|\|\s{1,9})${ANY_COMMAND}|\|(?:${COMMANDS})(?![\w.-])`)],
  [
    "chaining",
    new RegExp(
      String.raw`(?:;(?![\w ]{1,80}\.\w{2,4}$|\s{0,9}\w+$)|&&|\|\|)\s{0,9}${ANY_COMMAND}|[;&\n]\s{0,9}(?:${COMMANDS})(?![\w.-])`,
    ),
  ],
  ["a redirect", /(?<![<=-])>\s{0,9}(?:[/~]|\.\.?\/|&\d)|\s>>?\s{0,9}[\w-]+\.\w|<\s{0,9}\/\w+\//],
];

/** What shell syntax a value that should be one word holds, if any. */
export function shellSyntaxIn(value: string): string | undefined {
  return HAS_OPERATOR.test(value) ? SYNTAX.find(([, pattern]) => pattern.test(value))?.[0] : undefined;
}
