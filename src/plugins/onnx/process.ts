import { readFileSync } from "node:fs";
import type { ScoredSpan } from "../../core/plugins.ts";
import { DecodedText } from "../../text/search/decoded-text.ts";
import { answerParent, Failure } from "../answer-parent.ts";
import type { ModelFiles } from "./hub.ts";
import { injectionTask } from "./injection-task.ts";
import { namesTask } from "./names-task.ts";
import { openNetwork } from "./network.ts";
import { WordTokenizer } from "./words.ts";

export interface ModelSetup {
  readonly task: "names" | "injection";
  readonly files: ModelFiles;
  readonly labels?: readonly string[] | undefined;
  readonly threshold: number;
  readonly timeoutMs: number;
}

const readJson = (file: string) => JSON.parse(readFileSync(file, "utf8"));

answerParent(async ({ task, files, labels, threshold, timeoutMs }: ModelSetup) => {
  const modelLabels: string[] = Object.values(readJson(files.config).id2label ?? {});
  if (modelLabels.length === 0) throw new Error("its config.json has no id2label, so it is not a classifier");
  const findSpans = (task === "names" ? namesTask : injectionTask)({ modelLabels, labels, threshold });
  const tokenizer = new WordTokenizer(readJson(files.tokenizer));
  const classify = await openNetwork(files.weights, tokenizer, task === "names");
  // A model that does not fit must fail now, and not at the first request.
  const [row] = await classify([...tokenizer.wordsOf("Hello there.")]);
  if (row?.length !== modelLabels.length) throw new Error("its output does not match the labels in its config.json");

  return async (written: string): Promise<ScoredSpan[]> => {
    const deadline = performance.now() + timeoutMs;
    const decoded = new DecodedText();
    const text = decoded.push(written, true, 0);
    const spans = await findSpans(text, tokenizer.wordsOf(text), (words) => {
      if (performance.now() > deadline) throw new Failure(`took over ${timeoutMs} ms`);
      return classify(words);
    });
    return spans.map((span) => ({ ...span, start: decoded.startOf(span.start), end: decoded.endOf(span.end - 1) }));
  };
});
