import { unwatchFile, watchFile } from "node:fs";
import { SallyportError } from "../core/errors.ts";
import type { ExchangeReport } from "../gateway/relay/report.ts";
import { type Gateway, startGateway } from "../gateway/server.ts";
import type { Guard } from "../guard/guard.ts";
import { isPresetName } from "../policy/resolve.ts";
import { baseUrlProblem } from "../policy/routing-schema.ts";
import type { Policy, ResolvedPolicy } from "../policy/schema.ts";
import { openGuard } from "./load-guard.ts";
import { defaultSource, loadPolicy, type PolicyFlags, readText } from "./load-policy.ts";
import { CommandError, causeOf, complain, DONE } from "./status.ts";

const WATCH_INTERVAL_MS = 500;

interface ServeFlags extends PolicyFlags {
  host: string;
  port: string;
  upstream?: string;
}

export async function serve({ policy: source = defaultSource(), ...flags }: ServeFlags): Promise<number> {
  const { host, shadow } = flags;
  const port = /^\d+$/.test(flags.port) ? Number(flags.port) : -1;
  if (port < 0 || port > 65_535) throw new CommandError("--port must be a number from 0 to 65535.");
  const upstream = flags.upstream === undefined ? undefined : parseUpstream(flags.upstream);
  const load = () => loadPolicy({ policy: source, shadow });
  const guard = await openGuard(await load());
  // Budgets, marks and rate limits outlast a reload.
  const open = (policy: Policy) => openGuard(policy, { store: guard.store });
  if (upstream && Object.keys(guard.policy.routes).length > 0) complain("--upstream is unused: the policy has routes");

  const gateway = await startGateway({ guard, openGuard: open, upstream, host, port, onExchange }).catch((error) => {
    if (error instanceof SallyportError) throw error;
    const cause = error.code === "EADDRINUSE" ? "it is in use" : causeOf(error);
    throw new CommandError(`Cannot listen on ${host}, port ${port}: ${cause}. Choose another with --host or --port.`);
  });
  const stopped = nextSignal();
  if (!isPresetName(source)) keepCurrent(gateway, source, async () => open(await load()));
  process.stdout.write(greeting(gateway.url, upstream, guard.policy));
  await stopped;
  unwatchFile(source);
  await gateway.close();
  return DONE;
}

/** Prints what leaves no trace in a reply: a use of consent, and what shadow mode let through. */
function onExchange({ consent, route, wouldBlock, decisions }: ExchangeReport): void {
  if (consent === "used")
    complain(`with the caller's consent, a confidential request for ${route ?? "a model"} went to a Frontier model`);
  for (const scanner of wouldBlock) complain(`"${scanner}" would have blocked a request or its reply`);
  for (const { wouldBe, violation } of decisions)
    if (wouldBe) complain(`${violation?.layer} would have answered "${wouldBe}" to a tool call. ${violation?.message}`);
}

function parseUpstream(text: string): URL {
  const problem = baseUrlProblem(text);
  if (problem !== undefined) throw new CommandError(`--upstream ${problem}`);
  return new URL(text);
}

/** Reloads when the file changes, and on SIGHUP. Polling also sees a file that is replaced, or behind a link. */
function keepCurrent(gateway: Gateway, file: string, load: () => Promise<Guard>): void {
  let reloaded = Promise.resolve();
  const reload = () => {
    reloaded = reloaded.then(async () => {
      try {
        // An editor may empty a file before it writes it.
        if (readText(file).trim() === "") throw new CommandError(`${file} is empty.`);
        await gateway.reload(await load());
        complain(`reloaded the policy in ${file}`);
      } catch (error) {
        complain(`the policy was not reloaded, and the old one still holds.\n${causeOf(error)}`);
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

function greeting(url: string, upstream: URL | undefined, { mode, upstreams, routes }: ResolvedPolicy): string {
  const [model = "gpt-4o-mini"] = Object.keys(routes);
  const body = { model, messages: [{ role: "user", content: "Write a short note to ida@example.org" }] };
  const named = [...Object.keys(upstreams), ...(upstream ? [upstream.origin + upstream.pathname] : [])];
  return `Sallyport is listening on ${url} (${mode} mode), in front of ${named.join(", ") || "OpenAI and Anthropic"}

Point your client at it:
  export OPENAI_BASE_URL=${url}/v1
  export ANTHROPIC_BASE_URL=${url}

Or try:
  curl ${url}/v1/chat/completions -H "Authorization: Bearer $OPENAI_API_KEY" -d '${JSON.stringify(body)}'
`;
}
