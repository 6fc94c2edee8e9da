import { PII_TYPES } from "../text/pii/types.ts";
import { type Problem, suggest } from "./problems.ts";
import { baseUrlProblem, type RoutePolicy, splitModelId } from "./routing-schema.ts";
import type { ResolvedPolicy } from "./schema.ts";

/** Sections that describe the gateway as a whole, which no key can change. */
const SHARED_SECTIONS = ["upstreams", "routes", "keys", "gateway", "store", "audit"];

/** What the schema cannot see: how upstreams, routes and keys refer to each other. */
export function gatewayProblems(policy: ResolvedPolicy): Problem[] {
  const routes = Object.entries(policy.routes).flatMap(([name, route]) => [...routeProblems(policy, name, route)]);
  return [...upstreamProblems(policy), ...routes, ...tierProblems(policy), ...keyProblems(policy)];
}

function* upstreamProblems({ upstreams }: ResolvedPolicy): Generator<Problem> {
  for (const [name, { url, tier, originals, apiKeyEnv, callerKey }] of Object.entries(upstreams)) {
    const at = (key: string, message: string): Problem => ({ path: ["upstreams", name, key], message });
    const urlProblem = baseUrlProblem(url);
    if (name.includes("/")) yield { path: ["upstreams", name], message: "Its name must hold no slash." };
    if (urlProblem !== undefined) yield at("url", `It ${urlProblem}`);
    if (originals && tier !== "confidential") yield at("originals", "Only a Confidential upstream may get originals.");
    if (callerKey && apiKeyEnv !== undefined) yield at("callerKey", "Choose either this or apiKeyEnv.");
  }
}

function* routeProblems({ upstreams }: ResolvedPolicy, name: string, route: RoutePolicy): Generator<Problem> {
  const names = Object.keys(upstreams);
  for (const key of ["primary", "fallback", "fusion", "judge"] as const) {
    const unknown = [route[key] ?? []]
      .flat()
      .map((id) => splitModelId(id)[0])
      .find((upstream) => !names.includes(upstream));
    if (unknown === undefined) continue;
    const help = names.length === 0 ? "Add it under upstreams." : suggest(unknown, names);
    yield { path: ["routes", name, key], message: `There is no such upstream. ${help}` };
  }
  if (route.judge !== undefined && route.fusion.length === 0)
    yield { path: ["routes", name, "judge"], message: "A judge needs fusion candidates whose answers it can merge." };
}

/** A type that is never found would let through what it was meant to keep back. */
function* tierProblems({
  tiers,
  scanners: { pii, secrets, names, regex, banSubstrings },
}: ResolvedPolicy): Generator<Problem> {
  const found = [
    ...(pii.enabled ? PII_TYPES.filter((type) => pii.types[type] !== false) : []),
    ...(names?.enabled ? (["PERSON", "ADDRESS"] as const).filter((type) => names.types[type] !== false) : []),
    ...(secrets.enabled ? ["SECRET"] : []),
    ...(regex?.enabled ? regex.patterns.map(({ label }) => label) : []),
    ...(banSubstrings?.enabled ? ["BANNED_SUBSTRING"] : []),
  ];
  for (const [index, type] of tiers.confidentialTypes.entries()) {
    if (found.includes(type)) continue;
    const message = `This policy finds no such type. ${suggest(type, found)}`;
    yield { path: ["tiers", "confidentialTypes", index], message };
  }
}

function* keyProblems({ keys, routes }: ResolvedPolicy): Generator<Problem> {
  const hashes = new Set<string>();
  for (const [name, key] of Object.entries(keys)) {
    if (hashes.has(key.hash)) yield { path: ["keys", name, "hash"], message: "Another key has the same hash." };
    hashes.add(key.hash);
    for (const [index, route] of (key.routes ?? []).entries()) {
      if (Object.hasOwn(routes, route)) continue;
      const message = `There is no such route. ${suggest(route, Object.keys(routes))}`;
      yield { path: ["keys", name, "routes", index], message };
    }
    for (const section of SHARED_SECTIONS.filter((each) => key.policy?.[each] !== undefined))
      yield { path: ["keys", name, "policy", section], message: "All keys share this section. Set it at the top." };
  }
}
