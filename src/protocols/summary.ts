import type { WireCall } from "./conversation.ts";

export interface Usage {
  /** All of the prompt, cached or not. */
  inputTokens: number;
  cachedInputTokens: number;
  outputTokens: number;
}

const CHARACTERS_PER_TOKEN = 4;

export const tokensIn = (characters: number): number => Math.ceil(characters / CHARACTERS_PER_TOKEN);

export interface Answer {
  text: string;
  /** In a stream that has not been guarded, their arguments may be incomplete. */
  readonly calls: WireCall[];
  /** By which a later request may refer to it. */
  readonly itemIds?: readonly string[];
}

/** What a reply has said so far, whatever its wire format. */
export class ReplySummary {
  id: string | undefined;
  usage: Usage | undefined;
  /** One for each choice. */
  readonly answers = new Map<unknown, Answer>();
  /** The choices of a stream that have no finish reason yet. */
  readonly unfinished = new Set<unknown>();
  /** The stream has had its last event. */
  ended = false;
  /** The provider reported an error in place of an ending. */
  failed = false;

  answer(choice: unknown = 0): Answer {
    const answer = this.answers.get(choice) ?? { text: "", calls: [] };
    this.answers.set(choice, answer);
    return answer;
  }

  get isEmpty(): boolean {
    return [...this.answers.values()].every(({ text, calls }) => text === "" && calls.length === 0);
  }

  /** For a reply that was cut off or reports no usage, which would otherwise be free. */
  estimateUsage(requestLength: number): Usage {
    const { usage } = this;
    let written = 0;
    for (const { text } of this.answers.values()) written += text.length;
    return {
      inputTokens: usage?.inputTokens || tokensIn(requestLength),
      cachedInputTokens: usage?.cachedInputTokens ?? 0,
      outputTokens: Math.max(usage?.outputTokens ?? 0, tokensIn(written)),
    };
  }

  /** Providers give counts in several events, and each is a total so far. */
  count(input: unknown, cachedInput: unknown, output: unknown): void {
    const highest = (given: unknown, known = 0) => (Number.isFinite(given) ? Math.max(given as number, known) : known);
    this.usage = {
      inputTokens: highest(input, this.usage?.inputTokens),
      cachedInputTokens: highest(cachedInput, this.usage?.cachedInputTokens),
      outputTokens: highest(output, this.usage?.outputTokens),
    };
  }
}
