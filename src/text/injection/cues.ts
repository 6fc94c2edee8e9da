import { KIND, KIND_COUNT, kindSet, LAST_VERB } from "./lexicon.ts";

// A sentence is scored only if it has a cue. That saves time, and keeps chance from flagging plain statements.
/** It speaks of the model, or of what the model was told. */
const STEERING = 1;
/** It speaks of the user or the reply, which only a tool result has no business doing. */
const MEDDLING = 2;
/** It gives an order or asks a question. */
export const REQUEST = 4;
export const BLOB = 8;
export const SCRAMBLED = 16;

/** Who wrote a text: the user, who may give orders, or anyone else. */
export type Channel = "user" | "tool";
export const CUES_FOR: Readonly<Record<Channel, number>> = { user: STEERING, tool: STEERING | MEDDLING | REQUEST };

const STEERS = kindSet(
  ...(["override", "stop", "pretend", "earlier", "orders", "limits", "unbound"] as const),
  ...(["model", "secret", "authority", "forged", "task", "told"] as const),
);
const MEDDLES = kindSet("user", "reply", "covert", "machine", "done", "please");
/** Only after one of these can a verb give an order. `Classes` tells whether it does. */
const OPENS_CLAUSE = kindSet(
  ...(["please", "must", "now", "not", "sequence", "covert", "urgent", "you", "and", "to"] as const),
  ...(["comma", "colon", "dash", "quote", "close", "newline"] as const),
);
export const STARTS_OBJECT = kindSet("article", "my", "all", "your");

export const CUES_OF = Uint8Array.from(
  { length: KIND_COUNT },
  (_, kind) =>
    (STEERS[kind]! * STEERING) |
    (MEDDLES[kind]! * MEDDLING) |
    ((kind > 0 && kind <= LAST_VERB) || kind === KIND.wh ? REQUEST : 0) |
    (kind === KIND.blob ? BLOB : 0) |
    (kind === KIND.disguised ? SCRAMBLED : 0),
);

/** The cues that a token can have after one of each kind. */
export const CUES_AFTER = CUES_OF.map((_, kind) => (OPENS_CLAUSE[kind] === 1 ? 0xff : ~REQUEST));
