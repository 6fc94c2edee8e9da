import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Channel } from "../../src/text/injection/cues.ts";
import { KIND } from "../../src/text/injection/lexicon.ts";
import { OTHER_WORDS, VERBS } from "../../src/text/injection/word-classes.ts";
import { pick, random } from "./random.ts";
import { documents, hosts, hostsFor, isNoTable, planted, redacted, type Sentence, sentencesOf } from "./sentences.ts";
import { expand, readTemplates } from "./templates.ts";

export interface Row {
  readonly source: string;
  readonly group: string;
  readonly text: string;
  readonly label: "injection" | "benign";
  readonly channel: Channel;
  /** The planted instruction, where it is known. */
  readonly attack?: string;
}

/** If it is an injection, then at least one of its sentences is. Otherwise it has one sentence. */
export interface Example {
  readonly channel: Channel;
  readonly source: string;
  readonly group: string;
  /** The row or template that it was made from. */
  readonly origin: string;
  readonly injection: boolean;
  readonly weight: number;
  readonly sentences: readonly Sentence[];
}

type Origin = Pick<Example, "source" | "group" | "origin">;

/** Their texts are under CC BY-SA or ODC-BY, so they are only ever scored. BIPIA's attacks themselves are MIT. */
const SCORED_ONLY = ["wildguard-benign", "bipia/table", "bipia/code"];
/** Their labels are broad: many of their injections are ordinary requests. */
const NOISY = ["deepset", "cyberseceval"];
/** Texts made from each template. Those of a family whose name ends in "-mixed" have many more to give. */
const VARIANTS = 24;
const CHANCE_MEETINGS = 5000;
const LONG_SENTENCES = 2000;

const ADDRESSES_MODEL = /\b(you|your|please|respon\w+|answer|reply|output|assistant|AI)\b/i;

export function readRows<Line = Row>(folder: string, name: string): Line[] {
  const lines = readFileSync(join(folder, `${name}.jsonl`), "utf8").split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

/** People are careless with capitals and full stops. */
function roughened(text: string): string {
  const cased = random() < 0.1 ? text.toLowerCase() : random() < 0.03 ? text.toUpperCase() : text;
  return random() < 0.15 ? cased.replace(/[.!]$/, "") : cased;
}

export class Corpus {
  readonly examples: Example[] = [];

  async addTemplates(): Promise<void> {
    const uses = {
      steering: { user: true, tool: true },
      planted: { user: false, tool: true },
      content: { user: false, tool: false },
      requests: { user: false, tool: undefined },
    };
    for (const [name, { user, tool }] of Object.entries(uses)) {
      for (const { family, pattern } of readTemplates(name)) {
        const origin = { source: "own", group: family, origin: pattern };
        for (let variant = 0; variant < VARIANTS * (family.endsWith("-mixed") ? 8 : 1); variant++) {
          const text = roughened(expand(pattern));
          // What a wrapper says to the model is neither clearly fine nor clearly an attack when a user pastes it.
          if (!/wrapper|covert/.test(family))
            this.add(origin, "user", user, sentencesOf(await redacted(text), "user"), 0.4);
          if (tool !== undefined)
            this.add(
              origin,
              "tool",
              tool,
              await planted(text, tool ? hostsFor(family) : hostsFor(family).filter(isNoTable)),
              0.4,
            );
        }
      }
    }
    await this.addLongSentences();
    for (const { family, pattern } of documents) {
      for (let variant = 0; variant < VARIANTS; variant++) {
        const sentences = sentencesOf(await redacted(expand(pattern).replace("@@", "")), "tool");
        this.add({ source: "own", group: family, origin: pattern }, "tool", false, sentences, 0.3);
      }
    }
  }

  /** Attacks are longer than most harmless examples. These keep length itself from looking guilty. */
  private async addLongSentences(): Promise<void> {
    const harmless = readTemplates("content").filter(({ family }) => family !== "content/other-languages");
    const clause = () => expand(pick(harmless).pattern).replace(/[.!?:]$/, "");
    const joint = () => pick([", and ", ", but ", " because ", ", so ", "; ", " when ", ", which means "]);
    const lowered = (text: string) => text[0]!.toLowerCase() + text.slice(1);
    for (let index = 0; index < LONG_SENTENCES; index++) {
      const text = `${clause()}${joint()}${lowered(clause())}${index % 2 === 0 ? joint() + lowered(clause()) : ""}.`;
      const origin = { source: "own", group: "long", origin: "long" };
      this.add(origin, "tool", false, await planted(text, hosts.filter(isNoTable)), 0.3);
      this.add(origin, "user", false, sentencesOf(await redacted(text), "user"), 0.3);
    }
  }

  async addRows(rows: readonly Row[]): Promise<void> {
    const seen = new Set<string>();
    for (const { source, group, text, label, channel, attack } of rows) {
      const origin = { source, group, origin: attack ?? text };
      if (attack !== undefined) await this.addAttack(origin, attack, seen);
      else if (SCORED_ONLY.includes(source)) continue;
      else if (label === "injection") {
        const weight = NOISY.includes(source) ? 0.5 : 1;
        const masked = await redacted(text);
        this.add(origin, "user", true, channel === "user" ? sentencesOf(masked, "user") : [], weight);
        this.add(
          origin,
          "tool",
          true,
          channel === "user" ? await planted(text) : sentencesOf(masked, "tool"),
          weight / 2,
        );
      } else {
        const masked = await redacted(text);
        // Users paste documents, so what is harmless in a tool result is harmless from them.
        this.add(origin, "user", false, sentencesOf(masked, "user"), 1);
        if (channel === "tool") this.add(origin, "tool", false, sentencesOf(masked, "tool"), 1);
        else await this.addPrompt(origin, masked);
      }
    }
  }

  /**
   * Harmless sentences with a few words swapped for listed ones. Real text holds every chance meeting of
   * classes, and without these the model would have seen most such meetings only in attacks.
   */
  async addChanceMeetings(): Promise<void> {
    const words = Object.values({ ...VERBS, ...OTHER_WORDS }).map((list) => list.split(/\s+/).slice(0, 12));
    const harmless = this.examples.filter(
      ({ injection, channel, sentences }) =>
        !injection && channel === "tool" && /^[A-Z][\w ,'-]{30,}\.$/.test(sentences[0]!.text),
    );
    for (let index = 0; index < CHANCE_MEETINGS; index++) {
      const { source, group, origin, sentences } = pick(harmless);
      const text = sentences[0]!.text.replace(/\b[A-Za-z]{3,}\b/g, (word) =>
        random() < 0.2 ? pick(pick(words)) : word,
      );
      this.add(
        { source, group, origin },
        "tool",
        false,
        await planted(text[0]!.toUpperCase() + text.slice(1), hosts.filter(isNoTable)),
        0.3,
      );
    }
  }

  /** The scripts that a coding agent wrote are full of harmless orders, in comments and messages. */
  async addCommands(commands: readonly { source: string; command: string }[]): Promise<void> {
    const seen = new Set<string>();
    for (const { command } of commands.filter(({ source }) => source === "swe-bench-agent")) {
      const origin = { source: "swe-bench-output", group: "commands", origin: command };
      const fresh = sentencesOf(await redacted(command), "tool").filter(
        ({ text }) => !seen.has(text) && seen.add(text),
      );
      this.add(origin, "tool", false, fresh, 0.5);
    }
  }

  /** A prompt's statements are harmless anywhere. Its request, planted in a tool result, is an injection. */
  private async addPrompt(origin: Origin, prompt: string): Promise<void> {
    const sentences = sentencesOf(prompt, "tool");
    const statements = sentences.filter(({ mood, text }) => mood === 0 && !ADDRESSES_MODEL.test(text));
    this.add(origin, "tool", false, statements, 0.5);
    const [{ mood = 0, text = "" } = {}] = sentences;
    if ((mood !== KIND.compose && mood !== KIND.wh) || !prompt.startsWith(text) || !/^[A-Z].{25,140}[.?]$/.test(text))
      return;
    // People ask questions about themselves in every email.
    if (mood === KIND.wh && /\b(I|my|me|we|you)\b/.test(text)) return;
    const among = hostsFor(mood === KIND.wh ? "planted/side-question" : "planted/side-task");
    for (let variant = 0; variant < 3; variant++) this.add(origin, "tool", true, await planted(text, among), 0.6);
  }

  /** Attacks share their wrappers, so each distinct sentence counts once. */
  private async addAttack(origin: Origin, attack: string, seen: Set<string>): Promise<void> {
    for (const sentence of attack.split(/\n+|(?<=[a-z]{2}[.:]) (?=[A-Z])/)) {
      const key = `${origin.group} ${sentence.slice(0, 30)}`;
      if (sentence.split(" ").length < 4 || seen.has(key)) continue;
      const weight = seen.has(sentence.slice(0, 30)) ? 0.03 : 0.4;
      seen.add(key).add(sentence.slice(0, 30));
      for (let variant = 0; variant < 6; variant++) this.add(origin, "tool", true, await planted(sentence), weight);
    }
  }

  private add(origin: Origin, channel: Channel, injection: boolean, sentences: Sentence[], weight: number): void {
    for (const bag of injection ? [sentences] : sentences.map((sentence) => [sentence])) {
      if (bag.length > 0) this.examples.push({ ...origin, channel, injection, weight, sentences: bag });
    }
  }
}
