import { readsAsWords } from "./randomness.ts";

const BLANKED = /x{6}|X{6}|\*{3}|\.{3}|#{4}|_{4}|\x9f{3}|^[xX*0_.#?\x9f-]+$/;
const INSTRUCTION =
  /^(?:your|enter|insert|replace|put|some|a[_ -]|an[_ -]|the[_ -]|example|sample|dummy|fake|todo|fixme)|placeholder|redacted|change[_ -]?(?:me|it|this)|[_ -]here\b|Here$/i;
const OWN_PLACEHOLDER = /[A-Z]\\?_[\da-f]{10}\\?\]|^\[?SECRET\\?_[\da-f]{10}/;
/** Variables and templates of shells, Windows, Python, Jinja, Ruby, Helm and the like. */
const REFERENCE =
  /^\$[A-Z_][A-Z\d_]*$|^\$[a-z_][a-z_]*(?:[A-Z][a-z]+)*\d?$|^\$env:|\$[{(]|\{\{|#\{|^%\w+%$|%\(\w+\)s|^%[sdvq]$|\{[\w.[\]'"]*\}|^<.*>$|^<\w+$|^\[[^\d]*\]$|^ENC[([]|^!\w+$|^@[a-z_]+$/;

/** Something written where a secret would go: `<your key>`, `xxxx`, `${TOKEN}` or our own placeholder. */
export function isStandIn(value: string): boolean {
  if (BLANKED.test(value) || REFERENCE.test(value) || OWN_PLACEHOLDER.test(value)) return true;
  return INSTRUCTION.test(value) && !/\d.*[!@#$%^&*]|[!@#$%^&*].*\d/.test(value) && readsAsWords(value);
}

/** Whether the part of a key that should be random is blanked out, or is words. */
export function isStandInKey(randomPart: string): boolean {
  if (randomPart.replace(/x{4,}|X{4,}|0{8,}|[^a-zA-Z\d]/g, "").length < randomPart.length / 4) return true;
  return (
    readsAsWords(randomPart) &&
    !/\d[a-z]+\d|\d{4}|(.)\1{7}/i.test(randomPart) &&
    /[_.-]|[a-z]{3}[A-Z][a-z]{2}/.test(randomPart)
  );
}
