import { ALPHA, byteClass, HYPHEN } from "../search/bytes.ts";
import { type Accept, LiteralSet } from "../search/literal-set.ts";
import type { View } from "../search/view.ts";
import { endsWord, nearestWord } from "../search/words.ts";

/** What the words before a number say that it is. */
export type Subject = "phone" | "card" | "ssn" | "nhs" | "sin" | "cpf" | "aadhaar" | "version" | "other" | "unknown";

const SUBJECTS = LiteralSet.ofWords<Subject | "phoning">([
  [
    `phone phones telephone cellphone smartphone phonenumber phoneno tel tele ph mob mobile cell cellular fax
     landline hotline helpline whatsapp viber sms voicemail msisdn
     telefon telefonnummer telefonnr telefone telefono teléfono téléphone telefoon telefoonnummer telefonu telf tél tlf
     tfno móvil movil celular cellulare telemóvel handy handynummer mobil mobiel mobilnummer rufnummer portable gsm
     puhelin телефон телефона телефону тел моб τηλέφωνο هاتف الهاتف الجوال جوال טלפון फोन मोबाइल
     电话 電話 手机 手機 携帯 传真 联系 連絡 致电 전화 휴대폰 핸드폰 연락처 โทร`,
    "phone",
  ],
  [
    `call calls called calling caller callback phoned ring rang dial dialed dialled reach reached reachable contact
     contacted answering texted texting anrufen ruf rufen erreichbar erreichen appelez appeler appelle joindre llame
     llama llamar llámame llamarme chiama chiamare chiamami ligue ligar bel bellen contacto contato contatto kontakt
     zadzwoń позвоните позвони звоните`,
    "phoning",
  ],
  [
    `card cards cardnumber creditcard cc ccn pan credit debit visa mastercard maestro amex
     karte kreditkarte carte tarjeta cartão carta карта карты 卡号 信用卡 カード 카드`,
    "card",
  ],
  ["ssn ssns ss# social itin", "ssn"],
  ["nhs", "nhs"],
  ["sin nas insurance", "sin"],
  ["cpf", "cpf"],
  ["aadhaar aadhar uidai आधार", "aadhaar"],
  ["version versions ver v release build firmware upgraded section chapter clause paragraph rfc oid", "version"],
  [
    `id ids uid pid order orders invoice ticket tracking reference ref serial account acct transaction case claim policy
     booking confirmation isbn issn doi sku part issue commit line lines port zip postcode timestamp time ts date epoch
     size bytes length count total amount price balance population seed offset ms ns usd eur took duration revenue sizes rechnung ean upc`,
    "other",
  ],
]);

/** These say "phone" only of a number that is grouped like one. */
const HINTS = LiteralSet.ofWords([
  [
    `number numbers no nr num nummer numéro número numero номер office desk home work direct text message messages
     available inquiries enquiries questions support reception me us him her them`,
    true,
  ],
]);
const LEADS_TO_PHONE =
  /\b(?:(?:my|his|her|our|their|your)(?: new| old)? number(?: is| was| to)?|(?:text|message)(?: me| us| him| her)? (?:at|on|to)|text (?:me|us)):? ?$/i;

const TRAILING_LABELS = LiteralSet.ofWords([["phone tel fax mobile cell office home work whatsapp", true]]);
const BEFORE_TRAILING_LABEL = byteClass(/[ (-]/);

const NUMBER_SUFFIXES = ["num", "_num", "_no"];
const IN_IDENTIFIER = byteClass(/[\w.]/);
const AFTER_WORD_IN_PROSE = byteClass(/[\s:,"?-]/);

/** Code is full of "call" and "contact", so these count only as words by themselves. */
const isMeant: Accept<Subject | "phoning"> = (view, start, word) => {
  if (word.value !== "phoning") return endsWord(view, start, word);
  const end = start + word.length;
  return (
    !view.is(start - 1, IN_IDENTIFIER) &&
    (view.is(end, AFTER_WORD_IN_PROSE) || NUMBER_SUFFIXES.some((suffix) => view.hasInAnyCase(end, suffix)))
  );
};

function subjectBefore(view: View, start: number, maxWords: number): Subject {
  const subject = nearestWord(view, start, SUBJECTS, maxWords, isMeant) ?? "unknown";
  return subject === "phoning" ? "phone" : subject;
}

/** The words around one number. Its subject is looked for at most once. */
export class NumberContext {
  private view!: View;
  private start = 0;
  private found: Subject | undefined;

  moveTo(view: View, start: number): void {
    this.view = view;
    this.start = start;
    this.found = undefined;
  }

  get subject(): Subject {
    // In "CVE-2026-1234" the word that it is joined to says what it is, and no other.
    const joined = this.view.at(this.start - 1) === HYPHEN && this.view.is(this.start - 2, ALPHA);
    this.found ??= subjectBefore(this.view, this.start, joined ? 1 : 7);
    if (joined && this.found === "unknown") this.found = "other";
    return this.found;
  }

  /** As in "upgraded from 2.4.1.7 to …". */
  isVersion(withinWords: number): boolean {
    return subjectBefore(this.view, this.start, withinWords) === "version";
  }

  /** The subject, if one of the two nearest words gives it. */
  get label(): Subject {
    return subjectBefore(this.view, this.start, 2);
  }

  get hintsAtPhone(): boolean {
    return nearestWord(this.view, this.start, HINTS, 4) === true;
  }

  /** As in "my number is" or "text me at". */
  get leadsToPhone(): boolean {
    return this.hintsAtPhone && LEADS_TO_PHONE.test(this.view.slice(this.start - 28, this.start));
  }

  /** As in "555 0132 (mobile)". */
  hasPhoneLabelAfter(end: number): boolean {
    const word = this.view.runEnd(end, BEFORE_TRAILING_LABEL, 3);
    return word > end && TRAILING_LABELS.longestAt(this.view, word, endsWord) !== undefined;
  }
}
