import { Command, CommanderError, Option } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { causeOf, complain, DONE, FAILED } from "./status.ts";
import { addTeamCommands } from "./team-commands.ts";

const program = new Command("sallyport")
  .description("Keeps personal data and secrets from language models, and inspects their tool calls.")
  .version(manifest.version)
  .exitOverride();

function command(name: string, description: string, fallback = "./sallyport.yaml if it exists"): Command {
  return program
    .command(name)
    .description(description)
    .option("--policy <file-or-preset>", `a YAML file, or default, coding-agent or strict (default: ${fallback})`)
    .option("--shadow", "report what would be blocked, and let it through; still redacts");
}

// Each command loads only what it uses.
command("serve", "Run the gateway and its console")
  .option("--host <address>", "the address to listen on; any but loopback needs keys", "127.0.0.1")
  .option("--port <number>", "the port to listen on", "8787")
  .option("--upstream <url>", "the base URL of the model's API (default: the policy's, or each format's provider)")
  .option("--log <format>", "text, json, or json-all to log every event", "text")
  .action(async (flags) => {
    process.exitCode = await (await import("./serve.ts")).serve(flags);
  });

command("scan", "Print files or standard input, redacted")
  .argument("[files...]", "UTF-8 text files; - is standard input")
  .option("--jsonl", "read lines of {id, text, role?} and print lines of {id, text, blocked, findings}")
  .action(async (files, flags) => {
    process.exitCode = await (await import("./scan.ts")).scan(files, flags);
  });

command("check", "Judge tool calls, one JSON line each")
  .argument("[files...]", "lines of {id, tool, input, runId?}; - is standard input")
  .action(async (files, flags) => {
    process.exitCode = await (await import("./check.ts")).check(files, flags);
  });

command("replay", "Say what a policy would have done with recorded conversations")
  .argument("[files...]", "lines of {id, messages}, in any of the three wire formats; - is standard input")
  .option("--jsonl", "print lines of {id, calls} in place of a summary")
  .action(async (files, flags) => {
    process.exitCode = await (await import("./replay.ts")).replay(files, flags);
  });

const PERSONAL_DATA = ["--personal-data", "mask personal data too, and not only secrets"] as const;

command("mcp", "Guard an MCP server, and serve it on standard input and output")
  .argument("[command...]", "after --, the command that starts the server")
  .option("--url <url>", "the address of a Streamable HTTP server, in place of a command")
  .option("--header <line...>", '"Name: value" to send it; a variable in braces after $ comes from the environment')
  .option("--name <name>", "the name to keep its pins under (default: made from the command or URL)")
  .option(...PERSONAL_DATA)
  .action(async (words, flags) => process.exit(await (await import("./mcp.ts")).mcp(words, flags)));

command("pins", "Show the MCP tools that are held because their definitions changed")
  .action(async (flags) => {
    process.exitCode = await (await import("./pins.ts")).listPins(flags);
  })
  .command("accept <server> [tools...]")
  .description("Pin the held definitions: of these tools, or of all")
  .action(async function (this: Command, server, tools) {
    process.exitCode = await (await import("./pins.ts")).acceptPins(server, tools, this.optsWithGlobals());
  });

command("hook", "Judge one event of a coding agent, or install the hook that does", "coding-agent")
  .argument("<host>", "claude-code, codex or cursor")
  .addOption(new Option("--install", "add the hook to the host's settings for this project").conflicts("uninstall"))
  .option("--uninstall", "take it out of them")
  .option("--user", "with either: your own settings, for every project")
  .option(...PERSONAL_DATA)
  .action(async (host, flags) => {
    if (!flags.install && !flags.uninstall) process.exit(await (await import("./hook.ts")).hook(host, flags));
    process.exitCode = await (await import("./install-hook.ts")).installHook(host, flags);
  });

command("launch", "Run a coding agent behind a gateway of its own, and Claude Code behind the hook too", "coding-agent")
  .argument("<command...>", "after --, the agent and its arguments")
  .option("--upstream <url>", "the base URL of the model's API (default: the policy's, or each format's provider)")
  .action(async (words, flags) => {
    process.exitCode = await (await import("./launch.ts")).launch(words, flags);
  });

const keys = program.command("keys").description("Manage the gateway's keys in the policy file");
for (const [usage, description] of [
  ["add <name>", "Make a key, print it once, and keep its hash"],
  ["remove <name>", "Revoke a key"],
  ["list", "Print the names of the keys"],
] as const) {
  keys
    .command(usage)
    .description(description)
    .option("--policy <file>", "a YAML file (default: ./sallyport.yaml)")
    .action(async function (this: Command) {
      const action = this.name() as "add" | "remove" | "list";
      process.exitCode = (await import("./keys.ts")).keys(action, this.args[0] ?? "", this.opts());
    });
}

addTeamCommands(program);

command("init", "Write a commented sallyport.yaml").action(async (flags) => {
  process.exitCode = (await import("./init.ts")).init(flags);
});

process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  // A reader such as `head` may leave early.
  if (error.code !== "EPIPE") complain(`Cannot write the output: ${causeOf(error)}.`);
  process.exit(error.code === "EPIPE" ? DONE : FAILED);
});

try {
  await program.parseAsync();
} catch (error) {
  // Commander has explained itself already, but its status of 1 would mean "blocked".
  if (!(error instanceof CommanderError)) complain(causeOf(error));
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? DONE : FAILED;
}
