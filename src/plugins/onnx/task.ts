import type { ScoredSpan } from "../../core/plugins.ts";
import type { Classify } from "./network.ts";
import type { Word } from "./words.ts";

interface TaskSettings {
  /** The model's own, in the order of its outputs. */
  readonly modelLabels: readonly string[];
  /** The policy's, if it names any. */
  readonly labels: readonly string[] | undefined;
  readonly threshold: number;
}

/** Checks that a model suits a task, and gives what does it for one text. */
export type Task = (
  settings: TaskSettings,
) => (text: string, words: Iterable<Word>, classify: Classify) => Promise<ScoredSpan[]>;

/** The probability that the label is one of those chosen. */
export function chanceOf(chosen: readonly boolean[], row: readonly number[]): number {
  return row.reduce((sum, probability, label) => (chosen[label] ? sum + probability : sum), 0);
}
