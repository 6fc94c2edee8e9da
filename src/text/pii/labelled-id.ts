import { ALNUM, BLANK, byteClass, DIGIT, LETTER, NEWLINE, UNSPACED, UPPER } from "../search/bytes.ts";
import { type Keyword, keywordDetectors } from "../search/keywords.ts";
import { LiteralSet } from "../search/literal-set.ts";
import type { View } from "../search/view.ts";
import { afterHint, endsWord } from "../search/words.ts";
import type { PiiType } from "./types.ts";

/** Labels of values that have no checksum or layout to be known by. A space also stands for `_` or nothing. */
const LABELS: readonly (readonly [PiiType, string])[] = [
  [
    "PASSPORT",
    "passport, passeport, pasaporte, passaporte, passaporto, reisepass, reisepassnummer, passnummer, паспорт, 护照, 旅券, 여권",
  ],
  [
    "DRIVER_LICENSE",
    `driver's license, drivers license, driver license, driving license, license number, license no, license #,
     driver's licence, drivers licence, driver licence, driving licence, licence number, licence no, licence #,
     DL #, DL no, führerschein, führerscheinnummer, permis de conduire, 驾照, 驾驶证`,
  ],
  [
    "TAX_ID",
    `tax id, tax identification, tax number, tax no, tax code, tax file, tax reference, taxpayer, vat id, vat number,
     vat no, EIN, TIN, itin, UTR, NIF, TFN, PAN, ИНН, steuernummer, steuer-id, codice fiscale`,
  ],
  [
    "NATIONAL_ID",
    `national id, national identity, national identification, national insurance, ni number, identity card, id card,
     personnummer, personalausweis, pesel, curp, nric, 身份证, 주민등록번호`,
  ],
  [
    "BIRTH_DATE",
    `dob, Dob, DoB, DOB, d.o.b, birth, birthdate, birthday, born, geburtsdatum, geboren, geb., geboortedatum, né le, née le, naissance, nacimiento, nascimento, nascita,
     дата рождения, 出生, 生日, 生年月日, 생년월일`,
  ],
];

interface Label extends Keyword {
  type: PiiType;
}

const KEYWORDS = LABELS.flatMap(([type, names]) =>
  names.split(/,\s+/).flatMap((name): Label[] => {
    const spellings = new Set([name, name.replaceAll(" ", "_"), name.replaceAll(" ", "")]);
    return [...spellings].map((spelling) => ({ spelling, type }));
  }),
);

const FILLERS = LiteralSet.ofWords([
  [
    `number no nr num id card is was as on the date day of de n° nummer numéro número numero ist est es am le el
     номер 号 码 是 为 番号 は 日期 번호 는 은`,
    true,
  ],
]);
const PUNCTUATION = byteClass(/[\s:=#"'`*().,_>|{[\]-]/);
const VALUE = byteClass(/[\w ,./\x80-\x9d\xc0-\xff-]/);
const BEFORE_DIGIT = byteClass(/[A-Za-z .\xc0-\xff-]/);
const MAX_FILLERS = 5;

const MONTH = String.raw`(?:j[au]n|[fe][eén][bve]|m[aä][ryi]|a[pbv]r|ju[li]|a[uog][gûo]|se[pt]|o[ckut]t|nov|d[eéi][cz])[a-zà-ÿ]*\.?`;
const DAY = String.raw`\d\d?(?:st|nd|rd|th|er|\.)?`;
export const DATE = new RegExp(
  [
    String.raw`\d{4}[-/.\x80-\x9d] ?\d\d?[-/.\x80-\x9d] ?\d\d?`,
    String.raw`\d\d?[-/. ]\d\d?[-/. ](?:\d{4}|\d\d)`,
    String.raw`(?:19|20)\d{6}|\d{4}(?:19|20)\d\d`,
    String.raw`${DAY}(?: of| de)?[ /-]?${MONTH},?(?: de)?[ /-]?\d{2,4}`,
    String.raw`${MONTH} ${DAY},? \d{4}`,
  ]
    .map((form) => `^(?:${form})(?!\\d)`)
    .join("|"),
  "i",
);
/** Parts that each hold a digit, after at most one short series such as "AB". */
const IDENTIFIER =
  /^(?:[A-Z]{1,5}[ -])?[A-Za-z]*\d[A-Za-z\d]*(?:[ ./-][A-Z]*\d[A-Z\d]*|-[A-Z]{1,5}\b| [A-D]\b(?! [a-z]))*/;

/** A date, a span of years or a decimal. */
const NOT_AN_IDENTIFIER = /^(?:(?:19|20)\d\d(?:[-/.]\d\d){1,2}|\d{4}[-/]\d{4}|\d\d?[-/.]\d\d?[-/.]\d{4}|\d+\.\d+)$/;

/** Passport, licence, tax and birth-date values, next to their label. */
export const labelledIdDetectors = keywordDetectors(KEYWORDS, (view, _, labelEnd, { type }, matches) => {
  const start = skipFillers(view, labelEnd);
  if (view.is(start - 1, UPPER) && start === labelEnd) return labelEnd;
  if (!view.is(start, ALNUM) || !view.is(view.runEnd(start, BEFORE_DIGIT, 12), DIGIT)) return labelEnd;
  const text = view.slice(start, view.runEnd(start, VALUE, 32));
  const value = type === "BIRTH_DATE" ? DATE.exec(text)?.[0] : identifierAtStart(text);
  if (value !== undefined) matches.add(start, start + value.length, type);
  return labelEnd;
});

function skipFillers(view: View, labelEnd: number): number {
  let position = labelEnd;
  for (let fillers = 0; ; fillers++) {
    const next = view.runEnd(afterHint(view, view.runEnd(position, BLANK, 1)), PUNCTUATION, 12);
    if (endsSentence(view, position, next)) return position;
    const filler =
      fillers < MAX_FILLERS &&
      (view.is(next, LETTER) || view.is(next, UNSPACED)) &&
      FILLERS.longestAt(view, next, endsWord);
    // "NO1234567" is a value.
    if (!filler || (view.is(next + filler.length, DIGIT) && view.is(next, LETTER))) return next;
    position = next + filler.length;
  }
}

function endsSentence(view: View, start: number, end: number): boolean {
  let lineFeeds = 0;
  for (let position = start; position < end; position++) if (view.at(position) === NEWLINE) lineFeeds++;
  return lineFeeds > 1 || (lineFeeds === 1 && !view.slice(start, end).includes(":"));
}

export function identifierAtStart(text: string): string | undefined {
  const value = IDENTIFIER.exec(text)?.[0];
  if (value === undefined || value.length < 6 || NOT_AN_IDENTIFIER.test(value)) return undefined;
  return value.replace(/\D/g, "").length >= (value.length >= 9 ? 3 : 5) ? value : undefined;
}
