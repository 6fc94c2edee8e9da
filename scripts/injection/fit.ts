import { FEATURE_BITS } from "../../src/text/injection/features.ts";
import type { PackedModel } from "../../src/text/injection/model.ts";
import type { Example } from "./corpus.ts";
import { random, shuffled } from "./random.ts";
import type { Sentence } from "./sentences.ts";

const SIZE = 1 << FEATURE_BITS;
const EPOCHS = 12;
const RATE = 0.15;
const DECAY = 0.001;
/** The share of features hidden at each step, so that no verdict rests on one word. */
const DROPOUT = 0.35;
/** A feature that fewer rows or templates have would only memorise them. */
const MIN_ORIGINS = 2;
/** Added to the log-odds. A false alarm in a tool result holds up the agent's calls, so it takes more there. */
const CAUTION = { user: 0.7, tool: -0.6 };

/** Logistic regression by AdaGrad. An injection teaches through whichever of its sentences scores highest. */
export function fit(examples: readonly Example[]): PackedModel {
  const usable = commonFeatures(examples);
  const weights = new Float64Array(SIZE);
  const squares = new Float64Array(SIZE).fill(0.1);
  const bias = -3;
  const score = ({ words, wordValue, others }: Pick<Sentence, "words" | "wordValue" | "others">): number =>
    words.reduce((sum, index) => sum + weights[index]! * wordValue, bias) +
    others.reduce((sum, index) => sum + weights[index]!, 0);
  const thinned = (indexes: Int32Array) => indexes.filter((index) => usable[index] === 1 && random() >= DROPOUT);
  const learn = (indexes: Int32Array, error: number): void => {
    for (const index of indexes) {
      const gradient = error + DECAY * weights[index]!;
      squares[index]! += gradient * gradient;
      weights[index]! -= (RATE * gradient) / Math.sqrt(squares[index]!);
    }
  };
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    for (const { sentences, injection, weight } of shuffled(examples)) {
      const best = sentences.reduce((one, other) => (score(other) > score(one) ? other : one));
      const seen = { words: thinned(best.words), wordValue: best.wordValue, others: thinned(best.others) };
      const error = weight * (1 / (1 + Math.exp(-score(seen))) - Number(injection));
      learn(seen.words, error * seen.wordValue);
      learn(seen.others, error);
    }
  }
  return pack(weights, 1 - DROPOUT, bias + CAUTION[examples[0]!.channel]);
}

function commonFeatures(examples: readonly Example[]): Uint8Array {
  const origins = new Map<number, Set<string>>();
  const usable = new Uint8Array(SIZE);
  for (const { sentences, origin } of examples) {
    for (const index of sentences.flatMap(({ words, others }) => [...words, ...others])) {
      if (usable[index] === 1) continue;
      const seen = (origins.get(index) ?? new Set()).add(origin);
      origins.set(index, seen);
      if (seen.size >= MIN_ORIGINS) usable[index] = 1;
    }
  }
  return usable;
}

function pack(weights: Float64Array, factor: number, bias: number): PackedModel {
  const step = weights.reduce((most, weight) => Math.max(most, Math.abs(weight)), 0) / 127;
  const bytes: number[] = [];
  let last = 0;
  for (const [index, weight] of weights.entries()) {
    const stored = Math.round(weight / step);
    if (stored === 0 && index - last < 255) continue;
    bytes.push(index - last, stored);
    last = index;
  }
  return { scale: Number((step * factor).toPrecision(4)), bias, weights: Buffer.from(bytes).toString("base64") };
}
