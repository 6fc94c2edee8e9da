import { BLANK, byteClass, COLON, DOT } from "../../search/bytes.ts";
import { LiteralSet } from "../../search/literal-set.ts";
import type { View } from "../../search/view.ts";
import { endsWord } from "../../search/words.ts";

type Kind = "verb" | "adverb" | "participle" | "preposition";

const WORDS = LiteralSet.ofWords<Kind>([
  ["is was are ist est es é è lautet это 是 为 為 は 는 은", "verb"],
  ["now still just currently simply", "adverb"],
  ["set changed reset updated", "participle"],
  ["for of to on at in i we you has will für von pour para de del du da do voor от для", "preposition"],
]);
const WORD = byteClass(/[\w.@'/\xc0-\xff-]/);
const AFTER_VERB = byteClass(/[ :]/);
const MAX_WORDS = 6;

/** Where the value starts after "is", "has been set to" or "for the staging server is"; else -1. */
export function valueAfterProse(view: View, start: number): number {
  const wordAt = (position: number) => WORDS.longestAt(view, position, endsWord);
  const continues = wordAt(start)?.value === "preposition";
  for (let position = start, count = 0; count < MAX_WORDS; count++) {
    const word = wordAt(position);
    const wordEnd = word?.value === "verb" ? position + word.length : view.runEnd(position, WORD, 40);
    if (word?.value === "participle" && view.has(wordEnd, " to ")) return wordEnd + 4;
    // "Change my password to …", but not "the password to the shop".
    if (count === 0 && view.has(position, "to ") && !isPlainWord(view, wordEnd + 1)) return wordEnd + 1;
    if (word?.value === "verb") {
      position = view.runEnd(wordEnd, AFTER_VERB, 3);
      const next = wordAt(position);
      if (next?.value === "participle") continue;
      return next?.value === "adverb" ? view.runEnd(position + next.length, AFTER_VERB, 3) : position;
    }
    if (!continues) break;
    if (view.at(wordEnd) === COLON && view.is(wordEnd + 1, BLANK)) return wordEnd + 2;
    if (wordEnd === position || !view.is(wordEnd, BLANK) || view.at(wordEnd - 1) === DOT) break;
    position = wordEnd + 1;
  }
  return -1;
}

function isPlainWord(view: View, start: number): boolean {
  return /^[a-z]+\.?$/.test(view.slice(start, view.runEnd(start, WORD, 40)));
}
