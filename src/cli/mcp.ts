import { basename } from "node:path";
import { lineWriter, readMessages } from "../adapters/mcp/framing.ts";
import { errorMessage, PARSE_ERROR } from "../adapters/mcp/json-rpc.ts";
import { Pins } from "../adapters/mcp/pins.ts";
import { McpProxy } from "../adapters/mcp/proxy.ts";
import type { ServerTransport } from "../adapters/mcp/transport.ts";
import type { Guard } from "../guard/guard.ts";
import { loadOneWayPolicy, type OneWayFlags } from "./one-way-policy.ts";
import { openServices } from "./services.ts";
import { CommandError, causeOf, complain, FAILED } from "./status.ts";

interface McpFlags extends OneWayFlags {
  url?: string;
  header?: string[];
  name?: string;
}

export async function mcp(command: string[], flags: McpFlags): Promise<number> {
  if (command.length > 0 === (flags.url !== undefined))
    throw new CommandError("Name one server: sallyport mcp -- COMMAND…, or sallyport mcp --url URL.");
  if (flags.header !== undefined && flags.url === undefined) throw new CommandError("--header goes with --url.");
  if (flags.name !== undefined && !/^\w[\w.-]{0,63}$/.test(flags.name))
    throw new CommandError("--name takes up to 64 letters, digits, dots, hyphens and underscores.");
  const policy = await loadOneWayPolicy(flags);
  const services = await openServices(policy);
  try {
    return await relay(await services.guardFor(policy), command, flags);
  } finally {
    await services.close();
  }
}

async function relay(guard: Guard, command: string[], flags: McpFlags): Promise<number> {
  const pins = new Pins(guard.store, flags.name ?? nameOf(guard, flags.url ? [flags.url] : command));
  const server = await (flags.url === undefined
    ? start(command)
    : connect(flags.url, flags.header ?? [], (tool) => proxy.catalog.get(tool)?.definition.inputSchema));
  const toClient = lineWriter(process.stdout);
  const proxy: McpProxy = new McpProxy({ guard, pins, toClient, toServer: server.send, log: complain });

  const fail = (error: unknown): number => {
    complain(causeOf(error));
    server.close("SIGTERM");
    return FAILED;
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => server.close(signal));
  const ended = server.listen((message) => proxy.fromServer(message)).catch(fail);
  const onJunk = () => toClient(errorMessage(null, PARSE_ERROR, "[Sallyport] That line is not a JSON-RPC message."));
  let clientStatus: number | undefined;
  const served = readMessages(process.stdin, (message) => proxy.fromClient(message), onJunk).then(
    async () => {
      await proxy.clientEnded();
      server.close();
      return ended;
    },
    (error) => {
      clientStatus = fail(error);
      return ended;
    },
  );
  const status = await Promise.race([ended, served]);
  await new Promise((flushed) => process.stdout.write("", flushed));
  return clientStatus ?? status;
}

/** A command line or a URL may hold a credential, so only a word of it is shown. */
function nameOf(guard: Guard, words: readonly string[]): string {
  const [first = ""] = words;
  const word = /^https?:/.test(first) && URL.canParse(first) ? new URL(first).hostname : basename(first);
  return `${word.replace(/[^\w.-]/g, "_")}-${guard.digest(JSON.stringify(words)).slice(0, 8)}`;
}

async function start(command: string[]): Promise<ServerTransport> {
  const { stdioTransport } = await import("../adapters/mcp/stdio-transport.ts");
  return stdioTransport(command, complain).catch((error) => {
    throw new CommandError(`Cannot start ${command[0]}: ${causeOf(error)}.`);
  });
}

async function connect(address: string, headers: string[], inputSchemaOf: (tool: unknown) => unknown) {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url === undefined || !/^https?:$/.test(url.protocol)) throw new CommandError("--url must be an http(s) URL.");
  if (url.username !== "") throw new CommandError("--url must hold no login. Give credentials with --header.");
  const { HttpTransport } = await import("../adapters/mcp/http-transport.ts");
  return new HttpTransport({ url, headers: Object.fromEntries(headers.map(parseHeader)), inputSchemaOf });
}

/** Hosts start a server without a shell, so variables are filled in here. */
function parseHeader(text: string): [string, string] {
  const [, name, template] = /^([\w-]+):(.*)$/.exec(text) ?? [];
  if (name === undefined) throw new CommandError('--header must look like "Name: value".');
  const value = template!.trim().replace(/\$\{(\w+)\}/g, (_, variable: string) => {
    if (!process.env[variable]) throw new CommandError(`The header ${name} needs ${variable}, which is not set.`);
    return process.env[variable].trim();
  });
  if (/[^ -~]/.test(value)) throw new CommandError(`The header ${name} must be one line of ASCII.`);
  return [name.toLowerCase(), value];
}
