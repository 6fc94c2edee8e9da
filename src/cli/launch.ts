import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { parse } from "node:path";
import spawn from "cross-spawn";
import { CLAUDE_CODE } from "../adapters/hooks/claude-code.ts";
import { exitStatus } from "../adapters/mcp/stdio-transport.ts";
import { hookCommand } from "./hook-command.ts";
import type { PolicyFlags } from "./load-policy.ts";
import { CommandError, causeOf, FAILED } from "./status.ts";

interface LaunchFlags extends PolicyFlags {
  upstream?: string;
}

/** Runs an agent behind a gateway of its own, and Claude Code behind the hook too. Nothing is installed. */
export async function launch([program, ...words]: string[], flags: LaunchFlags): Promise<number> {
  const { policy = "coding-agent", upstream, shadow } = flags;
  const { ANTHROPIC_BASE_URL, OPENAI_BASE_URL } = process.env;
  const name = parse(program!).name;
  if (upstream === undefined && (name === "claude" ? ANTHROPIC_BASE_URL : ANTHROPIC_BASE_URL || OPENAI_BASE_URL))
    throw new CommandError("A base URL is set in the environment, and would be replaced. Give it as --upstream.");
  const options = ["--port", "0", "--policy", policy, ...(upstream ? ["--upstream", upstream] : [])];
  // In a process group of its own, so that Ctrl-C in the agent does not stop it.
  const gateway = spawn(process.execPath, [process.argv[1]!, "serve", ...options, ...(shadow ? ["--shadow"] : [])], {
    stdio: ["ignore", "pipe", "inherit"],
    detached: process.platform !== "win32",
  });
  try {
    const url = await addressOf(gateway);
    if (url === undefined) return FAILED;
    // With the admin token, the agent could approve its own calls. Its hook needs the other settings.
    const { SALLYPORT_ADMIN_TOKEN: _token, SALLYPORT_WEBHOOK: _webhook, ...inherited } = process.env;
    const env = { ...inherited, ANTHROPIC_BASE_URL: url, OPENAI_BASE_URL: `${url}/v1`, SALLYPORT_GATEWAY: url };
    const agent = spawn(program!, [...settingsFor(name, url, flags), ...words], { env, stdio: "inherit" });
    // The terminal sends Ctrl-C to the agent itself.
    process.on("SIGINT", () => {});
    for (const signal of ["SIGTERM", "SIGHUP"] as const) process.on(signal, () => agent.kill(signal));
    const [code, signal] = await once(agent, "exit").catch((error) => {
      throw new CommandError(`Cannot start ${program}: ${causeOf(error)}.`);
    });
    return exitStatus(code, signal);
  } finally {
    gateway.kill();
  }
}

/** `undefined` if it did not start, which it has explained itself. */
function addressOf(gateway: ChildProcess): Promise<string | undefined> {
  return new Promise((resolve) => {
    gateway.once("exit", () => resolve(undefined));
    gateway.stdout!.on("data", (greeting) => resolve(/http:\/\/[\d.:]+/.exec(String(greeting))?.[0]));
  });
}

/** These agents put their own settings before the environment. */
function settingsFor(name: string, url: string, flags: LaunchFlags): string[] {
  if (name === "codex") {
    // Its built-in provider would first try WebSockets, which the gateway refuses.
    const provider = `{ name = "Sallyport", base_url = "${url}/v1", env_key = "OPENAI_API_KEY" }`;
    return ["--config", `model_providers.sallyport=${provider}`, "--config", "model_provider=sallyport"];
  }
  if (name !== "claude") return [];
  const { events, entry } = CLAUDE_CODE.settings;
  const hooks = Object.fromEntries(events.map((event) => [event, [entry(hookCommand("claude-code", flags))]]));
  return ["--settings", JSON.stringify({ env: { ANTHROPIC_BASE_URL: url }, hooks })];
}
