import { BoundedCache } from "../../core/bounded-cache.ts";
import { fingerprintText } from "../arguments/fingerprint.ts";
import { type ArgumentKind, kindFromName } from "../arguments/kinds.ts";
import type { RuleId } from "../rules/index.ts";
import type { ToolSettings } from "../settings.ts";
import { matchesAny, valuesFor } from "./glob.ts";
import { type Traits, traitsOf } from "./traits.ts";

export interface NamedKind {
  readonly kind: ArgumentKind;
  /** The policy said so, which a schema cannot overrule. */
  readonly stated: boolean;
}

/** All that follows from a tool's name and the policy, worked out once. */
export class ToolProfile {
  readonly name: string;
  readonly fingerprint: number;
  readonly traits: Traits;
  readonly priceCents: number | undefined;
  readonly costly: boolean;
  readonly trusted: boolean;
  readonly hasSideEffects: boolean;
  readonly kinds: BoundedCache<NamedKind>;
  /** The rule that makes every call of it ask. */
  readonly asks: RuleId | undefined;
  private readonly refusal: RuleId | undefined;

  constructor(name: string, tools: ToolSettings, seed: number) {
    const listed = (globs: readonly string[]) => matchesAny(globs, name);
    const reversible = listed(tools.reversible);
    const traits = traitsOf(name);
    const stated = valuesFor(tools.arguments, name);
    this.name = name;
    this.fingerprint = fingerprintText(name, seed);
    this.traits = traits;
    this.priceCents = valuesFor(tools.prices, name)[0];
    this.costly = !reversible && listed(tools.costly);
    this.trusted = listed(tools.trusted);
    this.hasSideEffects = listed(tools.sideEffects) || !(traits.readOnly || listed(tools.readOnly));
    this.kinds = new BoundedCache(256, (argument) => {
      const [kind] = stated.flatMap((kinds) => valuesFor(kinds, argument));
      return { kind: kind ?? kindFromName(argument, traits), stated: kind !== undefined };
    });
    if (!reversible && listed(tools.irreversible)) this.asks = "irreversible-tool";
    else if (listed(tools.ask)) this.asks = "ask-tool";
    if (listed(tools.deny)) this.refusal = "denied-tool";
    else if (listed(tools.ask) || listed(tools.allow ?? [])) this.refusal = undefined;
    else this.refusal = tools.allow === undefined ? "undeclared-tool" : "unlisted-tool";
  }

  /** The rule that denies every call of it. */
  refusalWhen(declared: boolean): RuleId | undefined {
    return declared && this.refusal === "undeclared-tool" ? undefined : this.refusal;
  }
}
