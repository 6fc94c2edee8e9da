import type { Decision } from "../../core/decision.ts";
import { isObject, type JsonObject } from "../../core/object.ts";
import type { Guard } from "../../guard/guard.ts";
import { asObject } from "../../protocols/values.ts";
import { reasonOf, withheldNotice } from "../received.ts";
import { Calls } from "./calls.ts";
import { Catalog } from "./catalog.ts";
import { Elicitation, type OpenCall } from "./elicitation.ts";
import { errorMessage, INTERNAL_ERROR, isStateless, type Message, Peer, resultMessage, type Send } from "./json-rpc.ts";
import { RESULT, serverRequest } from "./layouts.ts";
import type { Pins } from "./pins.ts";
import { Restorer } from "./restore.ts";
import { Session } from "./session.ts";

const ROOTS_TIMEOUT_MS = 5000;

export interface ProxyOptions {
  readonly guard: Guard;
  readonly pins: Pins;
  readonly toClient: Send;
  readonly toServer: Send;
  readonly log: (line: string) => void;
}

/** A request of the client's that the server has yet to answer. */
interface Forwarded {
  readonly method: unknown;
  readonly params: JsonObject;
  readonly decision?: Decision;
  readonly sentAt: number;
}

/** Stands between one MCP client and one server, whatever carries their messages. */
export class McpProxy {
  readonly catalog: Catalog;
  private readonly client: Peer;
  private readonly server: Peer;
  private readonly session: Session;
  private readonly elicitation: Elicitation;
  private readonly calls: Calls;
  private readonly restorer: Restorer;
  private readonly log: (line: string) => void;
  private readonly forwarded = new Map<unknown, Forwarded>();
  private readonly judging = new Map<OpenCall, Promise<void>>();
  private rootsKnown: Promise<void> | undefined;

  constructor({ guard, pins, toClient, toServer, log }: ProxyOptions) {
    const client = new Peer(toClient);
    const session = new Session(guard);
    this.log = log;
    this.client = client;
    this.session = session;
    this.server = new Peer(toServer);
    this.restorer = new Restorer(session);
    this.catalog = new Catalog(session, this.server, pins, log);
    this.elicitation = new Elicitation(client, guard.policy.approvals.timeoutSeconds);
    this.calls = new Calls({ session, client, log, catalog: this.catalog, elicitation: this.elicitation });
  }

  /** Never waits for either side, since the answer would come through here. */
  async fromClient(message: Message): Promise<void> {
    const { id, method } = message;
    const params = asObject(message.params);
    try {
      if (this.client.settle(message)) return;
      if (method === undefined) this.server.send({ ...message, result: await this.restorer.answer(message.result) });
      else if (method === "tools/call") this.startCall(id, params);
      else {
        if (method === "initialize") this.elicitation.capabilities = params.capabilities;
        if (method === "notifications/cancelled") this.cancel(params.requestId);
        const restored = isObject(message.params) ? await this.restorer.params(method, params) : message.params;
        if (id !== undefined) this.forwarded.set(id, { method, params, sentAt: 0 });
        this.server.send({ ...message, params: restored });
        if (method === "notifications/initialized" || method === "notifications/roots/list_changed") this.askForRoots();
      }
    } catch (error) {
      this.refuse(method === undefined ? this.server : this.client, id, error);
    }
  }

  async fromServer(message: Message): Promise<void> {
    if (this.server.settle(message)) return;
    if (message.method === undefined) return this.respond(message);
    if (message.method === "notifications/tools/list_changed") this.catalog.forget();
    try {
      const guarded = await this.session.receive(message, serverRequest);
      this.restorer.noteUris(message, guarded);
      this.client.send(guarded);
    } catch (error) {
      this.refuse(this.server, message.id, error);
    }
  }

  /** For when the client has no more to say. Resolves once its calls have been passed on or refused. */
  async clientEnded(): Promise<void> {
    this.client.close();
    this.elicitation.close();
    await Promise.all(this.judging.values());
  }

  private startCall(id: unknown, params: JsonObject): void {
    // A call that wants no answer could not be refused, so it is not passed on.
    if (id === undefined || this.elicitation.resume(id, params)) return;
    const call = { id, params, isCancelled: false };
    const judged = this.relayCall(call).finally(() => this.judging.delete(call));
    this.judging.set(call, judged);
  }

  private async relayCall(call: OpenCall): Promise<void> {
    const { params } = call;
    let verdict: Decision | string;
    let restored = params;
    try {
      await this.rootsKnown;
      if (params.inputResponses !== undefined) restored = await this.restorer.params("tools/call", params);
      verdict = await this.calls.judge(call);
    } catch (error) {
      verdict = `[Sallyport] This call was not run. ${reasonOf(error)}`;
    }
    const { id, isCancelled } = call;
    if (id === undefined || isCancelled) return;
    if (typeof verdict === "string") return this.client.send(toolError(id, params, verdict));
    const method = "tools/call";
    this.forwarded.set(id, { method, params, decision: verdict, sentAt: performance.now() });
    const sent = { ...restored, _meta: params._meta, arguments: verdict.input };
    this.server.send({ jsonrpc: "2.0", id, method, params: sent });
  }

  private async respond({ id, result, error }: Message): Promise<void> {
    const request = this.forwarded.get(id);
    // Clients match ids loosely, so an answer to nothing could pass for a list of tools that was never checked.
    if (request === undefined) return;
    this.forwarded.delete(id);
    const { params, decision } = request;
    try {
      if (result === undefined) {
        if (decision !== undefined) await this.session.run.record(decision, { result: error });
        return this.client.send({ jsonrpc: "2.0", id, error: await this.session.receive(error, {}, decision) });
      }
      const guarded = await this.guardResult(request, asObject(result));
      this.restorer.noteUris(result, guarded);
      this.client.send(resultMessage(id, guarded));
    } catch (failure) {
      const notice = withheldNotice(failure);
      this.client.send(decision ? toolError(id, params, notice) : errorMessage(id, INTERNAL_ERROR, notice));
    }
  }

  private async guardResult({ method, params, decision, sentAt }: Forwarded, result: JsonObject): Promise<JsonObject> {
    if (decision !== undefined) return this.calls.finish(decision, params, result, performance.now() - sentAt);
    if (method !== "tools/list") return this.session.receive(result, RESULT, this.calls.behind(params));
    const { tools, ...rest } = result;
    return { ...(await this.session.receive(rest, RESULT)), tools: await this.catalog.admit(tools) };
  }

  private cancel(id: unknown): void {
    this.forwarded.delete(id);
    for (const call of this.judging.keys()) if (call.id === id) call.isCancelled = true;
  }

  private askForRoots(): void {
    if (asObject(this.elicitation.capabilities).roots === undefined) return;
    this.rootsKnown = this.client.request("roots/list", {}, ROOTS_TIMEOUT_MS).then((result) => {
      if (result !== undefined) this.session.useRoots(result.roots);
    });
  }

  private refuse(waiting: Peer, id: unknown, error: unknown): void {
    const notice = `A message was not passed on. ${reasonOf(error)}`;
    if (id === undefined) this.log(notice);
    else waiting.send(errorMessage(id, INTERNAL_ERROR, `[Sallyport] ${notice}`));
  }
}

/** A tool's error reaches the model, which can then change course. A protocol error may not. */
function toolError(id: unknown, params: JsonObject, text: string): Message {
  const era = isStateless(params) ? { resultType: "complete" } : {};
  return resultMessage(id, { ...era, content: [{ type: "text", text }], isError: true });
}
