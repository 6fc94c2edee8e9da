import { join } from "node:path";
import { canonicalJson } from "../../core/canonical-json.ts";
import { SallyportError } from "../../core/errors.ts";
import type { JsonObject } from "../../core/object.ts";
import { asObject, asString, parseArguments } from "../../protocols/values.ts";
import { field, type Host, type HostCall, numberIn, TIMEOUT_SECONDS } from "./host.ts";

const MCP_PREFIX = "MCP:";
const SHELL = "Shell";

/** Cursor gives some values as JSON text. */
const parsed = (value: unknown): unknown =>
  typeof value === "string" && value ? (parseArguments(value) ?? value) : value;

/** Two layers of hooks report one call, and share no id. */
function callOf(tool: string, given: unknown): HostCall {
  const input = tool === SHELL ? { command: asObject(given).command } : given;
  return { id: canonicalJson([tool, input]), tool, input };
}

function toolCall(payload: JsonObject): HostCall {
  const name = field(payload, "tool_name");
  return callOf(name.startsWith(MCP_PREFIX) ? name.slice(MCP_PREFIX.length) : name, parsed(payload.tool_input));
}

export const CURSOR: Host = {
  read(payload) {
    const name = field(payload, "hook_event_name");
    const folders = [payload.cwd, payload.workspace_roots].flat();
    const workspace = [...new Set(folders.filter((each): each is string => typeof each === "string" && each !== ""))];
    const place = { session: asString(payload.conversation_id) ?? "", workspace };
    const isMcp = String(payload.tool_name).startsWith(MCP_PREFIX);
    // Cursor takes new arguments only with a permission, which this hook never gives.
    const call = (each: HostCall, canAsk: boolean) =>
      ({ ...place, kind: "call", call: each, canAsk, canRewrite: false }) as const;
    switch (name) {
      case "beforeSubmitPrompt":
        return { ...place, kind: "prompt", prompt: field(payload, "prompt") };
      case "beforeShellExecution":
        return call(callOf(SHELL, { command: field(payload, "command") }), true);
      case "beforeMCPExecution":
        return call(toolCall(payload), true);
      case "preToolUse":
        // Those two have events of their own, which can ask.
        return isMcp || payload.tool_name === SHELL ? undefined : call(toolCall(payload), false);
      case "postToolUse": {
        const [output, latencyMs] = [parsed(payload.tool_output), numberIn(payload.duration)];
        return { ...place, kind: "result", call: toolCall(payload), output, canRewrite: isMcp, latencyMs };
      }
      default:
        if (/^[a-z]/.test(name)) return undefined;
        throw new SallyportError("BAD_INPUT", "The event is not Cursor's. Install the hook for the host that you use.");
    }
  },
  // With failClosed, silence counts as a denial, so there is always an answer.
  answer({ hook_event_name: name, tool_output }, { action, reason, rewritten, advice }) {
    if (name === "beforeSubmitPrompt") return { continue: action === "pass", user_message: reason };
    if (name === "postToolUse") {
      const isText = typeof rewritten === "string" && typeof tool_output === "string";
      const output = isText ? { content: [{ type: "text", text: rewritten }] } : rewritten;
      return { updated_mcp_tool_output: output, additional_context: reason ?? advice };
    }
    return action === "pass" ? {} : { permission: action, user_message: reason, agent_message: reason };
  },
  usesGateway: () => false,

  settings: {
    projectFile: ".cursor/hooks.json",
    userFile: (home) => join(home, ".cursor", "hooks.json"),
    required: { version: 1 },
    events: ["beforeSubmitPrompt", "preToolUse", "beforeShellExecution", "beforeMCPExecution", "postToolUse"],
    entry: (command) => ({ command, timeout: TIMEOUT_SECONDS, failClosed: true }),
    note: "Cursor lets a hook mask only the results of MCP tools.",
  },
};
