import { differenceOf, whyHeld } from "../adapters/mcp/describe-pin.ts";
import { type Pin, Pins } from "../adapters/mcp/pins.ts";
import { printable } from "../adapters/printable.ts";
import type { Store } from "../core/store.ts";
import { suggest } from "../policy/problems.ts";
import { loadPolicy, type PolicyFlags } from "./load-policy.ts";
import { openStore } from "./open-store.ts";
import { BLOCKED, CommandError, DONE } from "./status.ts";

const describe = (pin: Pin): string =>
  `  ${printable(JSON.stringify(pin.name))}: ${whyHeld(pin)}\n${differenceOf(pin).replace(/^/gm, "    ")}\n`;

export const listPins = (flags: PolicyFlags): Promise<number> => withStore(flags, list);

export const acceptPins = (server: string, tools: string[], flags: PolicyFlags): Promise<number> =>
  withStore(flags, (store) => accept(store, server, tools));

async function withStore(flags: PolicyFlags, work: (store: Store) => Promise<number>): Promise<number> {
  const store = await openStore(await loadPolicy(flags));
  return work(store).finally(() => store.close());
}

async function list(store: Store): Promise<number> {
  const servers = await Pins.servers(store);
  let status = DONE;
  if (servers.length === 0) process.stdout.write("No MCP server has listed its tools yet.\n");
  for (const server of servers) {
    const pins = await new Pins(store, server).all();
    const held = pins.filter((pin) => pin.held !== undefined);
    process.stdout.write(`${server}: ${pins.length - held.length} pinned, ${held.length} held\n`);
    if (held.length === 0) continue;
    process.stdout.write(`${held.map(describe).join("")}  To accept: sallyport pins accept ${server} [TOOL…]\n`);
    status = BLOCKED;
  }
  return status;
}

async function accept(store: Store, server: string, tools: string[]): Promise<number> {
  const servers = await Pins.servers(store);
  if (!servers.includes(server))
    throw new CommandError(`No server is named ${server}. ${servers.length > 0 ? suggest(server, servers) : ""}`);
  const pins = new Pins(store, server);
  const held = (await pins.all()).filter((pin) => pin.held !== undefined).map(({ name }) => name);
  const stranger = tools.find((tool) => !held.includes(tool));
  if (stranger !== undefined) throw new CommandError(`${server} has no held tool named ${stranger}.`);
  const accepted = await pins.accept(({ name }) => tools.length === 0 || tools.includes(name));
  process.stdout.write(accepted.length === 0 ? "Nothing is held.\n" : `Accepted:\n${accepted.map(describe).join("")}`);
  return DONE;
}
