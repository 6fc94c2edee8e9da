import { once } from "node:events";
import { text } from "node:stream/consumers";

/** Runs the hook as a host does: a new process for each event. */
export function hookOf(space, host, { flags = [], env } = {}) {
  const session = { session_id: "session-1", conversation_id: "session-1", cwd: space.folder };
  const hook = async (hook_event_name, fields) => {
    const child = space.start(["hook", host, ...flags], {
      CLAUDE_CODE_ENTRYPOINT: "cli",
      CLAUDE_PROJECT_DIR: "",
      ...env,
    });
    child.stdin.end(JSON.stringify({ ...session, hook_event_name, ...fields }));
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    const answer = stdout === "" ? undefined : JSON.parse(stdout);
    return { status, stdout, stderr, answer, specific: answer?.hookSpecificOutput };
  };
  let calls = 0;

  /** One tool call, as Claude Code and Codex make it. Gives what the model is told. */
  hook.use = async (tool_name, given, execute, approve = () => false) => {
    const call = { tool_name, tool_use_id: `call-${++calls}` };
    const { status, stderr, specific = {} } = await hook("PreToolUse", { ...call, tool_input: given });
    const { permissionDecision: decision, permissionDecisionReason: reason = stderr, updatedInput } = specific;
    if (status === 2 || decision === "deny" || (decision === "ask" && !approve(reason)))
      return { held: decision, output: reason };
    const tool_input = updatedInput ?? given;
    const tool_response = await execute(tool_input);
    const { answer, specific: after } = await hook("PostToolUse", { ...call, tool_input, tool_response });
    const blocked = host === "codex" && answer?.decision === "block" ? answer.reason : undefined;
    return { asked: decision === "ask", output: blocked ?? after?.updatedToolOutput ?? tool_response };
  };
  return hook;
}
