import { BLANK, byteClass, DOT, QUOTE } from "../../search/bytes.ts";
import { addRun, type Matches, type Run } from "../../search/detector.ts";
import { LiteralSet } from "../../search/literal-set.ts";
import type { View } from "../../search/view.ts";
import { readsAsWords } from "../randomness.ts";
import { isStandIn } from "../stand-ins.ts";

const SCHEMES = LiteralSet.ofWords([
  ["bearer token oauth bot apikey api-key key ssws ntlm negotiate", "BEARER_TOKEN"],
  ["basic", "BASIC_AUTH"],
]);
const CREDENTIALS = byteClass(/[\w+/=.~:|*!-]/);

/** Reports what follows a scheme such as `Bearer` at `start`. Returns its end, or -1. */
export function credentialsAfterScheme(view: View, start: number, matches: Matches): number {
  const schemeStart = view.runEnd(start, QUOTE, 1);
  const scheme = SCHEMES.longestAt(view, schemeStart);
  if (scheme === undefined || !view.is(schemeStart + scheme.length, BLANK)) return -1;
  const first = view.runEnd(schemeStart + scheme.length, BLANK, 4);
  const run: Run = { type: scheme.value, members: CREDENTIALS, max: 4096 };
  let end = view.runEnd(first, CREDENTIALS, run.max);
  const text = view.slice(first, end);
  if (text.length < 8 || isStandIn(text)) return -1;
  const isPair =
    scheme.value === "BASIC_AUTH" && /^[ -~]+:[ -~]*$/.test(Buffer.from(text, "base64").toString("latin1"));
  if (!isPair && !/\d/.test(text) && (text.length < 16 || readsAsWords(text))) return -1;
  if (text.length < run.max) while (view.at(end - 1) === DOT) end--;
  return addRun(view, first, end, run, matches);
}
