import { unwatchFile, watchFile } from "node:fs";
import { SallyportError } from "../core/errors.ts";
import { CONSOLE_PATH } from "../gateway/console/pages.ts";
import { startGateway } from "../gateway/server.ts";
import { isPresetName } from "../policy/resolve.ts";
import { baseUrlProblem } from "../policy/routing-schema.ts";
import type { Policy, ResolvedPolicy } from "../policy/schema.ts";
import { jsonLog, type Log, textLog } from "../telemetry/log.ts";
import { openDeployment } from "./deployment.ts";
import { defaultSource, loadPolicy, type PolicyFlags, readText } from "./load-policy.ts";
import { CommandError, causeOf, complain, DONE } from "./status.ts";

const WATCH_INTERVAL_MS = 500;

interface ServeFlags extends PolicyFlags {
  host: string;
  port: string;
  log: string;
  upstream?: string;
}

export async function serve({ policy: source = defaultSource(), ...flags }: ServeFlags): Promise<number> {
  const { host, shadow } = flags;
  const port = /^\d+$/.test(flags.port) ? Number(flags.port) : -1;
  if (port < 0 || port > 65_535) throw new CommandError("--port must be a number from 0 to 65535.");
  const upstream = flags.upstream === undefined ? undefined : parseUpstream(flags.upstream);
  const log = logOf(flags.log);
  const load = () => loadPolicy({ policy: source, shadow });
  const policy = await load();
  const deployment = await openDeployment(policy, log);
  try {
    const { operations, guardFor: openGuard } = deployment;
    const guard = await openGuard(policy);
    if (upstream && Object.keys(guard.policy.routes).length > 0)
      log.warn("--upstream is unused: the policy has routes");
    const gateway = await startGateway({ guard, openGuard, upstream, host, port, operations }).catch((error) => {
      if (error instanceof SallyportError) throw error;
      const cause = error.code === "EADDRINUSE" ? "it is in use" : causeOf(error);
      throw new CommandError(`Cannot listen on ${host}, port ${port}: ${cause}. Choose another with --host or --port.`);
    });
    deployment.adopt(guard);
    const stopped = nextSignal();
    const reload = async () => {
      const next = await load();
      if (addressesOf(next) !== addressesOf(policy))
        throw new CommandError("A change of store, audit or approvals.webhook needs a restart.");
      const nextGuard = await openGuard(next);
      await gateway.reload(nextGuard);
      deployment.adopt(nextGuard);
    };
    if (!isPresetName(source)) keepCurrent(source, reload, log);
    const consoleLink = consoleLinkOf(gateway.url, operations.adminToken);
    if (flags.log === "text") process.stdout.write(greeting(gateway.url, consoleLink, upstream, guard.policy));
    else log.info(`Sallyport is listening on ${gateway.url} (${guard.policy.mode} mode). Console: ${consoleLink}`);
    await stopped;
    unwatchFile(source);
    await gateway.close();
    return DONE;
  } finally {
    await deployment.close();
  }
}

const addressesOf = ({ store, audit, approvals }: Policy): string => JSON.stringify([store, audit, approvals?.webhook]);

function logOf(format: string): Log {
  if (format === "text") return textLog(complain);
  if (format === "json" || format === "json-all") return jsonLog(process.stderr, format === "json-all");
  throw new CommandError("--log must be text, json or json-all.");
}

/** A token that the operator gave lasts, so it stays out of logs. After `#`, a token reaches no proxy's log. */
function consoleLinkOf(url: string, token: string): string {
  return `${url}${CONSOLE_PATH}${process.env.SALLYPORT_ADMIN_TOKEN === undefined ? `#token=${token}` : ""}`;
}

function parseUpstream(text: string): URL {
  const problem = baseUrlProblem(text);
  if (problem !== undefined) throw new CommandError(`--upstream ${problem}`);
  return new URL(text);
}

/** Reloads when the file changes, and on SIGHUP. Polling also sees a file that is replaced, or behind a link. */
function keepCurrent(file: string, apply: () => Promise<void>, log: Log): void {
  let reloaded = Promise.resolve();
  const reload = () => {
    reloaded = reloaded.then(async () => {
      try {
        // An editor may empty a file before it writes it.
        if (readText(file).trim() === "") throw new CommandError(`${file} is empty.`);
        await apply();
        log.info(`reloaded the policy in ${file}`);
      } catch (error) {
        log.warn(`the policy was not reloaded, and the old one still holds.\n${causeOf(error)}`);
      }
    });
  };
  watchFile(file, { interval: WATCH_INTERVAL_MS }, reload);
  process.on("SIGHUP", reload);
}

/** A second signal finds no listener, and ends the process at once. */
function nextSignal(): Promise<void> {
  return new Promise((resolve) => {
    const stop = () => {
      process.off("SIGINT", stop).off("SIGTERM", stop);
      resolve();
    };
    process.on("SIGINT", stop).on("SIGTERM", stop);
  });
}

function greeting(
  url: string,
  consoleLink: string,
  upstream: URL | undefined,
  { mode, upstreams, routes }: ResolvedPolicy,
): string {
  const [model = "gpt-4o-mini"] = Object.keys(routes);
  const body = { model, messages: [{ role: "user", content: "Write a short note to ida@example.org" }] };
  const named = [...Object.keys(upstreams), ...(upstream ? [upstream.origin + upstream.pathname] : [])];
  return `Sallyport is listening on ${url} (${mode} mode), in front of ${named.join(", ") || "OpenAI and Anthropic"}

Open the console:
  ${consoleLink}

Point your client at it:
  export OPENAI_BASE_URL=${url}/v1
  export ANTHROPIC_BASE_URL=${url}

Or try:
  curl ${url}/v1/chat/completions -H "Authorization: Bearer $OPENAI_API_KEY" -d '${JSON.stringify(body)}'
`;
}
