import { dirname, join } from "node:path";
import { canonicalJson } from "../../core/canonical-json.ts";
import { SallyportError } from "../../core/errors.ts";
import type { JsonObject } from "../../core/object.ts";
import { asObject, asString } from "../../protocols/values.ts";
import { field, type HookEvent, type Host, numberIn, TIMEOUT_SECONDS, type Verdict } from "./host.ts";

/** Reads the payload that Claude Code defined, and Codex adopted. */
export function readEvent(
  payload: JsonObject,
  moreFolders: readonly (string | undefined)[] = [],
): HookEvent | undefined {
  const name = field(payload, "hook_event_name");
  if (!/^[A-Z]/.test(name))
    throw new SallyportError("BAD_INPUT", "The event is another host's. Install the hook for the host that you use.");
  const folders = [asString(payload.cwd), ...moreFolders].filter((folder): folder is string => Boolean(folder));
  const place = { session: asString(payload.session_id) ?? "", workspace: [...new Set(folders)] };
  if (name === "UserPromptSubmit") return { ...place, kind: "prompt", prompt: field(payload, "prompt") };
  if (!/^(?:PreToolUse|PostToolUse|PostToolUseFailure)$/.test(name)) return undefined;
  const { tool_input: input, tool_use_id, tool_response, error, duration_ms } = payload;
  const tool = field(payload, "tool_name");
  const call = { id: asString(tool_use_id) ?? canonicalJson([tool, input]), tool, input };
  if (name === "PreToolUse") {
    if (input === undefined) field(payload, "tool_input");
    return { ...place, kind: "call", call, canAsk: true, canRewrite: true };
  }
  const canRewrite = name === "PostToolUse";
  const output = canRewrite ? tool_response : error;
  return { ...place, kind: "result", call, output, canRewrite, latencyMs: numberIn(duration_ms) };
}

/** `specific` goes under the event's name. */
export function writeAnswer(payload: JsonObject, { warning }: Verdict, specific: JsonObject): JsonObject | undefined {
  const hasSpecific = Object.values(specific).some((value) => value !== undefined);
  if (!hasSpecific && warning === undefined) return undefined;
  const hookSpecificOutput = hasSpecific ? { hookEventName: payload.hook_event_name, ...specific } : undefined;
  return { hookSpecificOutput, systemMessage: warning };
}

/** Claude Code has its model keep plans and notes beside the transcripts, in `projects/NAME/SESSION.jsonl`. */
function ownFolders({ cwd, transcript_path: transcript }: JsonObject): string[] {
  if (!cwd || typeof transcript !== "string" || !/[\\/]projects[\\/][^\\/]+[\\/][^\\/]+$/.test(transcript)) return [];
  return [join(dirname(transcript), "memory"), join(dirname(transcript), "..", "..", "plans")];
}

/** With nobody to ask, Claude Code refuses a command by quoting it to the model, restored values and all. */
function mayQuoteCommand({ tool_input, permission_mode: mode }: JsonObject): boolean {
  const isUnattended = mode === "dontAsk" || process.env.CLAUDE_CODE_ENTRYPOINT?.startsWith("sdk") === true;
  return isUnattended && mode !== "bypassPermissions" && "command" in asObject(tool_input);
}

/** With one of these, Claude Code calls that cloud and ignores the base URL. */
const CLOUD_SWITCHES = ["CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"];

export const CLAUDE_CODE: Host = {
  read(payload) {
    // Cursor runs Claude Code's hooks too, in its own format. It has a hook of its own.
    if (payload.cursor_version) return undefined;
    const event = readEvent(payload, [process.env.CLAUDE_PROJECT_DIR, ...ownFolders(payload)]);
    return event?.kind === "call" && mayQuoteCommand(payload) ? { ...event, canRewrite: false } : event;
  },
  answer(payload, verdict) {
    const { action, reason, rewritten, advice } = verdict;
    if (payload.cursor_version) return {};
    if (payload.hook_event_name === "PreToolUse") {
      // "allow" would skip the host's own prompt.
      const permissionDecision = action === "pass" ? undefined : action;
      const specific = { permissionDecision, permissionDecisionReason: reason, updatedInput: rewritten };
      return writeAnswer(payload, verdict, specific);
    }
    const answer = writeAnswer(payload, verdict, { updatedToolOutput: rewritten, additionalContext: advice });
    return action === "deny" ? { ...answer, decision: "block", reason } : answer;
  },
  usesGateway: (url, env) => env.ANTHROPIC_BASE_URL === url && !CLOUD_SWITCHES.some((name) => env[name]),

  settings: {
    projectFile: ".claude/settings.local.json",
    userFile: (home, env) => join(env.CLAUDE_CONFIG_DIR || join(home, ".claude"), "settings.json"),
    required: {},
    events: ["UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure"],
    entry: (command) => ({ hooks: [{ type: "command", command, timeout: TIMEOUT_SECONDS, onFailure: "block" }] }),
    note: "It takes effect in the next session.",
  },
};
