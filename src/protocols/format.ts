import type { JsonObject } from "../core/object.ts";
import type { Protocol } from "../guard/guard-middleware.ts";
import type { Run, TextFormat } from "../guard/run.ts";
import type { Conversation, HistoryCall } from "./conversation.ts";
import { guardRequest } from "./guard-request.ts";
import type { Provider } from "./providers.ts";
import { ReplyGuard } from "./reply-guard.ts";
import { GuardReport } from "./report.ts";
import type { ReplySummary } from "./summary.ts";
import { assertShallow } from "./values.ts";

/** Where one API keeps its text and tool calls. It holds no policy and does no I/O. */
export interface WireFormat {
  readonly name: string;
  readonly provider: Provider;
  /** Throws a `BAD_INPUT` error for a request that cannot be guarded. It must have passed `assertShallow`. */
  read(request: JsonObject, earlierCalls?: readonly HistoryCall[]): Conversation;
  answerFormat(request: JsonObject): TextFormat;
  /** The body must have passed `assertShallow`. */
  guardReply(reply: ReplyGuard, body: JsonObject): Promise<JsonObject>;
  summarize(body: JsonObject, summary: ReplySummary): void;
  /** A request may name an earlier response in place of its history. */
  readonly canHideHistory?: true | undefined;
  /** Absent where the model writes no answer, as for embeddings. */
  readonly dialogue?: Dialogue;
}

export interface Dialogue {
  openStream(reply: ReplyGuard): StreamGuard;
  summarizeEvent(event: JsonObject, summary: ReplySummary): void;
  /** Makes an error body into the event on which clients throw. */
  errorEvent(body: JsonObject): JsonObject;
  /** `named` events repeat their type on an `event:` line. A `plain` stream ends with `[DONE]`. */
  readonly framing: "named" | "plain";
  withUserMessage(request: JsonObject, text: string): JsonObject;
}

/** Guards the events of one streamed reply. To abandon it, stop calling: nothing held then leaves. */
export interface StreamGuard {
  /** The events that may leave now. The event must have passed `assertShallow`. */
  push(event: JsonObject): Promise<JsonObject[]>;
  /** Only for a stream that ended properly. */
  end(): Promise<JsonObject[]>;
  /** It was blocked or failed, so nothing more will leave. */
  readonly stopped: boolean;
}

export function openReply(format: WireFormat, run: Run, conversation: Conversation, report: GuardReport): ReplyGuard {
  return new ReplyGuard(run, conversation, report, format.answerFormat(conversation.request));
}

/** Gives what may leave after each event. If `events` throws, nothing that is held is released. */
export async function* guardEvents(
  stream: StreamGuard,
  events: AsyncIterable<JsonObject>,
): AsyncGenerator<JsonObject[]> {
  for await (const event of events) {
    yield await stream.push(event);
    if (stream.stopped) return;
  }
  yield await stream.end();
}

async function* shallow(events: AsyncIterable<unknown>): AsyncGenerator<JsonObject> {
  for await (const event of events) {
    assertShallow(event);
    yield event as JsonObject;
  }
}

/** A wire format for `guardMiddleware`, typed as the caller's client types it. */
export function asProtocol<Params, Reply, Chunk>(
  format: WireFormat & { dialogue: Dialogue },
): Protocol<Params, Reply, Chunk> {
  const replyTo = (run: Run, params: Params) =>
    openReply(format, run, format.read(params as JsonObject), new GuardReport());
  return {
    async guardRequest(run, params, policy) {
      assertShallow(params);
      return guardRequest(run, format.read(params as JsonObject), new GuardReport(), policy) as Promise<Params>;
    },
    async guardReply(run, reply, params) {
      assertShallow(reply);
      return format.guardReply(replyTo(run, params), reply as JsonObject) as Promise<Reply>;
    },
    async *guardStream(run, chunks, params) {
      const stream = format.dialogue.openStream(replyTo(run, params));
      for await (const events of guardEvents(stream, shallow(chunks))) yield* events as Chunk[];
    },
  };
}
