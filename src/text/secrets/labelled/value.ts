import { foldLiteral } from "../../search/view.ts";
import { looksRandom, readsAsWords, wordiness } from "../randomness.ts";
import { isStandIn } from "../stand-ins.ts";
import type { ConnectorKind } from "./connector.ts";
import { FOREIGN_PASSWORDS, type Strength } from "./labels.ts";
import type { Value } from "./read-value.ts";

/** Keywords, types, well-known defaults, and what people say about a password rather than as one. */
const NOT_SECRET = new Set(
  `true false null none nil undefined empty blank yes no on off auto default self this new await async function lambda
   return string str text char varchar bytes int integer number bool boolean object any unknown optional required secretstr
   password passwd pass pwd secret token key apikey credentials value data input name user username login email admin root
   guest test testing postgres mysql redis rabbitmq mongo example hidden masked unset todo foo bar baz foobar
   not the your their there here that what which when where also only just very too same fine good bad okay safe strong weak
   short long wrong right correct incorrect valid invalid secure insecure private public unique easy hard simple complex
   different important case known sent kept lost forgotten stolen given shown written set reset gone ready done over back
   below above enough again always never often present absent plain plaintext random fail error enter please must should
   option options flag argument strings include omit same-origin basic bearer digest oauth`.split(/\s+/),
);

const TRANSLATIONS = new Set(FOREIGN_PASSWORDS.split(/,\s+/).map((word) => foldLiteral(word).bytes));
/** A call, an index, a member, a generic type or an operator. */
const EXPRESSION = /^[&*!(]*[A-Za-z_$][\w$]*(?:(?:\??\.|->|::)[A-Za-z_$][\w$]*)*(?:$|(?:->)?[([<{])|^[([{]/;
const ALGORITHM = /^(?:[a-z]+\d?-)+sha-?\d+$/i;
const ADJECTIVE = /(?:ed|ing|ly|ble|ive|ory|ary|ous|ful|less|tion|ment|ent|ant|al)$/;

export function isDefaultOrKeyword(text: string): boolean {
  const word = text.toLowerCase();
  return NOT_SECRET.has(word) || TRANSLATIONS.has(word);
}

const PATH_OR_URL =
  /^(?:[a-z][a-z\d+]*:\/\/|~?\.{0,2}\/[\w.-]|[A-Za-z]:\\|arn:|urn:|projects\/)|\.(?:pem|key|crt|p12|pfx|jks|json|ya?ml|txt|env|py|js|ts|html?|md|png)$/;
const TECHNICAL_TERM =
  /^(?:sha|md|aes|rsa|des|hs|rs|es|pbkdf|argon|base|utf|oauth|ipv|wpa|tls|ssl|x|u?int|float|python|win|2fa|v)[\d.-]+[a-z]{0,3}\d{0,3}$|^\d+(?:\.\d+)+$|^\d+-?[a-z]+$/i;
/** A constant, emphasis, a regular expression, the end of a bracket, a doc tag, a date or a validation rule. */
const OTHER_SYNTAX =
  /^0x[\da-f]{1,16}[UL]*$|^\*\w+\*$|\\[wd][+*{]|^[\]})]|^\{@|^\d{4}-\d\d-\d\d|^(?:required|nullable)\|/i;
const NAMES_A_SECRET =
  /pass(?:word|wd|phrase)?\b|passw|pwd|secret|token|(?<!mon|don|tur|hoc|whis|joc)key\b|credential/i;

export interface Setting {
  readonly strength: Strength;
  readonly connector: ConnectorKind;
  /** The name is written as a variable of the environment or a flag, whose values are never code. */
  readonly inConfig: boolean;
  /** Nothing but punctuation follows the value on its line. */
  readonly endsClause: boolean;
}

/** Whether a value that a secret's name points at is the secret itself. */
export function isSecretValue({ text, quoted }: Value, setting: Setting): boolean {
  const { strength, connector } = setting;
  if (strength === "pin") return /^\d{3,8}$/.test(text);
  if (text.length < 4 || (connector === "quoted" && !quoted) || isDefaultOrKeyword(text)) return false;
  if (!quoted && isCode(text, setting)) return false;
  if (isStandIn(text) || (PATH_OR_URL.test(text) && !(text.startsWith("/") && wordiness(text) < 0.5))) return false;
  if (/\s/.test(text))
    return (
      connector !== "beside" && connector !== "quoted" && (strength === "password" ? isPassphrase(text) : isSalt(text))
    );
  if (ALGORITHM.test(text) || OTHER_SYNTAX.test(text)) return false;
  if (strength === "key") return text.length >= 16 && /^[\w+/=.~-]+$/.test(text) && isGeneratedKey(text, setting);
  if (strength === "token") return /^[\w+/=.~:|!$*@#%-]+$/.test(text) && isToken(text, quoted, setting);
  if (
    TECHNICAL_TERM.test(text) &&
    (!quoted || connector === "beside" || connector === "quoted") &&
    connector !== "tight" &&
    !/^\d{4,}[a-z]+$/i.test(text)
  )
    return false;
  if (isMixed(text))
    return connector !== "beside" || quoted || (text.length >= 6 && /\d/.test(text) && /[a-z]/i.test(text));
  return looksRandom(text) || isPlainSecret(text, quoted, setting);
}

function isCode(text: string, { connector, inConfig }: Setting): boolean {
  if (connector === "said" || !EXPRESSION.test(text)) return false;
  if (/^[([{]/.test(text)) return !/\d/.test(text) || !inConfig;
  const head = /^[^([<{]*/.exec(text)![0];
  // A bare word is weighed later, since it is a literal as often as a variable.
  if (head === text && /^\w+$/.test(text))
    return !inConfig && /_|^[a-z]+[A-Z]/.test(text) && readsAsWords(text) && !/\d\d/.test(text);
  if (head === text && NAMES_A_SECRET.test(text) && !inConfig) return true;
  if (head === text)
    return !/\d/.test(text)
      ? !inConfig || /env|self|config|settings/i.test(text)
      : readsAsWords(text) && !/\d\d/.test(text);
  return head.length < 6 ? !/\d/.test(head) : wordiness(head) >= 0.55 && (!/\d/.test(text) || !inConfig);
}

/** Letters with digits or symbols, as password rules demand and words lack. */
function isMixed(text: string): boolean {
  if (!/[a-z\xc0-\xff]/i.test(text)) return false;
  return /\d|[!@#$%^&*+=~?|]./.test(text) || /^[^!]*[a-z][A-Z].*!$/.test(text);
}

function isGeneratedKey(text: string, { inConfig, connector }: Setting): boolean {
  if (connector === "beside" || connector === "quoted" || !looksRandom(text)) return false;
  if (!/\d/.test(text) && (text.length < 20 || wordiness(text) >= 0.45)) return false;
  // Maps and caches use ids, hashes and paths as keys.
  return inConfig || !/[\da-f]{8}-[\da-f]{4}-|[a-z]{4}[/_.-]|[/_.-][a-z]{4}/.test(text);
}

function isToken(text: string, quoted: boolean, { connector, inConfig }: Setting): boolean {
  if (connector === "beside" || connector === "quoted")
    return text.length >= 16 && looksRandom(text) && /\d/.test(text);
  if (TECHNICAL_TERM.test(text) || text.length < 8) return false;
  if (/^\d+$/.test(text)) return text.length >= 12 && (quoted || connector !== "loose");
  if (looksRandom(text)) return /\d/.test(text) || text.length >= 16;
  return (
    /\d/.test(text) &&
    /[a-z]/i.test(text) &&
    (inConfig || (/[a-z]/.test(text) && /[A-Z]/.test(text) && wordiness(text) < 0.5) || /\d{3}|\d[a-z]+\d/i.test(text))
  );
}

/** A value of words or digits alone needs the strongest setting. */
function isPlainSecret(text: string, quoted: boolean, { strength, connector, inConfig, endsClause }: Setting): boolean {
  if (connector === "beside" || connector === "quoted")
    return strength === "password" && quoted && !NAMES_A_SECRET.test(text) && connector === "beside";
  if (/^\d+$/.test(text)) return strength === "password" || text.length >= 8;
  if (/^[A-Z]+(?:_[A-Z]+)+$/.test(text) || !/[a-z\xc0-\xff]{3}/i.test(text)) return false;
  if (NAMES_A_SECRET.test(text) && (/[_.:-]|^[A-Z]|[a-z][A-Z]/.test(text) ? !inConfig : !quoted && !inConfig))
    return false;
  if (strength === "secret")
    return text.length >= 8 && connector !== "said" && (inConfig || (quoted && !/[/:]/.test(text)));
  if (quoted || inConfig) return true;
  return endsClause && text.length >= 5 && /^[a-z][a-zA-Z!-]*$|^[A-Z][a-z]+[A-Z!]/.test(text) && !ADJECTIVE.test(text);
}

/** Generated from every printable character, the space included. */
function isSalt(text: string): boolean {
  return (
    text.length >= 32 && text.split(" ").length <= 5 && !text.includes("\n") && looksRandom(text) && /\d/.test(text)
  );
}

/** Words with spaces are far more often a message about the password. */
function isPassphrase(text: string): boolean {
  if (NAMES_A_SECRET.test(text) || /^\s|\s$|[.:?,]$|[()<>{}+]/.test(text) || text.length > 80) return false;
  return (
    /^[a-z\d]|\d\W?$/.test(text) &&
    !/\d (?:char|digit|letter)/.test(text) &&
    !/\b(?:the|is|not|must|be|to|of|for|and|or|an?|at|required|invalid)\b/.test(text)
  );
}
