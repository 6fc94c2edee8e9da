import { createParser } from "eventsource-parser";
import { stringifyJson } from "../core/json.ts";
import type { JsonObject } from "../core/object.ts";
import { upstreamFailure } from "./failure.ts";
import type { Dialogue } from "./format.ts";
import type { ReplySummary } from "./summary.ts";
import { isShallow, parseObject } from "./values.ts";

const MAX_EVENT_BYTES = 32 * 1024 * 1024;

/**
 * Reads server-sent events, and keeps `summary` up to date. It ends normally only if the reply did.
 * Otherwise held text would be released as if it were complete.
 */
export async function* readEvents(
  body: AsyncIterable<Uint8Array>,
  dialogue: Dialogue,
  summary: ReplySummary,
): AsyncGenerator<JsonObject> {
  const decoder = new TextDecoder();
  const received: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => received.push(data) });
  let sinceEvent = 0;
  for await (const bytes of body) {
    parser.feed(decoder.decode(bytes, { stream: true }));
    sinceEvent = received.length > 0 ? 0 : sinceEvent + bytes.length;
    if (sinceEvent > MAX_EVENT_BYTES) throw upstreamFailure(`sent an event of more than ${MAX_EVENT_BYTES} bytes`);
    for (const data of received.splice(0)) {
      if (data === "[DONE]") summary.ended = dialogue.framing === "plain";
      else if (data !== "") {
        const event = parseObject(data);
        if (event === undefined) throw upstreamFailure("sent an event that is not a JSON object");
        if (!isShallow(event)) throw upstreamFailure("sent an event that is nested too deeply");
        dialogue.summarizeEvent(event, summary);
        yield event;
      }
      if (summary.ended) return;
    }
  }
  // Some servers leave out the closing "[DONE]".
  summary.ended = dialogue.framing === "plain" && summary.answers.size > 0 && summary.unfinished.size === 0;
  if (!summary.ended) throw upstreamFailure("ended its stream before the reply was finished");
}

export function writeEvent({ framing }: Dialogue, event: JsonObject): string {
  const data = `data: ${stringifyJson(event)}\n\n`;
  return framing === "named" ? `event: ${String(event.type).replace(/[^\w.]/g, "_")}\n${data}` : data;
}

export function writeEnding({ framing }: Dialogue): string {
  return framing === "plain" ? "data: [DONE]\n\n" : "";
}
