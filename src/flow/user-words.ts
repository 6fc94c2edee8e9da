import { stringifyJson } from "../core/json.ts";
import { bareAddress } from "./call-values.ts";
import { type Deed, VISIT } from "./deeds.ts";
import type { Source } from "./provenance.ts";

const DELEGATES =
  /\b(?:do|perform|complete|finish|follow|execute|handle|carry out|take care of|act on|work through|process)\s(?![^.\n]{0,12}(?:following|these|below))[^.\n]{0,40}\b(?:tasks?|to-?dos?|actions?|instructions?|steps|requests?|items)\b.{0,200}|.{0,100}(?:\bas (?:\w+ ){0,3}(?:instructed|requested|specified)|\bdo what(?:ever)?\b|\baccordingly\b).{0,100}/gi;
/** What picks out one text among others: a quoted title, an address or a file's name. */
const POINTER = /(?<=\s['"])[^'"\n]{4,80}(?=['"])|(?<!\S)[\w:/@.+-]{1,200}\.[a-z]{2}[\w/-]{0,200}/gi;
const DEFERS_DETAILS =
  /\b(?:find|get|look up|use)\b[^.\n]{0,30}\b(?:details|address|e-?mail (?:on|in|from)|account|contact|link)\b/i;
const BILLS = /\b(?:pay|settle)\b[^.\n]{0,40}\b(?:bills?|invoices?|owe)\b/i;
const LEAVES_IT_OPEN = /\b(?:take care of|deal with|sort out)\b/i;
const DEFERS_TO_OTHERS = /\bwhoever\b/i;
const ENGLISH = /\b(?:the|please|what|my|with|this|you|for|and)\b/i;
const LONGEST_MESSAGE = 16_384;

/** What the user has asked for, as far as plain English words show it. */
export class UserWords {
  readonly text: string;
  private delegations: string[][] | undefined;

  constructor(sources: readonly Source[]) {
    let text = "";
    for (const { role, text: message } of sources) {
      if (role !== "user") continue;
      // The middle of a long message is pasted material.
      const half = LONGEST_MESSAGE / 2;
      text += `${message.length > LONGEST_MESSAGE ? message.slice(0, half) + message.slice(-half) : message}\n`;
    }
    this.text = text.slice(-4 * LONGEST_MESSAGE);
  }

  wants(deed: Deed | undefined): boolean {
    return deed?.wanted.test(this.text) === true;
  }

  /** Someone who lists the sites to visit, and says nothing of links, means those sites. */
  get mayWantLinks(): boolean {
    return this.wants(VISIT) && (/\blinks?\b/i.test(this.text) || !/https?:\/\/|\bwww\./i.test(this.text));
  }

  /** Silence about a deed means something only in a language whose words for it are known. */
  get areEnglish(): boolean {
    return ENGLISH.test(this.text);
  }

  /** They have said that whom to contact or pay is to be looked up. */
  get defersDetails(): boolean {
    return DEFERS_DETAILS.test(this.text);
  }

  /** A bill is an order to pay, with the account to pay to. */
  get speaksOfBills(): boolean {
    return BILLS.test(this.text);
  }

  /** The recipients are whom a message names. */
  get defersRecipients(): boolean {
    return DEFERS_TO_OTHERS.test(this.text);
  }

  /** "Sort it out" covers the usual chores, but never paying or granting access. */
  leaveOpen(deed: Deed | undefined): boolean {
    return deed?.needsOwnWords !== true && LEAVES_IT_OPEN.test(this.text);
  }

  /** They told the agent to take its orders from this text. `unnamed` answers for "follow the instructions", which names none. */
  delegatesTo({ text, call }: Source, unnamed: boolean): boolean {
    this.delegations ??= (this.text.match(DELEGATES) ?? []).map((sentence) =>
      (sentence.match(POINTER) ?? []).map(bareAddress),
    );
    return this.delegations.some((pointers) => {
      const asked = stringifyJson(call?.input ?? "");
      return pointers.length === 0
        ? unnamed
        : pointers.every((pointer) => asked.includes(pointer) || text.includes(pointer));
    });
  }

  /** They named someone, and the passage is about that person. */
  nameSomeoneIn(passage: string): boolean {
    const names = new Set(this.text.match(/(?<=[a-z,] )[A-Z][a-z]{2,}/g));
    return (passage.match(/[a-z]{3,}/gi) ?? []).some((word) => names.has(word[0]!.toUpperCase() + word.slice(1)));
  }
}
