import { SallyportError } from "../../core/errors.ts";
import { stringifyJson } from "../../core/json.ts";
import type { JsonObject } from "../../core/object.ts";
import type { Guard } from "../../guard/guard.ts";
import type { SavedRun } from "../../guard/run.ts";
import { EventReader, writeEnding, writeEvent } from "../../protocols/events.ts";
import { upstreamFailure } from "../../protocols/failure.ts";
import type { Dialogue, WireFormat } from "../../protocols/format.ts";
import { type HeldCalls, heldCallsAfter } from "../../protocols/held-calls.ts";
import { type Refusal, STATUSES } from "../../protocols/providers.ts";
import { inputItems } from "../../protocols/responses/index.ts";
import type { ReplySummary } from "../../protocols/summary.ts";
import { assertShallow, parseObject } from "../../protocols/values.ts";
import { reasonOf } from "../received.ts";
import { type AdapterOptions, Turn } from "../turn.ts";

const MAX_HISTORIES = 1000;

interface History extends HeldCalls {
  readonly vault: SavedRun | undefined;
}

export function refusalOf(error: unknown): Refusal {
  const code = error instanceof SallyportError ? error.code : "UPSTREAM_FAILED";
  return { status: STATUSES[code] ?? 500, code: code.toLowerCase(), message: reasonOf(error) };
}

/** As `ReadableStream.from`, with fewer promises for each chunk. */
function streamOf(chunks: AsyncGenerator<Uint8Array>): ReadableStream<Uint8Array> {
  const pull = (to: ReadableStreamDefaultController<Uint8Array>) =>
    chunks.next().then(({ done, value }) => (done ? to.close() : to.enqueue(value)));
  return new ReadableStream({ pull, cancel: () => void chunks.return(undefined) }, { highWaterMark: 0 });
}

/** Guards requests and their replies, as the bodies of `fetch`. */
export class Relay {
  private readonly guard: Guard;
  private readonly options: AdapterOptions;
  private readonly histories = new Map<unknown, History>();

  constructor(guard: Guard, options: AdapterOptions) {
    this.guard = guard;
    this.options = options;
  }

  async exchange(format: WireFormat, request: Request, post: (body: string) => Promise<Response>): Promise<Response> {
    const body = parseObject(new Uint8Array(await request.arrayBuffer()));
    if (body === undefined) throw new SallyportError("BAD_INPUT", "The request must be a JSON object.");
    assertShallow(body);
    const previous = format.canHideHistory ? body.previous_response_id : undefined;
    const history = this.histories.get(previous);
    const header = (name: string) => request.headers.get(`x-sallyport-${name}`) ?? undefined;
    const { runId = header("run"), agentId = header("agent") } = this.options;
    for (const name of ["run", "agent"]) request.headers.delete(`x-sallyport-${name}`);
    const options = { ...this.options, runId, agentId };
    const conversation = format.read(body, history?.calls);
    conversation.tools.unshift(...(history?.tools ?? []));
    const turn = new Turn(this.guard, options, conversation, format.answerFormat(body));
    return turn.attempt(async () => {
      turn.assertHistory(previous && !history ? 'a "previous_response_id" from elsewhere or long ago' : undefined);
      const guarded = await turn.admit(history?.vault);
      turn.plan({ id: String(body.model), tier: options.tier });
      const owed = history?.owedResults ?? [];
      const sent = owed.length > 0 ? { ...guarded, input: [...owed, ...inputItems(guarded)] } : guarded;
      return this.guardResponse(turn, format, await post(stringifyJson(sent)));
    });
  }

  private async guardResponse(turn: Turn, format: WireFormat, response: Response): Promise<Response> {
    const headers = new Headers(response.headers);
    for (const name of ["content-length", "content-encoding"]) headers.delete(name);
    const init = { status: response.status, statusText: response.statusText, headers };
    if (!response.ok) {
      // Providers quote the request in their errors, and sometimes a key.
      const text = await turn.reply.guard(await response.text(), {});
      await turn.close();
      return new Response(text || null, init);
    }
    if (turn.reply.conversation.request.stream === true && format.dialogue !== undefined && response.body !== null)
      return new Response(streamOf(this.events(turn, format, format.dialogue, response.body)), init);
    const reply = parseObject(await response.text());
    if (reply === undefined) throw upstreamFailure("sent a reply that is not a JSON object");
    assertShallow(reply);
    const summary = turn.meter.begin();
    const guarded = await format.guardReply(turn.reply, reply);
    format.summarize(guarded, summary);
    this.remember(turn, format, summary);
    turn.meter.noteTotal(totalOf(summary));
    await turn.close();
    return new Response(stringifyJson(guarded), init);
  }

  /** Writes once for each read, however many events that brings. */
  private async *events(turn: Turn, format: WireFormat, dialogue: Dialogue, body: AsyncIterable<Uint8Array>) {
    const summary = turn.meter.begin();
    const reader = new EventReader(dialogue, summary);
    const stream = dialogue.openStream(turn.reply);
    let text = "";
    const write = (events: JsonObject[]): void => {
      for (const event of events) text += writeEvent(dialogue, event);
    };
    try {
      for await (const bytes of body) {
        for (const event of reader.read(bytes)) if (!stream.stopped) write(await stream.push(event));
        if (stream.stopped || summary.ended) break;
        if (text !== "") yield Buffer.from(text);
        text = "";
      }
      if (!stream.stopped) {
        reader.end();
        write(await stream.end());
      }
      this.remember(turn, format, summary);
      text += writeEnding(dialogue);
    } catch (error) {
      if ((error as Error).name === "AbortError") throw error;
      // Clients throw on an error event. Merely ending the stream would pass for a complete reply.
      write([dialogue.errorEvent(format.provider.errorBody(refusalOf(error)))]);
    } finally {
      if (summary.ended) turn.meter.noteTotal(totalOf(summary));
      await turn.close();
    }
    yield Buffer.from(text);
  }

  private remember({ run, reply }: Turn, format: WireFormat, summary: ReplySummary): void {
    if (!format.canHideHistory || reply.conversation.request.store === false || summary.id === undefined) return;
    if (this.histories.size >= MAX_HISTORIES) this.histories.delete(this.histories.keys().next().value);
    const vault = this.options.run ? undefined : run.exportVault();
    this.histories.set(summary.id, { vault, ...heldCallsAfter(reply, summary) });
  }
}

const totalOf = ({ usage }: ReplySummary) => usage && usage.inputTokens + usage.outputTokens;
