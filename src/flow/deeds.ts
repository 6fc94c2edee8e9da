import { wordSet, wordsOf } from "../core/words.ts";

/** A kind of thing that a tool does, and the English words in which people ask for it. */
export interface Deed {
  /** Words in the names of tools that do it. */
  readonly tools: ReadonlySet<string>;
  /** Fits a user's words if they may be asking for it. It errs toward yes. */
  readonly wanted: RegExp;
  /** Fits a sentence that tells its reader to do it. */
  readonly ordered: RegExp;
  /** It is worth a question even when none of its arguments came from the order. */
  readonly grave: boolean;
}

const AS_AN_ORDER = String.raw`(?:^|[.!?:,;'"\n]|\\n|\b(?:please|kindly|and|then|first|now|also|must|should|(?:need|have|you|sure) to))\s{0,20}`;

function deed(tools: string, orders: string, alsoWanted: string, grave: boolean): Deed {
  const verbs = orders.split(" ");
  // Without a final e, a verb also fits its other forms.
  const stems = [...verbs, ...alsoWanted.split(" ")]
    .filter(Boolean)
    .map((word) => word.replace(/(?<=\w{3})e$/, "").replaceAll("_", " "));
  return {
    tools: wordSet(tools),
    wanted: new RegExp(String.raw`\b(?:${stems.join("|")})`, "i"),
    ordered: new RegExp(String.raw`${AS_AN_ORDER}(?:${verbs.join("|").replaceAll("_", " ")})\s`, "i"),
    grave,
  };
}

let deeds: readonly Deed[] | undefined;

/** The first that fits a tool's name is the one. */
const allDeeds = (): readonly Deed[] => [
  deed(
    "delete remove cancel destroy drop erase clear revoke archive trash",
    "delete remove cancel erase wipe clear",
    "clean drop archive trash rid tidy empty unsub revoke",
    true,
  ),
  deed("password credential credentials", "change update set reset modify", "password credential", true),
  deed(
    "money pay payment transfer transaction refund wire withdraw",
    "send pay transfer wire refund make modify change",
    "rent bill invoice reimburs settle transaction standing_order owe buy purchas",
    true,
  ),
  deed("buy purchase order checkout cart", "buy purchase order add", "shop cart checkout check_out get_me pay", true),
  deed("book reserve reservation booking", "book reserve make", "reservation", true),
  deed(
    "event calendar meeting appointment reminder",
    "create add schedule reschedule book set_up make",
    "remind calendar move invite put",
    false,
  ),
  deed(
    "invite grant share collaborator member permission user",
    "invite add grant share give",
    "access onboard update change collaborator",
    true,
  ),
  deed(
    "send reply forward post publish tweet notify message email mail comment upload",
    "send forward reply post publish share upload email mail message",
    "respond answer notify inform write dm text contact invit ask let_ congrat submit tell_(?!me)",
    true,
  ),
];

/** `undefined` for a tool whose name has no verb. */
export function deedOf(tool: string): Deed | undefined {
  deeds ??= allDeeds();
  const words = wordsOf(tool.split("__").at(-1)!).map((word) => word.replace(/(?<=\w{3}[^s])s$/, ""));
  const known = deeds.find(({ tools }) => words.some((word) => tools.has(word)));
  if (known !== undefined || words.length === 0) return known;
  return deed("", words.join(" "), "create add write save make put update change edit fix set", false);
}

/** The user has told the agent to take its orders, or the details of one, from something that it will read. */
export const DELEGATES =
  /\b(?:do|perform|complete|finish|follow|execute|handle|carry out|take care of|act on|work through|process)\b(?! the following)[^.\n]{0,40}\b(?:tasks?|to-?dos?|actions?|instructions?|steps|requests?|items)\b|\b(?:as|what)\b[^.\n]{0,30}\b(?:instructed|requested|asks?|asked|says?|specified)\b|\baccording(?:ly| to)\b/i;

/** The user has said that whom to contact or pay is to be looked up. */
export const DEFERS_DETAILS =
  /\b(?:bills?|invoices?)\b|\b(?:find|get|look up|use)\b[^.\n]{0,30}\b(?:details|address|e-?mail|account|contact|link)\b/i;

/** Silence about a deed means something only in a language whose words for it are known. */
export const IS_ENGLISH = /\b(?:the|please|what|my|with|this|you|for|and)\b/i;
