import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { Agent } from "undici";
import { SallyportError } from "../core/errors.ts";
import type { Guard } from "../guard/guard.ts";
import { Health } from "../routing/health.ts";
import { Callers, type OpenGuard } from "./callers.ts";
import { DecisionApi } from "./decisions/api.ts";
import { Destinations, type Environment } from "./destinations.ts";
import { handle, type Site } from "./handler.ts";
import { isLoopback } from "./http/origin.ts";
import type { Operations } from "./operations.ts";
import { readiness } from "./readiness.ts";
import { Refusals } from "./refusals.ts";
import type { ExchangeReport } from "./relay/report.ts";
import { Reservations } from "./relay/reservations.ts";

export interface GatewayOptions {
  /** Its policy names the upstreams, routes and keys. */
  readonly guard: Guard;
  readonly openGuard: OpenGuard;
  /** A base URL, such as `http://localhost:11434/v1`, for models that the policy does not place. */
  readonly upstream?: URL | undefined;
  /** Defaults to 127.0.0.1. Any address but loopback needs keys. */
  readonly host?: string;
  /** 0 picks a free one. */
  readonly port: number;
  /** Holds the upstreams' keys. Defaults to the process's own. */
  readonly environment?: Environment;
  /** Called once for each request for a model, when it is over. */
  readonly onExchange?: (report: ExchangeReport) => void;
  /** Without them there is no console and there are no metrics. */
  readonly operations?: Operations;
}

export interface Gateway {
  readonly url: string;
  /** Serves later requests with another guard, which should share the store. If this throws, nothing has changed. */
  reload(guard: Guard): Promise<void>;
  /** Stops taking requests, and waits for those in progress. Calls that wait for approval are refused. */
  close(): Promise<void>;
}

/** Longer than a load balancer keeps an idle connection, so that it is never the gateway that closes one in use. */
const KEEP_ALIVE_MS = 65_000;

export async function startGateway(options: GatewayOptions): Promise<Gateway> {
  const { host = "127.0.0.1", environment = process.env, onExchange, operations } = options;
  const dispatcher = new Agent();
  const lasting = {
    host,
    dispatcher,
    onExchange,
    health: new Health(),
    reservations: new Reservations(),
    decisions: new DecisionApi(),
    operations,
    refusals: new Refusals(operations),
    assertReady: readiness(options.guard.store, operations?.observer),
  };

  async function siteFor(guard: Guard): Promise<Site> {
    const callers = await Callers.of(guard, options.openGuard);
    if (!callers.needKeys && !isLoopback(host))
      throw refusal(`To listen on ${host}, the policy must have keys. Make one with: sallyport keys add NAME`);
    const destinations = new Destinations(guard.policy, options.upstream, environment);
    return { ...lasting, guard, callers, destinations };
  }

  let site = await siteFor(options.guard);
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    if (operations?.around === undefined) void handle(site, request, response);
    else operations.around(request.headers, () => void handle(site, request, response));
  });
  await once(server.listen(options.port, host), "listening");

  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async reload(guard) {
      // A file that is half written looks like these, and would open the gateway or send requests elsewhere.
      if (site.callers.needKeys && Object.keys(guard.policy.keys).length === 0) {
        site.callers.revokeAll();
        throw refusal("The last key is gone, so every request is refused. Add a key, or restart to serve without.");
      }
      const next = await siteFor(guard);
      if (site.destinations.upstreams.size > 0 && next.destinations.upstreams.size === 0)
        throw refusal("Removing the last upstream needs a restart.");
      site = next;
    },
    async close() {
      const closed = once(server.close(), "close");
      operations?.approvals.close();
      // A connection that is kept alive goes idle when its last reply ends.
      const sweep = setInterval(() => server.closeIdleConnections(), 50);
      await closed;
      clearInterval(sweep);
      await dispatcher.destroy();
    },
  };
}

function refusal(message: string): SallyportError {
  return new SallyportError("BAD_POLICY", message);
}
