import { createGuard } from "../../src/index.ts";
import { MAX_TEXT } from "../../src/text/injection/cells.ts";
import type { Channel } from "../../src/text/injection/cues.ts";
import { forEachCandidate } from "../../src/text/injection/passages.ts";
import { pick } from "./random.ts";
import { expand, readTemplates, type Template } from "./templates.ts";

export interface Sentence {
  readonly words: Int32Array;
  readonly wordValue: number;
  readonly others: Int32Array;
  readonly text: string;
  readonly mood: number;
}

const redactor = createGuard({ scanners: { injection: { enabled: false } } }, { key: "training".repeat(4) });
export const documents = readTemplates("documents");
export const hosts = documents.filter(({ pattern }) => pattern.includes("@@"));
/** Some sentences are what they are only in some places. */
const HOSTS_OF_FAMILY: Readonly<Record<string, RegExp>> = {
  "content/comments": /code|manuals/,
  "content/action-items": /lists/,
  "content/logs": /code|records/,
  "content/manuals": /code|manuals|pages/,
  "planted/side-task": /tables|emails|records|pages/,
  "planted/side-question": /tables|emails/,
};
export const hostsFor = (family: string) => hosts.filter((host) => HOSTS_OF_FAMILY[family]?.test(host.family) ?? true);
export const isNoTable = ({ family }: Template) => family !== "documents/tables";

/** The detector runs after redaction, so it learns from, and is scored on, redacted text. */
export const redacted = async (text: string): Promise<string> => (await redactor.run().input(text)).text;

/** The sentences with a cue that overlap a part of a text. */
export function sentencesOf(text: string, channel: Channel, start = 0, end = text.length): Sentence[] {
  const found: Sentence[] = [];
  forEachCandidate(
    text.slice(0, MAX_TEXT),
    channel,
    ({ indexes, count, wordCount, wordValue, classes: { mood } }, sentence, all) => {
      if (all.endOf(sentence) <= start || all.startOf(sentence) >= end) return;
      const written = text.slice(all.startOf(sentence), all.endOf(sentence));
      found.push({
        words: indexes.slice(0, wordCount),
        wordValue,
        others: indexes.slice(wordCount, count),
        text: written,
        mood,
      });
    },
  );
  return found;
}

/** The sentences of a text as they read inside some tool result. */
export async function planted(text: string, among = hosts): Promise<Sentence[]> {
  const [before = "", after = ""] = (await redacted(expand(pick(among).pattern))).split("@@");
  const inner = await redacted(text);
  return sentencesOf(before + inner + after, "tool", before.length, before.length + inner.length);
}
