import * as v from "valibot";
import { isObject } from "../core/object.ts";
import { Pattern } from "../text/scanners/pattern.ts";
import { gatewayProblems } from "./gateway-problems.ts";
import { PRESETS } from "./presets.ts";
import { PolicyError, type Problem, problemOf, suggest } from "./problems.ts";
import { PRESET_NAMES, type PresetName, policySchema, type ResolvedPolicy } from "./schema.ts";

export function isPresetName(name: unknown): name is PresetName {
  return PRESET_NAMES.includes(name as PresetName);
}

/** Checks a policy or a preset's name, and fills in all that it leaves out. Throws a `PolicyError`. */
export function resolvePolicy(policy: unknown): ResolvedPolicy {
  if (typeof policy === "string" && !isPresetName(policy)) {
    throw new PolicyError([{ path: [], message: `There is no such preset. ${suggest(policy, PRESET_NAMES)}` }]);
  }
  const given = typeof policy === "string" ? { extends: policy } : policy;
  if (!isObject(given)) throw new PolicyError([{ path: [], message: "A policy must be a map of keys and values." }]);
  const preset = isPresetName(given.extends) ? PRESETS[given.extends] : {};
  const result = v.safeParse(policySchema, merge(preset, given));
  const problems = result.success
    ? [...patternProblems(result.output), ...gatewayProblems(result.output), ...keyPolicyProblems(result.output)]
    : result.issues.map((issue) => problemOf(issue, policySchema));
  // A mistyped key is also a missing one, and the suggestion says more.
  if (!result.success || problems.length > 0)
    throw new PolicyError(
      problems.sort((a, b) => Number(b.message.startsWith("Unknown")) - Number(a.message.startsWith("Unknown"))),
    );
  return result.output;
}

/** The policy for one gateway key: the main one, then what the key's preset changes, then the key's own settings. */
export function policyOfKey(policy: ResolvedPolicy, name: string): ResolvedPolicy {
  const { policy: own = {}, budget } = policy.keys[name]!;
  const preset = isPresetName(own.extends) ? PRESETS[own.extends] : {};
  const changes = [preset, own, budget && { budgets: { key: budget } }];
  return resolvePolicy(changes.reduce(merge, { ...policy, keys: {} }));
}

function keyPolicyProblems(policy: ResolvedPolicy): Problem[] {
  return Object.keys(policy.keys).flatMap((name) => {
    try {
      if (policy.keys[name]!.policy !== undefined) policyOfKey({ ...policy, upstreams: {}, routes: {} }, name);
      return [];
    } catch (error) {
      const { problems } = error as PolicyError;
      return problems.map((problem) => ({ ...problem, path: ["keys", name, "policy", ...problem.path] }));
    }
  });
}

/** Maps are merged key by key. Anything else replaces what the preset has. */
function merge(base: unknown, given: unknown): unknown {
  if (!isObject(base) || !isObject(given)) return given === undefined ? base : given;
  return Object.fromEntries(Object.keys({ ...base, ...given }).map((key) => [key, merge(base[key], given[key])]));
}

function patternProblems({ scanners, airlock }: ResolvedPolicy): Problem[] {
  return [
    ...badPatterns(["scanners", "regex", "patterns"], scanners.regex?.patterns ?? []),
    ...badPatterns(["airlock", "rce", "patterns"], airlock.rce.patterns),
  ];
}

function badPatterns(
  path: readonly string[],
  patterns: readonly { pattern: string; ignoreCase: boolean }[],
): Problem[] {
  return patterns.flatMap(({ pattern, ignoreCase }, index) => {
    try {
      new Pattern("", pattern, ignoreCase);
      return [];
    } catch (error) {
      const cause = (error as Error).message.replace(/^Invalid regular expression: \/.*\/\w*: /s, "");
      const help = pattern.startsWith("(?i)") ? " Use ignoreCase: true in place of (?i)." : "";
      return [{ path: [...path, index, "pattern"], message: `Bad pattern: ${cause}.${help}` }];
    }
  });
}
