import { userInfo } from "node:os";
import { printable } from "../adapters/printable.ts";
import { answerCall } from "../audit/answers.ts";
import type { WaitingCall } from "../stores/index.ts";
import { withoutPlugins } from "./load-guard.ts";
import { loadPolicy, type PolicyFlags } from "./load-policy.ts";
import { storeAddress } from "./open-store.ts";
import { openServices } from "./services.ts";
import { print } from "./sources.ts";
import { CommandError, complain, DONE } from "./status.ts";
import { table } from "./terminal.ts";

interface ApprovalFlags extends PolicyFlags {
  by?: string;
  json?: boolean;
}

const SHORT_ID = 8;

/** Works on the store, so it reaches a call that waits in any process. */
export async function approvals(action: string, id: string, flags: ApprovalFlags): Promise<number> {
  const policy = await loadPolicy(flags);
  if (storeAddress(policy) === "memory")
    throw new CommandError("With the store in memory, no other process can see the calls. Use the console.");
  const services = await openServices(policy);
  try {
    const waiting = await services.approvals.waiting();
    if (action === "list" && waiting.length === 0) complain("no call is waiting");
    else if (action === "list") await print(flags.json ? waiting.map(jsonLine).join("") : listOf(waiting));
    else if (action === "show") await print((flags.json ? jsonLine : describe)(pick(waiting, id)));
    else {
      const call = pick(waiting, id);
      const answer = { approved: action === "approve", by: flags.by ?? userInfo().username };
      await answerCall({ ...services, guard: withoutPlugins(policy) }, call.id, answer);
      await print(`${answer.approved ? "Approved" : "Rejected"} the call to ${printable(call.tool)}.\n`);
    }
    return DONE;
  } finally {
    await services.close();
  }
}

function pick(waiting: readonly WaitingCall[], id: string): WaitingCall {
  const matches = id.length < SHORT_ID ? [] : waiting.filter((call) => call.id.startsWith(id));
  if (matches.length === 1) return matches[0]!;
  if (matches.length > 1) throw new CommandError("Several ids start like that. Give more of it.");
  throw new CommandError(
    "No such call is waiting. It may have been answered, or have expired. See: sallyport approvals list",
  );
}

const jsonLine = (call: WaitingCall): string => `${JSON.stringify(call)}\n`;
const timeLeft = ({ expiresAt }: WaitingCall): string => `${Math.ceil((expiresAt - Date.now()) / 1000)} s`;

function listOf(waiting: readonly WaitingCall[]): string {
  const rowOf = (call: WaitingCall) => [
    call.id.slice(0, SHORT_ID),
    timeLeft(call),
    call.tool,
    call.violations[0]!.message,
  ];
  return table([["ID", "LEFT", "TOOL", "WHY"], ...waiting.map(rowOf)]);
}

function describe(call: WaitingCall): string {
  const facts = {
    Id: call.id,
    Tool: call.tool,
    Run: call.runId,
    Agent: call.agentId,
    Key: call.scope,
    Left: timeLeft(call),
  };
  const rows = Object.entries(facts).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]]));
  const reasons = call.violations.map(({ rule, message }) => ["Why", `${rule}: ${message}`]);
  const domains = Object.entries(call.domains ?? {}).map(([masked, domain]) => ["To", `${masked} is at ${domain}`]);
  const input = JSON.stringify(call.input ?? {}, null, 2)
    .split("\n")
    .map(printable);
  return `${table([...rows, ...reasons, ...domains])}\n${input.join("\n")}\n`;
}
