import { RuleBook } from "../../airlock/rules/rule-book.ts";
import { type Decision, LAYERS, type Layer, type Violation } from "../../core/decision.ts";
import type { Role } from "../../core/finding.ts";
import type { JsonObject } from "../../core/object.ts";
import type { ScanResult } from "../../core/scanning.ts";
import type { Guard } from "../../guard/guard.ts";

export interface LayerVerdict {
  layer: Layer;
  /** `unarmed`: it needs a schema or an agent's history. `skipped`: an earlier layer denied the call. */
  verdict: "passed" | "fired" | "shadow" | "off" | "unarmed" | "skipped";
  violations: Violation[];
}

export interface Trial {
  scan?: ScanResult;
  decision?: Pick<Decision, "action" | "wouldBe" | "input">;
  layers?: LayerVerdict[];
}

/** Guards a text, and then a call if there is one, in a run that calls no model and leaves no trace. */
export async function tryOut(guard: Guard, { text, role, tool, input }: JsonObject): Promise<Trial> {
  const run = guard.rehearse({ scope: "playground" });
  const scan = text === undefined ? undefined : await run.input(text as string, { role: role as Role });
  if (tool === undefined) return { scan };
  run.declareTools([{ name: tool as string }]);
  const decision = await run.inspect({ tool: tool as string, input });
  const armed = run.coverage().find((each) => each.tool === tool)!.layers;
  const rules = new RuleBook(guard.policy);
  const last = decision.action === "deny" ? LAYERS.indexOf(decision.violation!.layer) : Infinity;
  const layers = LAYERS.map((layer, index): LayerVerdict => {
    const violations = decision.violations?.filter((each) => each.layer === layer) ?? [];
    const mode = layer === "input" ? "enforce" : armed[layer];
    const isHeld =
      rules.modeOf(layer) === "enforce" || (decision.action !== "allow" && decision.violation?.layer === layer);
    if (violations.length > 0) return { layer, violations, verdict: isHeld ? "fired" : "shadow" };
    return {
      layer,
      violations,
      verdict: mode === "off" || mode === "unarmed" ? mode : index > last ? "skipped" : "passed",
    };
  });
  return { scan, layers, decision: { action: decision.action, wouldBe: decision.wouldBe, input: decision.input } };
}
