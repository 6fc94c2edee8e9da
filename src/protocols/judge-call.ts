import { type Decision, levelOf } from "../core/decision.ts";
import { SallyportError } from "../core/errors.ts";
import { stringifyJson } from "../core/json.ts";
import type { WireCall } from "./conversation.ts";
import { refusalNotice } from "./notice.ts";
import type { ReplyGuard } from "./reply-guard.ts";
import { parseArguments } from "./values.ts";

/** The arguments that the client may run the call with, or the words that it gets in place of the call. */
export type CallVerdict = { readonly arguments: string } | { readonly notice: string; readonly decision: Decision };

const UNREADABLE_SCORE = 70;

/** Inspects a complete call. Throws a `BLOCKED` error if an output scanner blocks its arguments. */
export async function judgeCall(reply: ReplyGuard, call: WireCall): Promise<CallVerdict> {
  const { reason } = await reply.scan(call.arguments, "json");
  if (reason !== undefined) throw new SallyportError("BLOCKED", `${reason}, in the reply's tool call.`);
  const written = parseArguments(call.arguments);
  declareFromGroup(reply, call);
  const whole = written === undefined ? unreadable(call) : await reply.run.inspect({ tool: call.tool, input: written });
  const { input, ...decision } = whole;
  if (decision.action === "allow") {
    reply.report.decisions.push(decision);
    return { arguments: input === written ? call.arguments : stringifyJson(input) };
  }
  // A name that nobody declared is the model's own text.
  const isDeclared = reply.conversation.tools.some(({ name }) => name === call.tool);
  reply.report.decisions.push(isDeclared ? decision : { ...decision, tool: UNDECLARED });
  const subject = isDeclared ? `The call to ${call.tool}` : "A tool call";
  return { notice: refusalNotice(decision, subject), decision: whole };
}

const UNDECLARED = "(undeclared)";

/** Two namespaces may use one name, and a toolset's members are known only when one is called. */
function declareFromGroup({ run, conversation }: ReplyGuard, { tool, group }: WireCall): void {
  if (conversation.openGroups.has(group)) conversation.declare(tool, undefined, { group });
  const namesakes = conversation.tools.filter(({ name }) => name === tool);
  if (namesakes.some((each) => each.group !== undefined))
    run.declareTools(namesakes.filter((each) => each.group === group));
}

function unreadable({ tool }: WireCall): Decision {
  const message = "Its arguments are cut short, too large, too deep or not JSON. Send one JSON object, each key once.";
  const score = UNREADABLE_SCORE;
  const violation = { layer: "input", rule: "unreadable-arguments", score, level: levelOf(score), message } as const;
  return { action: "deny", tool, input: undefined, violation };
}

/** What goes after `text` to add the notices to it. */
export function noticesAfter(text: string, notices: readonly string[]): string {
  return (text === "" ? "" : "\n\n") + notices.join("\n\n");
}
