import { BoundedCache } from "../core/bounded-cache.ts";
import { LAYERS, type Layer, type ToolCall } from "../core/decision.ts";
import { ArgumentJudge } from "./arguments/judge.ts";
import { asJson, type Walk } from "./arguments/walk.ts";
import { ExfiltrationLayer, type FindValues } from "./exfiltration/layer.ts";
import { Inspection } from "./inspection.ts";
import { Workspace } from "./rce/workspace.ts";
import { RuleBook } from "./rules/rule-book.ts";
import type { AirlockSettings, Mode } from "./settings.ts";
import { Bookkeeper } from "./state/bookkeeper.ts";
import { ToolProfile } from "./tools/profile.ts";
import { type Declaration, ToolRegistry } from "./tools/registry.ts";

/** What one run adds to the policy. */
export interface Surroundings {
  readonly workspace: Workspace;
  /** Tools declared for this run alone. */
  tools: ToolRegistry | undefined;
}

export interface ToolCoverage {
  tool: string;
  version?: string;
  /** `unarmed`: the layer is on, but lacks a schema or an agent's id. */
  layers: Record<Exclude<Layer, "input">, Mode | "off" | "unarmed">;
}

const MAX_PROFILES = 4096;

/** A policy's rules for tool calls, ready to use. It holds nothing about any run. */
export class Airlock {
  readonly settings: AirlockSettings;
  /** Keys the fingerprints. */
  readonly seed: number;
  readonly countsLoops: boolean;
  readonly rules: RuleBook;
  readonly bookkeeper: Bookkeeper;
  readonly exfiltration: ExfiltrationLayer;
  readonly registry = new ToolRegistry();
  readonly workspace: Workspace;
  readonly profiles: BoundedCache<ToolProfile>;
  private readonly judge: ArgumentJudge;

  constructor(settings: AirlockSettings, seed: number, find: FindValues) {
    this.settings = settings;
    this.seed = seed;
    this.rules = new RuleBook(settings);
    this.countsLoops = this.rules.isOn("loop");
    this.bookkeeper = new Bookkeeper(settings, this.rules);
    this.exfiltration = new ExfiltrationLayer(settings.airlock.exfiltration, find);
    this.workspace = new Workspace(settings.airlock.workspace);
    this.profiles = new BoundedCache(MAX_PROFILES, (name) => new ToolProfile(name, settings.tools, seed));
    this.judge = new ArgumentJudge(settings.airlock.rce);
  }

  /** Runs the tool policy, the schema and the dangerous-code layer, and finds where the call goes. */
  examine(
    { tool: name, toolVersion }: ToolCall,
    input: unknown,
    walk: Walk,
    { workspace, tools }: Surroundings,
  ): Inspection {
    const tool = this.profiles.get(name);
    const inspection = new Inspection(tool, this.rules, workspace);
    const registered = this.registry.find(name, toolVersion);
    // A request cannot loosen the schema that the application registered.
    const declaration = registered?.hasSchema ? registered : (tools?.find(name, toolVersion) ?? registered);
    const refusal = tool.refusalWhen(declaration !== undefined || this.registry.has(name) || tools?.has(name) === true);
    inspection.hasSideEffects ||= declaration?.sideEffects === true;
    if (refusal !== undefined) inspection.flag(refusal);
    else if (tool.asks !== undefined) inspection.flag(tool.asks);
    if (!inspection.denied) this.validate(declaration, walk.hasWrappers ? asJson(input, Number) : input, inspection);
    if (!inspection.denied) this.judge.judge(walk, declaration?.schema?.kinds, inspection);
    return inspection;
  }

  /** Which files and hosts an earlier call touched, whether or not it would pass now. */
  survey(tool: string, walk: Walk, workspace: Workspace): Inspection {
    const inspection = new Inspection(this.profiles.get(tool), this.rules, workspace);
    this.judge.judge(walk, undefined, inspection);
    return inspection;
  }

  coverage(hasAgent: boolean, own: ToolRegistry | undefined): ToolCoverage[] {
    const { allow = [], ask } = this.settings.tools;
    const declared = [...this.registry.all(), ...(own?.all() ?? [])];
    const listed = [...allow, ...ask].filter((name) => !declared.some(([other]) => other === name));
    return [...declared, ...listed.map((name) => [name, undefined] as const)].map(([tool, declaration]) => {
      const layers = LAYERS.slice(1).map((layer) => {
        const mode = this.rules.modeOf(layer);
        const lacks = layer === "schema-drift" ? !declaration?.hasSchema : layer === "behavioral-drift" && !hasAgent;
        return [layer, lacks && mode !== "off" ? "unarmed" : mode];
      });
      return { tool, version: declaration?.version, layers: Object.fromEntries(layers) };
    });
  }

  private validate(declaration: Declaration | undefined, input: unknown, inspection: Inspection): void {
    if (this.rules.modeOf("schema-drift") === "off") return;
    const validate = declaration?.schema?.validate;
    if (typeof validate === "function") {
      const problem = validate(input ?? {});
      if (problem !== undefined) inspection.flag("schema-violation", problem);
    } else if (validate !== undefined) inspection.flag("bad-schema", validate);
    else if (this.settings.airlock.schemaDrift.failClosedOnUnregistered) inspection.flag("unregistered-schema");
  }
}
