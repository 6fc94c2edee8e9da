import type { Command } from "commander";

const POLICY = [
  "--policy <file-or-preset>",
  "the policy that names the store and the log (default: ./sallyport.yaml if it exists)",
] as const;

/** `audit` and `approvals`. Each loads its code when it runs. */
export function addTeamCommands(program: Command): void {
  const audit = program.command("audit").description("Query, export and verify the audit log");
  const auditCommand = (name: string, description: string) =>
    audit
      .command(name, { isDefault: name === "query" })
      .description(description)
      .option(...POLICY)
      .action(async (flags) => {
        process.exitCode = await (await import("./audit.ts")).audit(name, flags);
      });
  withFilters(auditCommand("query", "Print the latest events"))
    .option("--limit <number>", "how many", "50")
    .option("--json", "print JSON lines");
  withFilters(auditCommand("export", "Print every event, oldest first")).option(
    "--format <name>",
    "jsonl or csv",
    "jsonl",
  );
  auditCommand("verify", "Check the hash chain; exits with 1 if it is broken").option(
    "--anchor <number:hash>",
    "what an earlier check printed; the chain must still hold it",
  );
  auditCommand("prune", "Remove the events older than retention.auditDays, as the gateway does each hour");

  const approvals = program.command("approvals").description("See and answer the tool calls that wait for a person");
  const approvalCommand = (usage: string, description: string) =>
    approvals
      .command(usage, { isDefault: usage === "list" })
      .description(description)
      .option(...POLICY)
      .action(async function (this: Command) {
        process.exitCode = await (await import("./approvals.ts")).approvals(
          this.name(),
          this.args[0] ?? "",
          this.opts(),
        );
      });
  approvalCommand("list", "Print the calls that wait").option("--json", "print JSON lines");
  approvalCommand("show <id>", "Print a call, with its protected values masked").option("--json", "print JSON");
  const by = ["--by <name>", "who decides (default: your user name)"] as const;
  approvalCommand("approve <id>", "Let a call run, once").option(...by);
  approvalCommand("reject <id>", "Refuse a call").option(...by);
}

function withFilters(command: Command): Command {
  return command
    .option("--since <time>", "an age such as 12h or 7d, or a date and time")
    .option("--until <time>", "likewise")
    .option("--type <name>", "call, approval, text, request or system")
    .option("--outcome <name>", "allow, ask, deny, would-ask or would-deny")
    .option("--layer <name>", "the layer that decided")
    .option("--rule <name>", "the rule that decided")
    .option("--tool <name>", "the tool")
    .option("--run <id>", "the run")
    .option("--agent <id>", "the agent")
    .option("--key <name>", "the gateway key, or the scope");
}
