import { createRequire } from "node:module";
import type * as Runtime from "onnxruntime-common";
import type { Word, WordTokenizer } from "./words.ts";

/** The probability of each label: in one row for the words together, or in one for each word. */
export type Classify = (words: readonly Word[]) => Promise<number[][]>;

/** Opens an ONNX model that classifies texts or, with `perWord`, tokens. */
export async function openNetwork(file: string, { before, after }: WordTokenizer, perWord: boolean): Promise<Classify> {
  const { InferenceSession, Tensor }: typeof Runtime = createRequire(import.meta.url)("onnxruntime-node");
  const session = await InferenceSession.create(file);
  return async (words) => {
    const ids = [...before, ...words.flatMap((word) => word.ids), ...after];
    const inputs: Record<string, number[]> = {
      input_ids: ids,
      attention_mask: ids.map(() => 1),
      token_type_ids: ids.map(() => 0),
    };
    const feeds = session.inputNames
      .filter((name) => name in inputs)
      .map((name) => [name, new Tensor("int64", BigInt64Array.from(inputs[name]!, BigInt), [1, ids.length])]);
    const { logits } = await session.run(Object.fromEntries(feeds));
    if (logits?.type !== "float32" || logits.dims.length !== (perWord ? 3 : 2)) {
      throw new Error(`it is not a ${perWord ? "token" : "text"} classifier with float32 logits`);
    }
    const width = logits.dims.at(-1)!;
    const rowAt = (row: number) => softmax([...(logits.data as Float32Array).subarray(row * width, (row + 1) * width)]);
    if (!perWord) return [rowAt(0)];
    // Token classifiers are trained on the first token of each word.
    let next = before.length;
    return words.map((word) => {
      next += word.ids.length;
      return rowAt(next - word.ids.length);
    });
  };
}

function softmax(logits: readonly number[]): number[] {
  // NaN is below every threshold, and would read as "clean".
  if (!logits.every(Number.isFinite)) throw new RangeError("its output is not a number");
  const most = Math.max(...logits);
  const powers = logits.map((logit) => Math.exp(logit - most));
  const total = powers.reduce((sum, power) => sum + power, 0);
  return powers.map((power) => power / total);
}
