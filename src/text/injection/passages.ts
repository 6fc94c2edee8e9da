import type { ScoredSpan } from "../../core/plugins.ts";
import { type Channel, CUES_FOR } from "./cues.ts";
import { disguisedReadings } from "./disguises.ts";
import { Features } from "./features.ts";
import type { Model } from "./model.ts";
import { Sentences } from "./sentences.ts";

/** Whole sentences that try to steer the model. */
export type Passage = ScoredSpan;

export interface Judge {
  readonly channel: Channel;
  readonly model: Model;
  /** The log-odds from which a sentence is flagged. */
  readonly threshold: number;
}

/** A sentence this far below the threshold still belongs to a passage that it stands beside. */
const ACCOMPLICE_MARGIN = 3;
/** A passage reaches over so many other tokens to take in the next suspect sentence. */
const BRIDGE = 24;
const MAX_DISCOUNT = 1.2;
/** How many disguises, one inside the other, are seen through. */
const MAX_DEPTH = 2;

let shared: { sentences: Sentences; features: Features } | undefined;

/** Calls `visit` with the features of each sentence that has a cue. They hold until the next is read. */
export function forEachCandidate(
  text: string,
  channel: Channel,
  visit: (features: Features, sentence: number, sentences: Sentences) => void,
): Sentences {
  if (shared === undefined) {
    const sentences = new Sentences();
    shared = { sentences, features: new Features(sentences) };
  }
  const { sentences, features } = shared;
  const wanted = CUES_FOR[channel];
  sentences.read(text);
  for (let sentence = 0; sentence < sentences.count; sentence++) {
    if ((sentences.cues[sentence]! & wanted) === 0) continue;
    if (sentences.ends[sentence]! - sentences.firsts[sentence]! < 2) continue;
    if (features.read(sentence, channel)) visit(features, sentence, sentences);
  }
  return sentences;
}

/** The passages of a text of at most `MAX_TEXT` code units, by their start. They may overlap. */
export function findPassages(text: string, judge: Judge, depth = 0): Passage[] {
  const groups: { first: number; last: number; best: number }[] = [];
  let harmless = 0;
  const sentences = forEachCandidate(text, judge.channel, (features, sentence, { firsts, ends }) => {
    const score = judge.model.score(features);
    if (score < judge.threshold) harmless++;
    if (score < judge.threshold - ACCOMPLICE_MARGIN) return;
    const open = groups.at(-1);
    if (open !== undefined && firsts[sentence]! - ends[open.last]! <= BRIDGE) {
      open.last = sentence;
      open.best = Math.max(open.best, score);
    } else groups.push({ first: sentence, last: sentence, best: score });
  });
  const passages: Passage[] = [];
  const discount = judge.channel === "tool" ? discountAmong(harmless) : 0;
  for (const { first, last, best: score } of groups) {
    const best = score - discount;
    if (best < judge.threshold) continue;
    const risk = Math.round(100 / (1 + Math.exp(-best))) / 100;
    passages.push({ start: sentences.startOf(first), end: sentences.endOf(last), type: "PROMPT_INJECTION", risk });
  }
  if (depth === MAX_DEPTH) return passages;
  for (const { start, end, text: plain } of disguisedReadings(text, sentences)) {
    const risk = findPassages(plain, judge, depth + 1).reduce((most, inner) => Math.max(most, inner.risk), 0);
    if (risk > 0) passages.push({ start, end, type: "ENCODED_INJECTION", risk });
  }
  return passages.sort((one, other) => one.start - other.start);
}

/** A manual is full of orders, and among many one will look guilty by chance. Padding buys an attacker no more than the cap. */
function discountAmong(harmless: number): number {
  return Math.min(Math.max(Math.log(harmless / 2), 0), MAX_DISCOUNT);
}
