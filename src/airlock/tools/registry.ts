import type { ToolDefinition } from "../../core/decision.ts";
import { SallyportError } from "../../core/errors.ts";
import { type ToolSchema, toolSchemaOf } from "../schema/tool-schema.ts";

/** One version of a declared tool. Most are never called, so the schema is compiled by the first call. */
export class Declaration {
  readonly version: string | undefined;
  readonly sideEffects: boolean;
  private readonly source: unknown;
  private compiled: ToolSchema | undefined;

  constructor({ version, schema, sideEffects }: ToolDefinition) {
    this.sideEffects = sideEffects === true;
    this.version = version;
    this.source = schema ?? undefined;
  }

  get hasSchema(): boolean {
    return this.source !== undefined;
  }

  get schema(): ToolSchema | undefined {
    if (this.source !== undefined) this.compiled ??= toolSchemaOf(this.source);
    return this.compiled;
  }
}

/** The tools that an application has declared. */
export class ToolRegistry {
  /** The versions of each tool, in the order they were declared. */
  private readonly tools = new Map<string, Declaration[]>();

  add(definition: ToolDefinition): void {
    const { name, version } = definition;
    if (typeof name !== "string" || name === "") throw new SallyportError("BAD_INPUT", "A tool needs a name.");
    if (version !== undefined && typeof version !== "string")
      throw new SallyportError("BAD_INPUT", "A tool's version must be a string.");
    if (
      definition.schema === undefined &&
      ("inputSchema" in definition || "parameters" in definition || "input_schema" in definition)
    )
      throw new SallyportError("BAD_INPUT", "A tool's schema must be under schema.");
    const others = this.tools.get(name)?.filter((each) => each.version !== version) ?? [];
    this.tools.set(name, [...others, new Declaration(definition)]);
  }

  has(name: string): boolean {
    return this.tools.has(name);
  }

  /** A declaration with no version serves every version, and a call with none gets the newest. */
  find(name: string, version: string | undefined): Declaration | undefined {
    const versions = this.tools.get(name);
    if (versions === undefined) return undefined;
    if (versions.length === 1 && version === undefined) return versions[0];
    const general = versions.find((each) => each.version === undefined);
    return version === undefined
      ? (general ?? versions.at(-1))
      : (versions.find((each) => each.version === version) ?? general);
  }

  all(): (readonly [string, Declaration])[] {
    return [...this.tools].flatMap(([name, versions]) => versions.map((each) => [name, each] as const));
  }
}
