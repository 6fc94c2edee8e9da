import { PolicyError, suggest } from "../policy/problems.ts";
import { splitModelId, type UpstreamPolicy } from "../policy/routing-schema.ts";
import type { ResolvedPolicy } from "../policy/schema.ts";
import { ANTHROPIC, OPENAI, type Provider } from "../protocols/providers.ts";
import type { Route } from "../routing/plan.ts";
import { modelsOf, type TieredModel } from "../routing/tiers.ts";
import type { Caller } from "./callers.ts";
import { HttpError } from "./http-error.ts";

export interface Upstream extends Omit<UpstreamPolicy, "url" | "apiKeyEnv"> {
  readonly name: string;
  readonly origin: string;
  /** Without a slash at its end. */
  readonly path: string;
  readonly query: readonly string[];
  readonly apiKey?: string | undefined;
}

export interface Candidate extends TieredModel {
  readonly upstream: Upstream;
  /** The name that the upstream knows it by. Without one, the request's `model` stays. */
  readonly model: string | undefined;
}

export interface NamedRoute extends Route<Candidate> {
  readonly name: string | undefined;
  readonly allowConsent: boolean;
}

export type Environment = Readonly<Record<string, string | undefined>>;

const PROVIDERS = [OPENAI, ANTHROPIC];
/** As long as providers' clients wait, since a reasoning model can be silent for minutes. */
const UNNAMED = { tier: "frontier", originals: false, timeoutSeconds: 600 } as const;

/** Where a request's `model` leads. */
export class Destinations {
  readonly upstreams: ReadonlyMap<string, Upstream>;
  readonly hasConfidential: boolean;
  readonly hasOriginals: boolean;
  private readonly routes = new Map<string, NamedRoute>();
  /** For a model that names no upstream. Undefined where several could be meant. */
  private readonly defaults = new Map<Provider, Upstream | undefined>();

  /** `defaultUrl` stands in for the providers' own URLs. */
  constructor(policy: ResolvedPolicy, defaultUrl: URL | undefined, environment: Environment) {
    const named = Object.entries(policy.upstreams).map(([name, each]) => upstreamOf(name, each, environment));
    this.upstreams = new Map(named.map((upstream) => [upstream.name, upstream]));
    this.hasConfidential = named.some(({ tier }) => tier === "confidential");
    this.hasOriginals = named.some(({ originals }) => originals);
    for (const provider of PROVIDERS) {
      const fitting = named.filter(({ api }) => api === undefined || api === provider.name);
      const url = defaultUrl?.href ?? (named.length === 0 ? provider.baseUrl : undefined);
      const only = fitting.length === 1 ? fitting[0] : undefined;
      this.defaults.set(provider, url === undefined ? only : upstreamOf("", { ...UNNAMED, url }, environment));
    }
    const candidate = (id: string) => this.candidate(id)!;
    for (const [name, { primary, fallback, fusion, judge, allowConsent }] of Object.entries(policy.routes)) {
      this.routes.set(name, {
        name,
        allowConsent,
        primary: candidate(primary),
        fallback: fallback.map(candidate),
        fusion: fusion.map(candidate),
        judge: judge === undefined ? undefined : candidate(judge),
      });
    }
  }

  /** The routes that a caller may use, or undefined if the policy has none. */
  routeNames({ key }: Caller): string[] | undefined {
    return this.routes.size === 0 ? undefined : (key?.routes ?? [...this.routes.keys()]);
  }

  routeFor(model: unknown, provider: Provider, caller: Caller): NamedRoute {
    const names = this.routeNames(caller);
    if (names === undefined) {
      const primary = (typeof model === "string" && this.candidate(model)) || this.defaultCandidate(provider);
      return { name: undefined, allowConsent: true, primary, fallback: [], fusion: [] };
    }
    const route = names.includes(model as string) ? this.routes.get(model as string) : undefined;
    if (route === undefined)
      throw new HttpError(404, "unknown_model", `"model" names no route. ${suggest(model, names)}`);
    const misfit = modelsOf(route).find(({ upstream }) => (upstream.api ?? provider.name) !== provider.name);
    if (misfit === undefined) return route;
    const message = `"${misfit.id}" speaks only the ${misfit.upstream.api} API, and the gateway does not translate.`;
    throw new HttpError(400, "bad_input", message);
  }

  defaultCandidate(provider: Provider): Candidate {
    const upstream = this.defaults.get(provider);
    if (upstream !== undefined)
      return { id: upstream.name || "default", tier: upstream.tier, upstream, model: undefined };
    const names = [...this.upstreams.keys()].join(", ");
    throw new HttpError(404, "unknown_model", `Write "model" as upstream/model. The upstreams are: ${names}.`);
  }

  private candidate(id: string): Candidate | undefined {
    const [name, model] = splitModelId(id);
    const upstream = this.upstreams.get(name);
    return upstream && { id, tier: upstream.tier, upstream, model };
  }
}

function upstreamOf(name: string, { url, apiKeyEnv, ...settings }: UpstreamPolicy, environment: Environment): Upstream {
  const { origin, pathname, search } = new URL(url);
  const apiKey = apiKeyEnv === undefined ? undefined : environment[apiKeyEnv]?.trim();
  if (apiKeyEnv !== undefined && !apiKey) {
    const message = "The environment variable that it names is not set.";
    throw new PolicyError([{ path: ["upstreams", name, "apiKeyEnv"], message }]);
  }
  const api = settings.api ?? PROVIDERS.find(({ baseUrl }) => new URL(baseUrl).origin === origin)?.name;
  const query = search === "" ? [] : [search.slice(1)];
  return { ...settings, name, api, origin, path: pathname.replace(/\/+$/, ""), query, apiKey };
}

/** A caller's provider key belongs to the upstreams marked for it, or else to the primary's. */
export function getsCallerKey(route: Route<Candidate>, upstream: Upstream): boolean {
  if (upstream.apiKey !== undefined || upstream.callerKey !== undefined) return upstream.callerKey === true;
  return upstream === route.primary.upstream && !modelsOf(route).some((other) => other.upstream.callerKey);
}
