import type { ScoredSpan } from "../../core/plugins.ts";

const NUMBER_BEFORE = /(?<![\w.,:/$€£-])\d{1,5}[A-Za-z]?,? $/;
const NUMBER_AFTER = /^,? \d{1,5}[A-Za-z]?(?![\w%]|[.,:/-]\d)/;
const YEAR = /\b(?:19|20)\d\d\b/;
const STREET_WORD =
  /\b(?:street|st|road|rd|avenue|ave|lane|ln|drive|dr|boulevard|blvd|way|court|place|square|terrace|rue|via|calle|rua|ul)\b|(?:stra(?:ß|ss)e|str|weg|gasse|platz|straat|laan|gatan|vej|veien|katu)\b/i;
const FLAT = String.raw`(?:[Aa]pt|[Aa]partment|[Ss]uite|[Uu]nit|[Ff]lat)\.? ?\d+\w?`;
const POSTCODE = String.raw`\d{4,6}(?:-\d{4})?|(?:[A-Z]{1,2}\d[A-Z\d]? )?\d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d`;
const GAP = String.raw`\.?,?[ \n]{1,3}`;
/** What follows a street or a town and still belongs to the address. */
const DETAILS = new RegExp(`^(?:${GAP}(?:${FLAT}|${POSTCODE})\\b){1,2}`);
const BEFORE_TOWN = /^,?[ \n]{1,2}$/;
const REACH = 48;

const NAME = String.raw`\p{Lu}[\p{L}'.-]{1,30}`;
const HOUSE = String.raw`\d{1,5}[A-Za-z]?\b`;
/** Streets that their form gives away. Models trained on news miss most of them. */
const STREET = new RegExp(
  [
    String.raw`\b${HOUSE} (?:${NAME} ){1,3}(?:Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Boulevard|Blvd|Terrace)\b`,
    String.raw`\b${HOUSE},? (?:[Rr]ue|[Aa]venue|[Bb]oulevard) (?:d[eu]s? |la |[dl]'){0,2}${NAME}`,
    String.raw`\b(?:Piazza|Viale|Calle|Avenida|Rua|ul\.) (?:d[aeo]l? )?(?:${NAME},? ){1,3}${HOUSE}`,
    String.raw`${NAME}(?:stra(?:ß|ss)e|str\.|weg|gasse|platz|straat|laan|gatan|vägen|gade|vej|veien|katu) ${HOUSE}`,
    String.raw`\b(?:P\.? ?O\.? Box|Postfach) \d{1,6}\b`,
    // Whatever stands between a number and a flat.
    String.raw`\b${HOUSE} (?:[\p{L}\d.'-]{1,30} ){0,4}[\p{L}\d.'-]{1,30}(?=(?:, |,?\n[ >]{0,3})${FLAT})`,
  ].join("|"),
  "gu",
);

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
  const streets = [...text.matchAll(STREET)].map(({ 0: { length }, index }) => ({
    type: "ADDRESS",
    start: index,
    end: index + length,
    risk: 1,
  }));
  for (const span of [...streets, ...spans].sort((one, other) => one.start - other.start)) {
    const last = kept.at(-1);
    const from = last?.end ?? 0;
    if (span.end <= from) continue;
    const continues = last?.type === "ADDRESS" && (span.start < from || BEFORE_TOWN.test(text.slice(from, span.start)));
    if (continues && (span.type !== "PERSON" || span.start < from)) {
      kept.splice(-1, 1, withDetails(last, last.start, span.end));
      continue;
    }
    if (span.start < from) {
      kept.splice(-1, 1, { ...last!, end: span.end });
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
