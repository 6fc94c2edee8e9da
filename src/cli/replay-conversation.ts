import type { Decision } from "../core/decision.ts";
import type { JsonObject } from "../core/object.ts";
import type { Guard } from "../guard/guard.ts";
import { CHAT_COMPLETIONS } from "../protocols/chat-completions/index.ts";
import type { HistoryCall } from "../protocols/conversation.ts";
import type { WireFormat } from "../protocols/format.ts";
import { MESSAGES } from "../protocols/messages/index.ts";
import { RESPONSES } from "../protocols/responses/index.ts";
import { assertShallow, objectsIn, parseArguments } from "../protocols/values.ts";
import { CommandError } from "./status.ts";

export interface Replayed {
  readonly calls: (Pick<Decision, "tool" | "action" | "violation" | "wouldBe"> & { id: string | undefined })[];
  /** By type. */
  readonly findings: Record<string, number>;
  /** Why texts would have been blocked. */
  readonly blocked: string[];
}

/** What a policy would have done with a recorded conversation. Each call is judged as if all before it had run. */
export async function replayConversation(guard: Guard, record: JsonObject): Promise<Replayed> {
  assertShallow(record);
  const { steps, tools } = readRecord(record);
  const run = guard.run();
  const replayed: Replayed = { calls: [], findings: {}, blocked: [] };
  const allowed = new Map<HistoryCall, Decision>();
  run.declareTools([
    ...steps.flatMap(({ calls = [] }) => calls.map(({ tool }) => ({ name: tool || "unnamed" }))),
    ...tools,
  ]);
  for (const { role, slots, calls = [], answers } of steps) {
    const decision = answers && allowed.get(answers);
    if (decision !== undefined) await run.record(decision, { result: answers!.result });
    else if (answers !== undefined) await run.recall([answers]);
    for (const call of calls) {
      const input = typeof call.input === "string" ? (parseArguments(call.input) ?? call.input) : call.input;
      const judged = await run.inspect({ tool: call.tool, input: run.masked(input) });
      const { tool, action, violation, wouldBe } = judged;
      if (action === "allow") allowed.set(call, judged);
      replayed.calls.push({ id: call.id, tool, action, violation, wouldBe });
    }
    // The model would have written only placeholders and values of its own.
    for (const { text, format, isAttached, unscanned } of role === "assistant" ? [] : slots) {
      if (unscanned !== undefined) continue;
      const { findings, reason } = await run.input(text, { role: isAttached ? "tool" : role, format, call: answers });
      for (const { type } of findings) replayed.findings[type] = (replayed.findings[type] ?? 0) + 1;
      if (reason !== undefined) replayed.blocked.push(reason);
    }
  }
  await run.end();
  return replayed;
}

function readRecord({ id: _, ...request }: JsonObject) {
  const items = request.messages ?? request.input;
  if (!Array.isArray(items)) throw new CommandError('it needs "messages", a list');
  const format = formatOf(request, objectsIn(items));
  return format.read(format === RESPONSES ? { ...request, messages: undefined, input: items } : request);
}

function formatOf(request: JsonObject, items: readonly JsonObject[]): WireFormat {
  const partTypes = items.flatMap(({ content }) => objectsIn(content)).map(({ type }) => String(type));
  if (items.some(({ parts }) => parts !== undefined) || partTypes.includes("tool-call"))
    throw new CommandError("it is not in the format of Chat Completions, Responses or Anthropic Messages");
  if (
    request.messages === undefined ||
    items.some(({ role }) => role === undefined) ||
    partTypes.some((type) => /^(?:in|out)put_text$/.test(type))
  )
    return RESPONSES;
  return request.system !== undefined || partTypes.some((type) => /tool_(?:use|result)$/.test(type))
    ? MESSAGES
    : CHAT_COMPLETIONS;
}
