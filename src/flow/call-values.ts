import type { Inspection } from "../airlock/inspection.ts";
import type { WorkLimits } from "../airlock/work-limits.ts";
import { wordSet, wordsOf } from "../core/words.ts";

/** Something in a call whose origin can be looked up. */
export interface CallValue {
  readonly text: string;
  /** A destination says whom the call reaches. A link is one inside a message. */
  readonly role: "destination" | "link" | "other";
}

const DESTINATION_NAMES =
  wordSet(`to cc bcc recipient recipients receiver payee beneficiary account iban wallet phone email emails
  participant participants attendee attendees invitee invitees guests user users username member members collaborator assignee
  owner channel destination`);
const ADDRESS = /(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}/g;
const ACCOUNT = /^(?:[A-Z]{2}\d{2}[A-Z\d ]{10,36}|\+\d[\d ()-]{7,20}|0x[\da-f]{40})$/i;
const LINK = /(?:https?:\/\/|\bwww\.)[^\s"'<>)\]]{4,200}/g;
const LONGEST_VALUE = 200;
const MAX_OTHER_VALUES = 16;

/** As a page would write it: `https://www.example.com/` and `example.com` are one place. */
export function bareAddress(url: string): string {
  return url
    .trim()
    .slice(0, LONGEST_VALUE)
    .replace(/^\w+:\/\/(?:www\.)?|^www\./i, "")
    .replace(/[/.,!?]+$/, "");
}

/** Each is counted as it is found, since a long text may hold millions. */
function placesIn(text: string, pattern: RegExp, limits: WorkLimits): string[] {
  return Array.from(text.matchAll(pattern), ([place]) => {
    limits.spendOnPlace(place);
    return place;
  });
}

/** All that is not a host. Hosts are among the call's destinations already. */
export function valuesOf({ arguments: all, limits }: Inspection): CallValue[] {
  const destinations = new Set<string>();
  const links = new Set<string>();
  const others = new Set<string>();
  for (const { kind, name, value } of all) {
    if (kind === "url" || kind === "host") continue;
    const text = value.trim();
    const isPlain = kind === "value" || kind === "token";
    const addresses = isPlain && text.includes("@") ? placesIn(text, ADDRESS, limits) : [];
    for (const address of addresses) destinations.add(address);
    if (kind === "prose") for (const link of placesIn(text, LINK, limits)) links.add(bareAddress(link));
    if (addresses.length > 0 || text === "" || text.length > LONGEST_VALUE) continue;
    const words = wordsOf(name).filter((word) => !/^(?:id|ids|name|names|number|address)$/.test(word));
    (isPlain && (DESTINATION_NAMES.has(words.at(-1)!) || ACCOUNT.test(text)) ? destinations : others).add(text);
  }
  return [
    ...[...destinations].map((text) => ({ text, role: "destination" as const })),
    ...[...links].map((text) => ({ text, role: "link" as const })),
    ...[...others].slice(0, MAX_OTHER_VALUES).map((text) => ({ text, role: "other" as const })),
  ];
}
