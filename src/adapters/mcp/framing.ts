import type { Writable } from "node:stream";
import { parseJson, stringifyJson } from "../../core/json.ts";
import { isObject } from "../../core/object.ts";
import { splitLines } from "../lines.ts";
import { MAX_MESSAGE_BYTES, type Message, type Send, tooLong } from "./json-rpc.ts";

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
  for await (const lines of splitLines(input, MAX_MESSAGE_BYTES)) {
    for (const line of lines) {
      if (line === undefined) throw tooLong();
      const messages = parseMessages(line.toString());
      if (messages === undefined) onJunk();
      for (const message of messages ?? []) await take(message);
    }
  }
}

export function lineWriter(output: Writable): Send {
  return (message) => void output.write(`${stringifyJson(message)}\n`);
}
