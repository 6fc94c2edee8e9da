import type { Scanner } from "./scanning.ts";

/** What a model found, with UTF-16 offsets into the text that it was given. */
export interface ScoredSpan {
  readonly type: string;
  readonly start: number;
  readonly end: number;
  /** From 0 to 1. */
  readonly risk: number;
}

/** Gives spans in order, and apart from each other. */
export type SpanModel = (text: string) => Promise<readonly ScoredSpan[]>;

/** The most UTF-16 code units that a model reads in one text. */
export const MAX_MODEL_TEXT = 500_000;

/** The scanners of a policy that come from files, ready to run. `loadPlugins` from `sallyport/plugins` makes them. */
export interface Plugins {
  readonly names?: SpanModel;
  readonly injectionModel?: SpanModel;
  readonly wasm?: readonly Scanner[];
}
