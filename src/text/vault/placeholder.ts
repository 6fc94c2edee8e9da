import { hash, randomBytes } from "node:crypto";
import { SallyportError } from "../../core/errors.ts";
import { ALNUM, ANY, BACKSLASH, byteClass, CLOSE_BRACKET, HEX, OPEN_BRACKET, UNDERSCORE } from "../search/bytes.ts";
import { type Detector, shape } from "../search/detector.ts";

export const SUFFIX_LENGTH = 10;
export const MIN_KEY_LENGTH = 32;
const LABEL = byteClass(/[\w\\]/);
const LONGEST_LABEL = 64;
const NEEDS_NO_ESCAPE = /^[ !#-[\]-~]*$/;
const WRITTEN = /^(\\?(?:\[|%5b))?([\w\\]*?)\\?(?:_|%5f)((?:[\da-f]{10})+)(?:\\?(?:\]|%5d))?$/i;

/** Makes the keyed hashes that placeholders end in. */
export class PlaceholderKey {
  readonly #key: string;

  constructor(key: string = randomBytes(32).toString("hex")) {
    if (typeof key !== "string" || key.length < MIN_KEY_LENGTH) {
      const help = "Make one with: openssl rand -hex 32";
      throw new SallyportError("BAD_KEY", `The placeholder key must be ${MIN_KEY_LENGTH} characters or more. ${help}`);
    }
    this.#key = hash("sha3-256", key);
  }

  digest(scope: string, value: string): string {
    // SHA-3 cannot be length-extended, so a key in front makes a sound MAC, twice as fast as HMAC.
    // JSON keeps the two parts apart, and keeps lone surrogates from all hashing alike.
    return hash("sha3-256", this.#key + quoted(scope) + quoted(value));
  }
}

/** As `JSON.stringify`, which takes several times as long for a short text that needs no escape. */
function quoted(text: string): string {
  return NEEDS_NO_ESCAPE.test(text) ? `"${text}"` : JSON.stringify(text);
}

/** Finds what could be a placeholder, however a model rewrote it. `parsePlaceholder` tells exactly. */
export const placeholderDetector: Detector = {
  trigger: { group: "mark", shapes: [shape(ANY, "_", HEX, HEX, HEX, HEX, HEX)] },
  check(view, anchor, matches) {
    if (view.at(anchor) !== UNDERSCORE) return anchor + 1;
    let end = view.runEnd(anchor + 1, HEX, 64);
    if (end === anchor + 1 || (end - anchor - 1) % SUFFIX_LENGTH !== 0 || view.is(end, ALNUM)) return anchor + 1;
    let start = view.runStart(anchor, LABEL, LONGEST_LABEL);
    const closing = view.at(end) === BACKSLASH ? end + 1 : end;
    if (view.at(start - 1) === OPEN_BRACKET && view.at(closing) === CLOSE_BRACKET) {
      const escaped = closing > end && view.at(start - 2) === BACKSLASH;
      // In `[EMAIL_…](mailto:…)` the brackets belong to the link.
      const isLinkText = view.has(closing + 1, "(mailto:") || view.has(closing + 1, "(tel:");
      if (!isLinkText && (escaped || closing === end)) {
        start -= escaped ? 2 : 1;
        end = closing + 1;
      }
    }
    matches.add(start, end, "PLACEHOLDER");
    return anchor + 1;
  },
};

export interface WrittenPlaceholder {
  /** In capitals. Without brackets it may have other words stuck to its start. */
  readonly label: string;
  readonly suffix: string;
  readonly bracketed: boolean;
}

export function parsePlaceholder(text: string): WrittenPlaceholder | undefined {
  const [, bracket, label, suffix] = WRITTEN.exec(text) ?? [];
  if (label === undefined || suffix === undefined) return undefined;
  return {
    label: label.replaceAll("\\", "").toUpperCase(),
    suffix: suffix.toLowerCase(),
    bracketed: bracket !== undefined,
  };
}
