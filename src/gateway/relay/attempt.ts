import { stringifyJson } from "../../core/json.ts";
import type { JsonObject } from "../../core/object.ts";
import { readEvents } from "../../protocols/events.ts";
import type { Dialogue, WireFormat } from "../../protocols/format.ts";
import { ReplySummary, type Usage } from "../../protocols/summary.ts";
import { asObject } from "../../protocols/values.ts";
import type { Candidate } from "../destinations.ts";
import type { UpstreamCall, UpstreamRequest } from "./upstream.ts";
import { isOutageStatus, UpstreamRefusal } from "./upstream-errors.ts";

const OUTAGE_ERROR = /overloaded|server_error|api_error|rate_limit|timeout|unavailable/i;
/** A race reads no further ahead than this in search of an answer's first words. */
const MAX_EVENTS_AHEAD = 10_000;

/** One model's go at a request. */
export class Attempt {
  readonly candidate: Candidate;
  readonly call: UpstreamCall;
  /** Of the reply as the model wrote it. */
  readonly summary = new ReplySummary();
  /** The reply, unless it is streamed. */
  body: JsonObject | undefined;
  error: unknown;
  private readonly eventsAhead: JsonObject[] = [];
  private source: AsyncGenerator<JsonObject> | undefined;
  private requestLength = 0;

  constructor(candidate: Candidate, call: UpstreamCall) {
    this.candidate = candidate;
    this.call = call;
  }

  /** Resolves with the whole reply or a stream's first event, so that a failure before then can fail over. */
  async start(request: UpstreamRequest, format: WireFormat, streamedAs: Dialogue | undefined): Promise<this> {
    this.requestLength = request.body?.length ?? 0;
    try {
      await this.call.send(request);
      if (streamedAs === undefined) {
        this.body = await this.call.json();
        format.summarize(this.body, this.summary);
      } else {
        this.source = readEvents(this.call.chunks(), streamedAs, this.summary);
        await this.readAhead();
      }
      return this;
    } catch (error) {
      this.error = error;
      this.call.cancel();
      throw error;
    }
  }

  async isEmpty(): Promise<boolean> {
    const { summary } = this;
    while (this.source && summary.isEmpty && !summary.ended && this.eventsAhead.length < MAX_EVENTS_AHEAD)
      await this.readAhead();
    return summary.failed || (summary.isEmpty && this.eventsAhead.length < MAX_EVENTS_AHEAD);
  }

  async *events(): AsyncGenerator<JsonObject> {
    yield* this.eventsAhead.splice(0);
    try {
      yield* this.source!;
    } catch (error) {
      this.error = error;
      throw error;
    }
  }

  /** As the provider reported it, or else estimated. */
  get usage(): Usage | undefined {
    const { usage, ended } = this.summary;
    if (usage !== undefined && (ended || this.body !== undefined)) return usage;
    const { status, wasCancelled } = this.call;
    const mayBeBilled = status === 0 ? wasCancelled : status < 300 && !(this.error instanceof UpstreamRefusal);
    return mayBeBilled ? this.summary.estimateUsage(this.requestLength) : usage;
  }

  private async readAhead(): Promise<void> {
    const { done, value: event } = await this.source!.next();
    if (done) return;
    // Providers also report being overloaded inside a stream that began with status 200.
    const { type, code } = asObject(event.error ?? event);
    if (this.summary.failed && (OUTAGE_ERROR.test(`${type} ${code}`) || isOutageStatus(Number(code))))
      throw new UpstreamRefusal(503, { "content-type": "application/json" }, stringifyJson(event));
    this.eventsAhead.push(event);
  }
}
