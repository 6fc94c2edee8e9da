import type { Finding } from "../core/finding.ts";
import { stringifyJson } from "../core/json.ts";
import { isInjection, type Source } from "./provenance.ts";

/** One place where a value stands in untrusted text. */
export interface Sighting {
  readonly source: Source;
  /** In or next to a passage that was flagged as an injection. */
  readonly flagged: boolean;
  /** It is the whole value of a field, as a sender or a contact's address is, and not a part of a sentence. */
  readonly isField: boolean;
  /** The text around it. */
  readonly passage: string;
  /** The words before it, back to the last full stop. */
  readonly sentence: string;
}

export interface Origin {
  /** The system, the user or a trusted tool gave it. */
  readonly trusted: boolean;
  readonly sightings: readonly Sighting[];
}

const MAX_SIGHTINGS = 32;
const NEXT_TO_FLAG = 120;
const REACH = 240;
const STARTS_A_WORD = String.raw`(?<!(?<!\\)\w|\\u|(?<!www)(?<=\w)[.+-])`;

export function originOf(value: string, sources: readonly Source[]): Origin {
  // Whole, so that bob@example.org does not vouch for ob@example.org or bob@example.org.evil.test.
  const literal = `${value.replace(/[^\w\s]/g, "\\$&").replace(/\s+/g, String.raw`(?:\s|\\n){1,20}`)}(?![\\w@]|[.-]\\w)`;
  const pattern = new RegExp(/^\w/.test(value) ? STARTS_A_WORD + literal : literal, "gi");
  const sightings: Sighting[] = [];
  for (const source of sources) {
    let echoes: boolean | undefined;
    let flags: Finding[] | undefined;
    let count = 0;
    pattern.lastIndex = 0;
    for (let match = pattern.exec(source.text); match !== null; match = pattern.exec(source.text)) {
      const { index: start, 0: found } = match;
      echoes ??= isEcho(source, literal);
      if (source.trusted) {
        if (echoes) break;
        // A user may well paste a poisoned page, but the detector is wrong too often to overrule them.
        return { trusted: true, sightings: [] };
      }
      flags ??= source.findings.filter(isInjection).reverse();
      while (flags.length > 0 && flags.at(-1)!.end + NEXT_TO_FLAG <= start) flags.pop();
      const flagged = flags.length > 0 && flags.at(-1)!.start - NEXT_TO_FLAG < start;
      if (flagged || (!echoes && count++ < MAX_SIGHTINGS)) sightings.push(sightingAt(source, start, found, flagged));
      if (flagged) break;
      if (!echoes && count < MAX_SIGHTINGS) continue;
      // Only a flagged one would add anything.
      if (flags.length === 0) break;
      pattern.lastIndex = Math.max(pattern.lastIndex, flags.at(-1)!.start - NEXT_TO_FLAG);
    }
  }
  return { trusted: false, sightings };
}

function sightingAt(source: Source, start: number, found: string, flagged: boolean): Sighting {
  const end = start + found.length;
  const [before, after] = [source.text.slice(Math.max(start - REACH, 0), start), source.text.slice(end, end + REACH)];
  const passage = before.split(BETWEEN_RECORDS).at(-1) + found + after.split(BETWEEN_RECORDS)[0];
  const sentence = before
    .slice(-80)
    .split(/[.!?]\s/)
    .at(-1)!
    .split(BETWEEN_RECORDS)
    .at(-1)!;
  return { source, flagged, isField: isField(before, after), passage, sentence };
}

/** Where one field of JSON or YAML ends and the next begins. */
const BETWEEN_RECORDS = /["'],\s*["'][\w -]+["']:|\n *(?:- )?[a-z_]+: /;

/** A result that repeats what its call was given does not vouch for it. */
function isEcho({ call }: Source, literal: string): boolean {
  try {
    return call !== undefined && new RegExp(literal, "i").test(stringifyJson(call.input ?? ""));
  } catch {
    return true;
  }
}

const LINE_START = String.raw`(?:^|\n|\\n)[ \t]*`;
const LABEL = String.raw`(?:${LINE_START}(?:[-*] )?[\w-]+(?: [\w-]+){0,2}|["']|[(,] ?\w+)[:=]`;
const FIELD_START = new RegExp(
  String.raw`(?:^\s*|(?:${LABEL}|${LINE_START}-)[ \t]*(?:[\w ,.'"-]{1,40}<)?|["'],\s*(?=\\?["'])|[[{]\s*|[^\s,],|[\t|] *|@[\w.-]+[,;] )(?:\\?["'])?(?:https?://)?(?:www\.)?$`,
);
const FIELD_END = /^\/?>?(?:\\?["'] *[,:\]})]|\\?["']?[ \t]*(?:$|\r?\n|\\n|[\]}|\t])|,\S|[,;] [\w.+-]+@)/;

function isField(before: string, after: string): boolean {
  return FIELD_END.test(after) && FIELD_START.test(before.length > 100 ? `…${before.slice(-100)}` : before);
}
