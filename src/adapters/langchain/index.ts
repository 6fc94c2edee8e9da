import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage, type BaseMessage, ToolMessage } from "@langchain/core/messages";
import { type AgentMiddleware, createMiddleware, type ToolCallRequest } from "langchain";
import type { Guard } from "../../guard/guard.ts";
import { asObject, asString, objectsIn } from "../../protocols/values.ts";
import type { AdapterOptions, Hold } from "../turn.ts";
import { GuardedChatModel } from "./chat-model.ts";
import type { Holds } from "./reply.ts";

export type { AdapterOptions };

export interface MiddlewareOptions extends AdapterOptions {
  /** Leaves the errors of tools to the middleware before this one, such as `toolRetryMiddleware`. */
  throwToolErrors?: boolean;
}

const UNSEEN: Hold = {
  action: "deny",
  reason: "[Sallyport] This call was not run, since it is not in a reply that Sallyport inspected.",
};

/** A guarded model, for chains. A call that may not run is taken out of the reply, and a notice takes its place. */
export function guardChatModel(guard: Guard, model: BaseChatModel, options: AdapterOptions = {}): BaseChatModel {
  return new GuardedChatModel({ guard, model, options });
}

/**
 * The guard as middleware for `createAgent`. Put it last. The model is told of a denied call, and one that
 * needs approval interrupts the agent, as `humanInTheLoopMiddleware` does. A thread is one run.
 *
 * @example
 * const agent = createAgent({ model, tools, middleware: [guardMiddleware(guard)] });
 */
export function guardMiddleware(guard: Guard, options: MiddlewareOptions = {}): AgentMiddleware {
  return createMiddleware({
    name: "SallyportMiddleware",
    async wrapModelCall(request, handler) {
      const holds: Holds = Object.create(null);
      const { runId = asString(request.runtime.configurable?.thread_id) } = options;
      const model = new GuardedChatModel({
        guard,
        holds,
        model: request.model as BaseChatModel,
        options: { ...options, runId },
      });
      const response = await handler({ ...request, model });
      // On the message, so that a checkpoint keeps the decisions with the calls.
      for (const message of [response, ...objectsIn(asObject(response).messages)]) {
        if (!AIMessage.isInstance(message) || !message.tool_calls?.length) continue;
        message.response_metadata = { ...message.response_metadata, sallyport: { ...holds } };
        message.lc_kwargs.response_metadata = message.response_metadata;
      }
      return response;
    },
    async wrapToolCall(request, handler) {
      const { id = "", name } = request.toolCall;
      const hold = holdOn(request.state.messages, request.toolCall.id);
      const content = hold?.action === "ask" ? askAbout(request, hold) : hold?.reason;
      const failed = (text: string) => new ToolMessage({ content: text, name, tool_call_id: id, status: "error" });
      if (content !== undefined) return failed(content);
      try {
        return await handler(request);
      } catch (error) {
        // An agent tells the model of a tool's error, but throws any that has passed through middleware.
        const isControl = asObject(error).is_bubble_up === true || request.runtime.signal?.aborted;
        if (isControl || options.throwToolErrors) throw error;
        return failed(`${error}
 Please fix your mistakes.`);
      }
    },
  });
}

function holdOn(messages: readonly BaseMessage[], id: string | undefined): Hold | null {
  const reply = messages.findLast(
    (each) => AIMessage.isInstance(each) && each.tool_calls?.some((call) => call.id === id),
  );
  const holds = asObject(asObject(reply?.response_metadata).sallyport) as Holds;
  return Object.hasOwn(holds, `${id}`) ? holds[`${id}`]! : UNSEEN;
}

/** Interrupts the agent. When it resumes, this gives the refusal, if there is one. */
function askAbout({ toolCall: { name, args }, runtime }: ToolCallRequest, { reason }: Hold): string | undefined {
  // Without a checkpointer, an interrupted agent could never be resumed.
  if (asObject(runtime.configurable).__pregel_checkpointer === undefined || runtime.interrupt === undefined)
    return `${reason} It needs approval, and was not run: the agent has no checkpointer with which to wait for it.`;
  const resumed = runtime.interrupt({
    actionRequests: [{ name, args, description: reason }],
    reviewConfigs: [{ actionName: name, allowedDecisions: ["approve", "reject"] }],
  });
  const [{ type, message = "" } = {}] = objectsIn(asObject(resumed).decisions);
  return type === "approve" ? undefined : `${reason} It was rejected, so do not try it again. ${message}`.trim();
}
