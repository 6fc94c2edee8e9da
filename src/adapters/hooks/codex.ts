import { join } from "node:path";
import { stringifyJson } from "../../core/json.ts";
import { asObject } from "../../protocols/values.ts";
import { readEvent, writeAnswer } from "./claude-code.ts";
import { type Host, TIMEOUT_SECONDS } from "./host.ts";

/** Codex calls a patch `command`, by which name the Airlock would read it as shell. */
const PATCH_TOOL = "apply_patch";

export const CODEX: Host = {
  read(payload) {
    const event = readEvent(payload);
    if (event === undefined || event.kind === "prompt") return event;
    const { command, ...rest } = asObject(event.call.input);
    const isPatch = event.call.tool === PATCH_TOOL && command !== undefined;
    const call = isPatch ? { ...event.call, input: { ...rest, patch: command } } : event.call;
    // On "ask", Codex runs the tool.
    return event.kind === "call" ? { ...event, call, canAsk: false } : { ...event, call };
  },
  answer(payload, verdict) {
    const { action, reason, rewritten, advice } = verdict;
    if (payload.hook_event_name === "PreToolUse") {
      if (action !== "pass")
        return writeAnswer(payload, verdict, { permissionDecision: "deny", permissionDecisionReason: reason });
      if (rewritten === undefined) return writeAnswer(payload, verdict, {});
      const { patch, ...rest } = asObject(rewritten);
      const isPatch = payload.tool_name === PATCH_TOOL && "command" in asObject(payload.tool_input);
      // Codex takes new arguments only with "allow", and asks for its own approval afterwards all the same.
      const updatedInput = isPatch ? { ...rest, command: patch } : rewritten;
      return writeAnswer(payload, verdict, { permissionDecision: "allow", updatedInput });
    }
    const answer = writeAnswer(payload, verdict, { additionalContext: advice });
    if (action === "deny") return { ...answer, decision: "block", reason };
    if (rewritten === undefined) return answer;
    // The reason for a block takes the place of the output, and is the only way to change it.
    return {
      ...answer,
      decision: "block",
      reason: typeof rewritten === "string" ? rewritten : stringifyJson(rewritten),
    };
  },
  usesGateway: (url, env) => env.OPENAI_BASE_URL === `${url}/v1`,

  settings: {
    projectFile: ".codex/hooks.json",
    userFile: (home, env) => join(env.CODEX_HOME || join(home, ".codex"), "hooks.json"),
    required: {},
    events: ["UserPromptSubmit", "PreToolUse", "PostToolUse"],
    entry: (command) => ({ hooks: [{ type: "command", command, timeout: TIMEOUT_SECONDS }] }),
    note: "Codex runs it only once you have trusted it under /hooks, and has no setting to stop when a hook crashes.",
  },
};
