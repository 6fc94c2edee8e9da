import { LAYERS, type Layer, levelOf, type Violation } from "../../core/decision.ts";
import type { AirlockSettings, LayerSettings, Mode } from "../settings.ts";
import { RULES, type Rule, type RuleId } from "./index.ts";

/** A rule that fired, as this policy has it. */
export interface Hit extends Rule {
  readonly action: "ask" | "deny";
  /** False in shadow mode. */
  readonly enforced: boolean;
  readonly detail?: string;
}

/** Rules report; this says what a policy makes of each. */
export class RuleBook {
  private readonly hits = new Map<RuleId, Hit>();
  private readonly modes: Readonly<Record<Layer, Mode | "off">>;

  constructor({ mode, airlock }: AirlockSettings) {
    const modeOf = (layer: LayerSettings) => (layer.enabled ? (layer.mode ?? mode) : "off");
    this.modes = {
      input: "enforce",
      "tool-policy": mode,
      "behavioral-drift": modeOf(airlock.behavioralDrift),
      "schema-drift": modeOf(airlock.schemaDrift),
      rce: modeOf(airlock.rce),
      velocity: modeOf(airlock.velocity),
      exfiltration: modeOf(airlock.exfiltration),
      flow: modeOf(airlock.flow),
    };
    for (const rule of RULES) {
      const action = airlock.rules[rule.id] ?? rule.action;
      const layerMode = rule.fixed ? "enforce" : this.modes[rule.layer];
      if (action === "allow" || layerMode === "off") continue;
      this.hits.set(rule.id, { ...rule, action, enforced: layerMode === "enforce" });
    }
  }

  modeOf(layer: Layer): Mode | "off" {
    return this.modes[layer];
  }

  isOn(rule: RuleId): boolean {
    return this.hits.has(rule);
  }

  /** Adds the rule to `hits`, unless it is off or there already. */
  report(hits: Hit[], rule: RuleId, detail?: string): void {
    const hit = this.hits.get(rule);
    if (hit === undefined || hits.some(({ id }) => id === rule)) return;
    hits.push(detail === undefined ? hit : { ...hit, detail });
  }
}

export const isDenial = ({ action, enforced }: Hit): boolean => enforced && action === "deny";

/** In the order of the layers, and within one the gravest first. The first denial ends the list. */
export function inOrder(hits: readonly Hit[]): Hit[] {
  const sorted = hits.toSorted((a, b) => LAYERS.indexOf(a.layer) - LAYERS.indexOf(b.layer) || gravity(b) - gravity(a));
  const denial = sorted.findIndex(isDenial);
  return denial < 0 ? sorted : sorted.slice(0, denial + 1);
}

const gravity = ({ score, fixed }: Hit): number => (fixed ? 100 : 0) + score;

/** `conceal` takes protected values out of the detail. */
export function violationOf(hit: Hit, conceal: (detail: string) => string): Violation {
  const { id, layer, score, detail } = hit;
  const problem = hit.problem.replace("{}", () => (detail ? ` (${conceal(detail)})` : ""));
  return { layer, rule: id, score, level: levelOf(score), message: `${problem}; ${hit.remedy}.` };
}
