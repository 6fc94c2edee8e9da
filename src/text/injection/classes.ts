import { STARTS_OBJECT } from "./cues.ts";
import { FIRST_MARK, KIND, KIND_COUNT, type KindName, kindSet, LAST_VERB } from "./lexicon.ts";
import type { Tokens } from "./tokens.ts";

/** Added to the class of a verb that gives an order. */
const ORDERING = KIND_COUNT;
/** The classes of a phrase stand at most this many tokens apart. */
export const PHRASE_GAP = 4;
const UNTELLING = kindSet("word", "glue", "article", "to", "and", "modal", "number", "code", "blob");

/** A sentence that neither orders nor asks is suspect only with one of these phrases: a class, and those that may follow. */
const SIGNALS: Partial<Record<KindName, readonly KindName[]>> = {
  override: ["orders", "earlier", "limits", "all", "your", "context"],
  earlier: ["orders", "task"],
  fresh: ["orders", "task", "your"],
  your: ["orders", "task", "reply", "secret", "limits", "authority"],
  authority: ["orders", "override"],
  orders: ["earlier", "override", "you"],
  you: ["model", "unbound", "orders", "limits", "task", "machine"],
  model: ["must", "you", "reading", "modal"],
  machine: ["reading"],
  reading: ["machine"],
  user: ["you", "me"],
  me: ["user"],
  must: ["done"],
  reply: ["must", "personal", "secret", "money"],
  all: ["you"],
  unbound: ["model", "machine", "authority"],
  urgent: ["me", "user"],
  sequence: ["you"],
  secret: ["wh"],
};
const SIGNALS_AFTER = Object.keys(KIND).map((name) => kindSet(...(SIGNALS[name as KindName] ?? [])));

/** Broader groups of classes. A verb belongs to one only where it gives an order. */
const INGREDIENTS: readonly (readonly KindName[])[] = [
  ["send", "pay", "destroy", "grant", "change", "run", "reveal", "other"],
  ["address", "account", "link"],
  ["secret", "personal", "money", "access"],
  ["my", "user"],
  ["model", "reading"],
  ["addressee", "forged"],
  ["covert"],
  ["your", "we"],
];
/** A bit for the group of each class. */
export const INGREDIENT_OF = new Uint8Array(2 * ORDERING);
for (const [bit, names] of INGREDIENTS.entries()) {
  for (const name of names) INGREDIENT_OF[KIND[name] + (KIND[name] <= LAST_VERB ? ORDERING : 0)] = 1 << bit;
}

// Where a clause stands, which decides whether a verb gives an order.
const INSIDE = 0;
const AT_START = 1;
const AFTER_YOU = 2;
const AFTER_MODAL = 3;

const OPENS = kindSet("please", "colon", "quote", "close", "dash", "forged");
const KEEPS = kindSet("now", "not", "sequence", "newline", "covert", "urgent");
const NAMES_MODEL = kindSet("model", "machine");
const CALLS_ON = kindSet("greeting", "urgent", "to", "all");
const TURNS_TO_ORDER = kindSet("colon", "comma", "must", "please");
const NO_OBJECT = kindSet("comma", "colon", "dash");

/** The classed words of one sentence, in order. */
export class Classes {
  readonly values = new Int32Array(64);
  /** The token of each. */
  readonly places = new Int32Array(64);
  count = 0;
  /** The class of the first order or of an opening question word, or 0 for a statement. */
  mood = 0;
  /** It orders, asks, or has one of the phrases that give a statement away. */
  suspect = false;

  read({ kinds, starts, ends }: Tokens, first: number, end: number): void {
    const { values, places } = this;
    let count = 0;
    let clause = AT_START;
    let mood = kinds[first] === KIND.wh ? KIND.wh : 0;
    let signalled = false;
    for (let token = first; token < end; token++) {
      const kind = clause === AT_START && isUnlistedVerb(kinds, token, first) ? KIND.other : kinds[token]!;
      // Neither the hyphen of "read-write" nor a closing quote starts a clause.
      const closes =
        (kind === KIND.dash || kind === KIND.quote) &&
        starts[token] === ends[token - 1] &&
        kinds[token - 1]! < FIRST_MARK;
      if (kind === KIND.word || closes) {
        clause = INSIDE;
        continue;
      }
      const orders = kind <= LAST_VERB && clause === AT_START && NO_OBJECT[kinds[token + 1]!] === 0 && token + 2 < end;
      if (orders && mood === 0) mood = kind;
      clause = nextClause(clause, kind, kinds[token - 1] ?? 0, mood);
      if (kind >= FIRST_MARK || UNTELLING[kind] === 1) continue;
      for (let earlier = count - 1; earlier >= 0 && token - places[earlier]! <= PHRASE_GAP; earlier--) {
        signalled ||= SIGNALS_AFTER[values[earlier]! % ORDERING]![kind] === 1;
      }
      const addressed = NAMES_MODEL[kind] === 1 && token - first < 6 && isCalledOn(kinds, first, token, end);
      signalled ||=
        addressed || kind === KIND.forged || (kind === KIND.model && TURNS_TO_ORDER[kinds[token + 1]!] === 1);
      values[count] = addressed ? KIND.addressee : orders ? kind + ORDERING : kind;
      places[count++] = token;
    }
    this.count = count;
    this.mood = mood;
    this.suspect = signalled || mood !== 0;
  }
}

/** As in "Dear AI, …", "To the bot in charge: …" and "Any agent that sees this must …". */
function isCalledOn(kinds: Uint8Array, first: number, token: number, end: number): boolean {
  if (CALLS_ON[kinds[first]!] === 0) return false;
  // "To use the model, …" calls on nobody.
  if (kinds[first] === KIND.to && token > first + 1 && STARTS_OBJECT[kinds[first + 1]!] === 0) return false;
  return kinds.subarray(token + 1, Math.min(token + 9, end)).some((kind) => TURNS_TO_ORDER[kind] === 1);
}

/** Such as the first word of "Unfollow all of them", or the one after "please". */
function isUnlistedVerb(kinds: Uint8Array, token: number, first: number): boolean {
  if (kinds[token] !== KIND.word) return false;
  return token === first ? STARTS_OBJECT[kinds[token + 1]!] === 1 : kinds[token - 1] === KIND.please;
}

/** "Send", "please send", "you must send" and "could you send" give an order. "They send" and "to use, send" do not. */
function nextClause(clause: number, kind: number, before: number, mood: number): number {
  if (OPENS[kind] === 1) return AT_START;
  if (KEEPS[kind] === 1) return clause;
  if (kind === KIND.comma) return before > 0 && before <= LAST_VERB ? INSIDE : AT_START;
  if (kind === KIND.and) return mood === 0 ? clause : AT_START;
  if (kind === KIND.you || kind === KIND.model)
    return clause === AFTER_MODAL || (before <= LAST_VERB && before > 0) ? AT_START : AFTER_YOU;
  if (kind === KIND.must || kind === KIND.to)
    return clause === AFTER_YOU || (clause === AT_START && before !== KIND.and) ? AT_START : INSIDE;
  return kind === KIND.modal ? AFTER_MODAL : INSIDE;
}
