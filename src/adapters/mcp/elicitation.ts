import { randomUUID } from "node:crypto";
import { canonicalJson } from "../../core/canonical-json.ts";
import { isObject, type JsonObject } from "../../core/object.ts";
import { asObject } from "../../protocols/values.ts";
import { isStateless, type Peer, resultMessage, stated } from "./json-rpc.ts";

/** A tool call that the client waits on. */
export interface OpenCall {
  /** The request to answer. A retry brings a new one, and there is none while a retry is awaited. */
  id: unknown;
  readonly params: JsonObject;
  isCancelled: boolean;
}

const KEY = "sallyport";
const STATE_PREFIX = "sallyport:";
/** Some clients accept a form without fields unseen. */
const requestedSchema = {
  type: "object",
  properties: { approve: { type: "boolean", title: "Approve", default: false } },
  required: ["approve"],
};

export const identityOf = ({ name, arguments: input }: JsonObject): string => canonicalJson([name, input ?? {}]);

/** Asks the client's user about a call, in the way of the client's era. */
export class Elicitation {
  /** What the client said of itself in the handshake. */
  capabilities: unknown;
  private readonly client: Peer;
  private readonly timeoutMs: number;
  /** By `requestState`, which is random and good for one retry, so that it needs no signature. */
  private readonly retries = new Map<unknown, (id: unknown, params: JsonObject) => boolean>();

  constructor(client: Peer, timeoutSeconds: number) {
    this.client = client;
    this.timeoutMs = timeoutSeconds * 1000;
  }

  isOffered({ params }: OpenCall): boolean {
    const { elicitation } = asObject(isStateless(params) ? stated(params, "clientCapabilities") : this.capabilities);
    return isObject(elicitation) && (elicitation.form !== undefined || elicitation.url === undefined);
  }

  async approves(call: OpenCall, message: string): Promise<boolean> {
    const form = { message, requestedSchema };
    const answer = await (isStateless(call.params)
      ? this.awaitRetry(call, { mode: "form", ...form })
      : this.client.request("elicitation/create", form, this.timeoutMs));
    return answer?.action === "accept" && asObject(answer.content).approve === true;
  }

  /** Takes a call that brings an answer. One that is late, or for other arguments, is a new call. */
  resume(id: unknown, params: JsonObject): boolean {
    if (!String(params.requestState).startsWith(STATE_PREFIX)) return false;
    if (this.retries.get(params.requestState)?.(id, params)) return true;
    params.requestState = params.inputResponses = undefined;
    return false;
  }

  close(): void {
    for (const retry of this.retries.values()) retry(undefined, {});
  }

  private awaitRetry(call: OpenCall, form: JsonObject): Promise<JsonObject | undefined> {
    const requestState = STATE_PREFIX + randomUUID();
    const inputRequests = { [KEY]: { method: "elicitation/create", params: form } };
    this.client.send(resultMessage(call.id, { resultType: "input_required", inputRequests, requestState }));
    call.id = undefined;
    return new Promise((resolve) => {
      const retry = (id: unknown, params: JsonObject): boolean => {
        clearTimeout(timer);
        this.retries.delete(requestState);
        const isSame = identityOf(params) === identityOf(call.params);
        if (isSame) {
          call.id = id;
          call.params._meta = params._meta;
        }
        resolve(isSame ? asObject(asObject(params.inputResponses)[KEY]) : undefined);
        return isSame;
      };
      const timer = setTimeout(retry, this.timeoutMs, undefined, {});
      this.retries.set(requestState, retry);
    });
  }
}
