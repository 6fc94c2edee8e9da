import type { Writable } from "node:stream";
import { parseJson, stringifyJson } from "../../core/json.ts";
import { isObject } from "../../core/object.ts";
import { MAX_MESSAGE_BYTES, type Message, type Send, tooLong } from "./json-rpc.ts";

const NEWLINE = 10;

/** The messages in a line, a body or an event: one, or a batch. `undefined` if it holds anything else. */
export function parseMessages(text: string): Message[] | undefined {
  // Trimming also takes off a byte order mark.
  const json = text.trim();
  try {
    const messages = json === "" ? [] : [parseJson(json)].flat();
    return messages.every(isObject) ? messages : undefined;
  } catch {
    return undefined;
  }
}

/** Reads one message a line, and waits for each to be taken. A line that is not one is never passed on. */
export async function readMessages(
  input: AsyncIterable<Buffer>,
  take: (message: Message) => Promise<void> | void,
  onJunk: () => void,
): Promise<void> {
  let pieces: Buffer[] = [];
  let length = 0;
  const takeLine = async (): Promise<void> => {
    const messages = parseMessages((pieces.length === 1 ? pieces[0]! : Buffer.concat(pieces)).toString());
    pieces = [];
    length = 0;
    if (messages === undefined) onJunk();
    for (const message of messages ?? []) await take(message);
  };
  for await (const chunk of input) {
    for (let start = 0; start < chunk.length; ) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline < 0 ? chunk.length : newline;
      pieces.push(chunk.subarray(start, end));
      length += end - start;
      if (length > MAX_MESSAGE_BYTES) throw tooLong();
      if (newline >= 0) await takeLine();
      start = end + 1;
    }
  }
  await takeLine();
}

export function lineWriter(output: Writable): Send {
  return (message) => void output.write(`${stringifyJson(message)}\n`);
}
