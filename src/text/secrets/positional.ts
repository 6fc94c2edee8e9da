import { BLANK, type ByteClass, byteClass, IN_LINE, QUOTE } from "../search/bytes.ts";
import { type Keyword, keywordDetectors } from "../search/keywords.ts";
import { isSecretValue } from "./labelled/value.ts";

/** A place where a password goes with no name. `form` is what follows the keyword, with the password in a group. */
interface Idiom extends Keyword {
  /** What must come right after the keyword, so that most uses of the word cost nothing more. */
  readonly next: ByteClass;
  readonly form: RegExp;
}

const CALL = byteClass(/[(=]/);
const SECOND_ARGUMENT = /^=?\((?:"[^"]*"|'[^']*'|[\w.]+), ?(["'])(?<password>[^"']+)\1\s?[,)]/d;
const THIRD_ARGUMENT = /^\((?:(?:"[^"]*"|'[^']*'|[$\w.]+), ?){2}(["'])(?<password>[^"']+)\1\s?[,)]/d;
const PIPED =
  /^ (?:-n )?(["']?)(?:\w+:)?(?<password>[^\s"']+)\1 ?\| ?(?:[^|]*--password-stdin|sudo -S|(?:sudo )?chpasswd)/d;

const IDIOMS: readonly Idiom[] = [
  ...["login", "auth", "credential", "credentials", "authenticate"].map((spelling) => ({
    spelling,
    next: CALL,
    form: SECOND_ARGUMENT,
  })),
  ...["getconnection", "new pdo", "mysqli_connect"].map((spelling) => ({ spelling, next: CALL, form: THIRD_ARGUMENT })),
  { spelling: "echo", next: BLANK, form: PIPED },
  { spelling: "htpasswd", next: BLANK, form: /^ -\w*b\w* (?:\S+ ){1,2}(["']?)(?<password>[^\s"']+)\1(?:$| [|&;>])/d },
  { spelling: "net user", next: BLANK, form: /^ \S+ (["']?)(?<password>[^\s"'/]\S*?)\1(?:$| )/d },
  { spelling: "oracle", next: byteClass(/:/), form: /^:(?:thin|oci):\w+\/(?<password>[^\s@]+)@/d },
];

const LONGEST = 200;

/** Passwords given by position: to a call that logs in, through a pipe, or in an Oracle address. */
export const positionalPasswordDetectors = keywordDetectors(IDIOMS, (view, _, end, { next, form }, matches) => {
  if (!view.is(end, next)) return end;
  const lineEnd = view.runEnd(end, IN_LINE, LONGEST);
  const found = form.exec(view.slice(end, lineEnd));
  const text = found?.groups?.password;
  if (text === undefined) return end;
  const start = end + found!.indices!.groups!.password![0];
  const value = { start, end: start + text.length, text, quoted: view.is(start - 1, QUOTE) };
  if (
    isSecretValue(value, { strength: "password", connector: "beside", inConfig: false, endsClause: false }) &&
    /\d/.test(text)
  ) {
    matches.add(value.start, value.end, "PASSWORD");
  }
  return end;
});
