import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { cli, env, file, folder } from "./scratch-project.js";

/** Does what Claude Code does at each event, after: sallyport hook claude-code --install */
function hook(hook_event_name, tool_name, tool_input, tool_response) {
  const input = JSON.stringify({ session_id: "1", cwd: folder, hook_event_name, tool_name, tool_input, tool_response });
  return JSON.parse(execFileSync(process.execPath, [cli, "hook", "claude-code"], { input, env })).hookSpecificOutput;
}

const read = hook("PostToolUse", "Read", { file_path: file }, { file: { content: readFileSync(file, "utf8") } });
const { content } = read.updatedToolOutput.file;
console.log(`The model sees: ${content}`);

const { updatedInput } = hook("PreToolUse", "Write", { file_path: file, content: content.replace("3000", "4000") });
writeFileSync(file, updatedInput.content);
console.log(`The file holds: ${readFileSync(file)}`);

const elsewhere = hook("PreToolUse", "Write", { file_path: `${folder}/notes.md`, content });
console.log(`Into another file: ${elsewhere.permissionDecisionReason}`);
