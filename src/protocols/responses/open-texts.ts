import { stringifyJson } from "../../core/json.ts";
import { isObject, type JsonObject } from "../../core/object.ts";
import type { TextFormat } from "../../guard/run.ts";
import { upstreamFailure } from "../failure.ts";
import { HeldFields, holdsOnlyText } from "../held-text.ts";
import type { ReplyGuard } from "../reply-guard.ts";

const MAX_OPEN_TEXTS = 1024;

interface OpenText {
  readonly fields: HeldFields;
  /** The latest delta event. The last piece of the text leaves in a copy of it. */
  event: JsonObject;
  /** They repeat the text, so they wait until it is known that none of it was masked. */
  readonly logprobs: unknown[];
}

/** The texts that `response.*.delta` events are streaming, whatever the name in the middle. */
export class OpenTexts {
  private readonly reply: ReplyGuard;
  private readonly open = new Map<string, OpenText>();

  constructor(reply: ReplyGuard) {
    this.reply = reply;
  }

  /** The event with what may leave now, if anything may. Throws a `BLOCKED` error if the text is blocked. */
  async push(event: JsonObject): Promise<JsonObject | undefined> {
    const fields = isObject(event.delta) ? event.delta : { delta: event.delta };
    if (!holdsOnlyText(fields)) throw upstreamFailure("sent a delta that is not text");
    const key = keyOf(event);
    const text = this.open.get(key) ?? {
      fields: new HeldFields(this.reply, this.formatOf(event)),
      event,
      logprobs: [],
    };
    this.open.set(key, text);
    if (this.open.size > MAX_OPEN_TEXTS) throw upstreamFailure(`streamed more than ${MAX_OPEN_TEXTS} texts at once`);
    text.event = event;
    if (Array.isArray(event.logprobs) && event.logprobs.length > 0) {
      this.reply.hold(stringifyJson(event.logprobs).length);
      for (const token of event.logprobs) text.logprobs.push(token);
    }
    const released = text.fields.push(fields);
    if (text.fields.blocked) await text.fields.end();
    return released && carrying(event, released, []);
  }

  /** The last deltas of the texts that this event shows to be over. */
  async endBefore(ending: JsonObject): Promise<JsonObject[]> {
    const events: JsonObject[] = [];
    for (const [key, { fields, event, logprobs }] of this.open) {
      if (!isEndedBy(event, ending)) continue;
      this.open.delete(key);
      const rest = await fields.end();
      const safeLogprobs = fields.masked ? [] : logprobs;
      if (rest || safeLogprobs.length > 0) events.push(carrying(event, rest ?? { delta: "" }, safeLogprobs));
    }
    return events;
  }

  private formatOf({ type }: JsonObject): TextFormat {
    if (String(type).startsWith("response.output_text.")) return this.reply.answerFormat;
    return String(type).includes("_arguments.") ? "json" : "text";
  }
}

function keyOf({ type, output_index, content_index, summary_index, command_index }: JsonObject): string {
  return `${type} ${output_index} ${content_index} ${summary_index} ${command_index}`;
}

/** An ending covers all the texts in what it names: one part, one item, or the whole response. */
function isEndedBy(delta: JsonObject, ending: JsonObject): boolean {
  if (ending.output_index === undefined && ending.response === undefined)
    return delta.type === String(ending.type).replace(/done$/, "delta");
  return ["output_index", "content_index", "summary_index", "command_index"].every(
    (field) => ending[field] === undefined || ending[field] === delta[field],
  );
}

function carrying(event: JsonObject, fields: JsonObject, logprobs: unknown[]): JsonObject {
  const delta = isObject(event.delta) ? fields : fields.delta;
  return event.logprobs ? { ...event, delta, logprobs } : { ...event, delta };
}
