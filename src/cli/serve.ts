import { startGateway } from "../gateway/server.ts";
import { loadGuard } from "./load-guard.ts";
import type { PolicyFlags } from "./load-policy.ts";
import { CommandError, causeOf, DONE } from "./status.ts";

export async function serve(flags: PolicyFlags & { port: string; upstream: string }): Promise<number> {
  const port = /^\d+$/.test(flags.port) ? Number(flags.port) : -1;
  if (port < 0 || port > 65_535) throw new CommandError("--port must be a number from 0 to 65535.");
  const upstream = parseUpstream(flags.upstream);
  const guard = await loadGuard(flags);
  const gateway = await startGateway({ guard, upstream, port }).catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === "EADDRINUSE" ? "it is in use" : causeOf(error);
    throw new CommandError(`Cannot listen on port ${port}: ${cause}. Choose another with --port.`);
  });
  const stopped = nextSignal();
  process.stdout.write(greeting(gateway.url, upstream, guard.policy.mode));
  await stopped;
  await gateway.close();
  return DONE;
}

function parseUpstream(text: string): URL {
  const url = URL.parse(text);
  if (url === null || !/^https?:$/.test(url.protocol))
    throw new CommandError("--upstream must be a base URL, such as http://localhost:11434/v1.");
  if (url.username || url.password)
    throw new CommandError("--upstream must hold no credentials. The caller's Authorization header is passed on.");
  return url;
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

function greeting(url: string, upstream: URL, mode: string): string {
  const body = { model: "gpt-4o-mini", messages: [{ role: "user", content: "Write a short note to ida@example.org" }] };
  return `Sallyport is listening on ${url} (${mode} mode), in front of ${upstream.origin}${upstream.pathname}

Point your client at it:
  export OPENAI_BASE_URL=${url}/v1

Or try:
  curl ${url}/v1/chat/completions -H "Authorization: Bearer $OPENAI_API_KEY" -d '${JSON.stringify(body)}'
`;
}
