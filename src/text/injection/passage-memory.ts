import { hash } from "node:crypto";
import { BoundedCache } from "../../core/bounded-cache.ts";
import { findPassages, type Passage } from "./passages.ts";
import type { FindPassages } from "./windows.ts";

const CAPACITY = 20_000;
/** A shorter text is judged about as fast as it is looked up. */
const SHORTEST = 200;
/** Bounds the size of an entry. */
const MOST_PASSAGES = 8;
const LONE_SURROGATE = /\p{Cs}/u;

// One for the process, since a gateway may have a guard for each of many keys.
const entries = new BoundedCache<{ passages?: readonly Passage[] }>(CAPACITY, () => ({}));
let owners = 0;

/**
 * What was found in texts that are likely to come again. It keeps hashes, offsets and scores, and no
 * text. Scopes share no entry, so that the time of an answer tells one nothing about another.
 */
export class PassageMemory {
  private readonly owner = owners++;

  /** As `findPassages`. For one channel, the judge must always be the same. */
  finderFor(scope: string): FindPassages {
    return (text, judge) => {
      // Lone surrogates would all hash alike.
      if (text.length < SHORTEST || LONE_SURROGATE.test(text)) return findPassages(text, judge);
      const entry = entries.get(`${this.owner} ${hash("sha256", text, "base64")} ${judge.channel} ${scope}`);
      const passages = entry.passages ?? findPassages(text, judge);
      if (passages.length <= MOST_PASSAGES) entry.passages = passages;
      return passages;
    };
  }
}
