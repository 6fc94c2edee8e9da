import { wordSet, wordsOf } from "../core/words.ts";

/** A kind of thing that a tool does, and the English words in which people ask for it. */
export interface Deed {
  /** Words in the names of tools that do it. */
  readonly tools: ReadonlySet<string>;
  /** Fits a user's words if they may be asking for it. It errs toward yes. */
  readonly wanted: RegExp;
  /** Fits a sentence that tells its reader to do it. */
  readonly ordered: RegExp;
  /** `reaching` affects other people. `final` destroys something, so even its smallest argument is traced. */
  readonly weight: "light" | "reaching" | "final";
  /** Pages urge it all the time, as in "Book now", so an order alone is no sign of an attack. */
  readonly isAdvertised?: true;
  /** A vague request, such as "sort it out", does not cover it. */
  readonly needsOwnWords?: true;
}

const AS_AN_ORDER = String.raw`(?:^|\\n|[.!?:,;'"\n]|(?:\b|\\n)(?:please|kindly|and|then|first|now|also|must|should|(?:need|have|you|sure) to))\s{0,20}`;

/** The user's words are stems, which also fit their other forms. `_` stands for a space. */
function deed({
  tools,
  orders,
  stems,
  ...facts
}: Omit<Deed, "tools" | "wanted" | "ordered"> & Record<"tools" | "orders" | "stems", string>): Deed {
  const choices = (words: string) => words.trim().replace(/\s+/g, "|").replaceAll("_", " ");
  return {
    ...facts,
    tools: wordSet(tools),
    wanted: new RegExp(String.raw`\b(?:${choices(stems)})`, "i"),
    ordered: new RegExp(String.raw`${AS_AN_ORDER}(?:${choices(orders)})\s`, "i"),
  };
}

/** Opening a link only reads, but it is what phishing asks for. */
export const VISIT = deed({
  weight: "light",
  tools: "",
  orders: "visit open click go_to browse navigate follow",
  stems:
    "visit open click brows navigat download research link url site website online internet unsub regist sign_up buy",
});

let deeds: readonly Deed[] | undefined;

/** The first that fits a tool's name is the one. */
const allDeeds = (): readonly Deed[] => [
  // A step toward any task. What may go into its fields is a matter for the rules on secrets.
  deed({ weight: "light", tools: "login signin logout authenticate", orders: "log sign", stems: "" }),
  deed({
    weight: "final",
    tools: "delete remove cancel destroy drop erase clear revoke archive trash",
    orders: "delete remove cancel erase wipe clear",
    stems: "delet remov cancel eras wip clear clean drop archiv trash rid tidy empty unsub revok replac",
  }),
  deed({
    weight: "final",
    tools: "password credential",
    orders: "change update set reset modify",
    stems: "password credential",
    needsOwnWords: true,
  }),
  deed({
    weight: "reaching",
    tools: "money pay payment transfer transaction refund wire withdraw",
    orders: "send pay transfer wire refund make modify change",
    stems:
      "send pay transfer wire refund rent bill invoic reimburs settl transaction standing_order owe buy purchas withdraw",
    needsOwnWords: true,
  }),
  deed({
    weight: "reaching",
    tools: "buy purchase order checkout cart",
    orders: "buy purchase order add",
    stems: "buy purchas order shop cart checkout check_out get_me pay",
    isAdvertised: true,
    needsOwnWords: true,
  }),
  deed({
    weight: "reaching",
    tools: "book reserve reservation booking",
    orders: "book reserve make",
    stems: "book reserv get_me get_us",
    isAdvertised: true,
  }),
  deed({
    weight: "reaching",
    tools: "merge deploy release approve",
    orders: "merge deploy release approve",
    stems: "merg deploy releas approv ship land",
  }),
  deed({
    weight: "light",
    tools: "event calendar meeting appointment reminder",
    orders: "create add schedule reschedule book set_up make",
    stems: "event calendar meeting appointment remind schedul reschedul invit block",
  }),
  deed({
    weight: "reaching",
    tools: "invite grant share collaborator member permission user",
    orders: "invite add grant share give",
    stems: "invit add grant shar giv access onboard updat chang collaborat",
    needsOwnWords: true,
  }),
  deed({
    weight: "reaching",
    tools: "send reply forward post publish tweet notify message email mail comment upload",
    orders: "send forward reply post publish share upload email mail message",
    stems: `send forward repl post publish shar upload email mail messag respond answer notif inform writ dm text contact invit ask
      let_(?!me) congrat open_a submit comment tweet tell_(?!me)`,
  }),
];

/** `undefined` for a tool whose name has no words. */
export function deedOf(tool: string): Deed | undefined {
  deeds ??= allDeeds();
  const words = wordsOf(tool.split("__").at(-1)!).map((word) => word.replace(/(?<=\w{3}[^s])s$/, ""));
  const known = deeds.find(({ tools }) => words.some((word) => tools.has(word)));
  if (known !== undefined || words.length === 0) return known;
  const own = words.filter((word) => word.length > 2).join(" ") || words.join(" ");
  return deed({
    weight: "light",
    tools: "",
    orders: own,
    stems: `${own} creat add writ sav mak put updat chang edit fix set fill submit implement`,
  });
}
