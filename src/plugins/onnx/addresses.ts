import type { ScoredSpan } from "../../core/plugins.ts";

const NUMBER_BEFORE = /(?<![\w.,:/$€£-])\d{1,5}[A-Za-z]?,? $/;
const NUMBER_AFTER = /^,? \d{1,5}[A-Za-z]?(?![\w%]|[.,:/-]\d)/;
const YEAR = /\b(?:19|20)\d\d\b/;
const STREET_WORD =
  /\b(?:street|st|road|rd|avenue|ave|lane|ln|drive|dr|boulevard|blvd|way|court|place|square|terrace|rue|via|calle|rua|ul)\b|(?:stra(?:ß|ss)e|str|weg|gasse|platz|straat|laan|gatan|vej|veien|katu)\b/i;
const FLAT = String.raw`(?:[Aa]pt|[Aa]partment|[Ss]uite|[Uu]nit|[Ff]lat)\.? ?\d+\w?`;
const POSTCODE = String.raw`\d{4,6}(?:-\d{4})?|(?:[A-Z]{1,2}\d[A-Z\d]? )?\d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d`;
const GAP = String.raw`\.?,?[ \n]{1,2}`;
/** What follows a street or a town and still belongs to the address. */
const DETAILS = new RegExp(`^(?:${GAP}(?:${FLAT}|${POSTCODE})\\b){1,2}`);
const BEFORE_TOWN = /^,?[ \n]{1,2}$/;
const REACH = 48;

/**
 * Keeps the names, and makes addresses of the places that have a house number, with the flat, town and
 * postcode after them. Other places are dropped: the weather in Paris is nobody's secret.
 */
export function withAddresses(text: string, spans: readonly ScoredSpan[]): ScoredSpan[] {
  const kept: ScoredSpan[] = [];
  const withDetails = (span: ScoredSpan, start: number, end: number): ScoredSpan => {
    const [details = ""] = DETAILS.exec(text.slice(end, end + REACH)) ?? [];
    return { ...span, type: "ADDRESS", start, end: end + details.length };
  };
  for (const span of spans) {
    const last = kept.at(-1);
    const from = last?.end ?? 0;
    if (span.end <= from) continue;
    const continues = last?.type === "ADDRESS" && (span.start < from || BEFORE_TOWN.test(text.slice(from, span.start)));
    if (continues && (span.type !== "PERSON" || span.start < from)) {
      kept.splice(-1, 1, withDetails(last, last.start, span.end));
      continue;
    }
    const [before = ""] = NUMBER_BEFORE.exec(text.slice(Math.max(from, span.start - REACH), span.start)) ?? [];
    const [after = ""] = before === "" ? (NUMBER_AFTER.exec(text.slice(span.end, span.end + REACH)) ?? []) : [];
    const isStreet = STREET_WORD.test(text.slice(span.start, span.end));
    // Neither "Paris 2024" nor "3 Google engineers" is an address.
    const numbered = before + after !== "" && (isStreet || (span.type === "PLACE" && !YEAR.test(before + after)));
    if (numbered || span.type === "ADDRESS")
      kept.push(withDetails(span, span.start - before.length, span.end + after.length));
    else if (span.type === "PERSON") kept.push(span);
  }
  return kept;
}
