import { fileURLToPath } from "node:url";
import type { PastCall, ToolDefinition } from "../../core/decision.ts";
import type { Guard } from "../../guard/guard.ts";
import type { Run } from "../../guard/run.ts";
import type { Layout } from "../../protocols/slots.ts";
import { objectsIn } from "../../protocols/values.ts";
import { guardReceived } from "../received.ts";

/** The run of one connection, which lasts as long as the proxy. */
export class Session {
  readonly guard: Guard;
  run: Run;
  private readonly tools = new Map<string, ToolDefinition>();
  private roots = "[]";

  constructor(guard: Guard) {
    this.guard = guard;
    this.run = guard.run();
  }

  declare(definitions: readonly ToolDefinition[]): void {
    for (const definition of definitions) this.tools.set(definition.name, definition);
    this.run.declareTools(definitions);
  }

  /** A run's workspace is fixed, so new roots take a new run, which inherits what the old one knew. */
  useRoots(roots: unknown): void {
    const workspace = objectsIn(roots).flatMap(({ uri }) => folderOf(String(uri)));
    if (JSON.stringify(workspace) === this.roots) return;
    this.roots = JSON.stringify(workspace);
    const saved = this.run.exportVault();
    this.run = this.guard.run({ workspace: workspace.length > 0 ? workspace : undefined });
    this.run.importVault(saved);
    this.run.declareTools([...this.tools.values()]);
  }

  receive<Value>(value: Value, layout: Layout, call?: PastCall): Promise<Value> {
    return guardReceived(this.run, value, layout, { policy: this.guard.policy, call });
  }
}

function folderOf(uri: string): string[] {
  try {
    return [fileURLToPath(uri)];
  } catch {
    return [];
  }
}
