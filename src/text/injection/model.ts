import { FEATURE_BITS, type Features } from "./features.ts";

/** A linear model as it is stored. */
export interface PackedModel {
  /** What a stored weight of 1 adds to the log-odds. */
  readonly scale: number;
  readonly bias: number;
  /** In base64, two bytes for each weight: how far its index is from the one before, and its value. */
  readonly weights: string;
}

/** Gives the log-odds that a sentence is an injection. */
export class Model {
  private readonly weights = new Int8Array(1 << FEATURE_BITS);
  private readonly scale: number;
  private readonly bias: number;

  constructor({ scale, bias, weights }: PackedModel) {
    this.scale = scale;
    this.bias = bias;
    const bytes = Buffer.from(weights, "base64");
    for (let at = 0, index = 0; at < bytes.length; at += 2) {
      index += bytes[at]!;
      this.weights[index] = bytes[at + 1]!;
    }
  }

  score({ indexes, count, wordCount, wordValue }: Features): number {
    const { weights } = this;
    let words = 0;
    let others = 0;
    for (let feature = 0; feature < wordCount; feature++) words += weights[indexes[feature]!]!;
    for (let feature = wordCount; feature < count; feature++) others += weights[indexes[feature]!]!;
    return this.bias + this.scale * (words * wordValue + others);
  }
}
