import { createParser } from "eventsource-parser";
import { stringifyJson } from "../core/json.ts";
import type { JsonObject } from "../core/object.ts";
import { upstreamFailure } from "./failure.ts";
import type { Dialogue } from "./format.ts";
import type { ReplySummary } from "./summary.ts";
import { CROWDED, isCrowded, isShallow, parseObject } from "./values.ts";

const MAX_EVENT_BYTES = 32 * 1024 * 1024;

/** Reads the server-sent events of one reply, and keeps `summary` up to date. */
export class EventReader {
  private readonly dialogue: Dialogue;
  private readonly summary: ReplySummary;
  private readonly decoder = new TextDecoder();
  private readonly received: string[] = [];
  private readonly parser = createParser({ onEvent: ({ data }) => this.received.push(data) });
  private sinceEvent = 0;

  constructor(dialogue: Dialogue, summary: ReplySummary) {
    this.dialogue = dialogue;
    this.summary = summary;
  }

  /** The events that these bytes complete, up to the end of the reply. */
  *read(bytes: Uint8Array): Generator<JsonObject> {
    const { dialogue, summary, received } = this;
    this.parser.feed(this.decoder.decode(bytes, { stream: true }));
    this.sinceEvent = received.length > 0 ? 0 : this.sinceEvent + bytes.length;
    if (this.sinceEvent > MAX_EVENT_BYTES) throw upstreamFailure(`sent an event of more than ${MAX_EVENT_BYTES} bytes`);
    for (const data of received.splice(0)) {
      if (data === "[DONE]") summary.ended = dialogue.framing === "plain";
      else if (data !== "") {
        if (isCrowded(data)) throw upstreamFailure(`sent an event with ${CROWDED}`);
        const event = parseObject(data);
        if (event === undefined) throw upstreamFailure("sent an event that is not a JSON object");
        if (!isShallow(event)) throw upstreamFailure("sent an event that is nested too deeply");
        dialogue.summarizeEvent(event, summary);
        yield event;
      }
      if (summary.ended) return;
    }
  }

  /** Throws unless the reply has ended. Otherwise held text would be released as if it were complete. */
  end(): void {
    const { dialogue, summary } = this;
    // Some servers leave out the closing "[DONE]".
    summary.ended ||= dialogue.framing === "plain" && summary.answers.size > 0 && summary.unfinished.size === 0;
    if (!summary.ended) throw upstreamFailure("ended its stream before the reply was finished");
  }
}

export async function* readEvents(
  body: AsyncIterable<Uint8Array>,
  dialogue: Dialogue,
  summary: ReplySummary,
): AsyncGenerator<JsonObject> {
  const reader = new EventReader(dialogue, summary);
  for await (const bytes of body) {
    for (const event of reader.read(bytes)) yield event;
    if (summary.ended) return;
  }
  reader.end();
}

export function writeEvent({ framing }: Dialogue, event: JsonObject): string {
  const data = `data: ${stringifyJson(event)}\n\n`;
  return framing === "named" ? `event: ${String(event.type).replace(/[^\w.]/g, "_")}\n${data}` : data;
}

export function writeEnding({ framing }: Dialogue): string {
  return framing === "plain" ? "data: [DONE]\n\n" : "";
}
