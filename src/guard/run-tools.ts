import type { Airlock, Surroundings, ToolCoverage } from "../airlock/airlock.ts";
import { Workspace } from "../airlock/rce/workspace.ts";
import { hasLimit } from "../airlock/state/budget.ts";
import { Ledger } from "../airlock/state/ledger.ts";
import { ToolRegistry } from "../airlock/tools/registry.ts";
import type { Decision, ToolCall, ToolDefinition } from "../core/decision.ts";
import type { Store } from "../core/store.ts";
import type { Flow } from "../flow/flow.ts";
import { type ApprovalRequest, type Approver, askApprover } from "./approvals.ts";
import { CallInspector } from "./call-inspector.ts";
import { concealArguments } from "./conceal.ts";
import { maskId } from "./events.ts";
import { type Question, Questions } from "./questions.ts";

/** What the runs of one guard share for their tool calls. */
export interface ToolServices {
  readonly airlock: Airlock;
  readonly store: Store;
  /** For runs that no other process can know of. */
  readonly localStore: Store;
  readonly approver: Approver | undefined;
  readonly approvalSeconds: number;
  /** A keyed hash, in hex. */
  readonly digest: (text: string) => string;
}

export interface RunIdentity {
  readonly runId: string;
  readonly named: boolean;
  readonly agentId: string | undefined;
  readonly scope: string;
  readonly workspace: readonly string[] | undefined;
}

/** The side of a run that deals with tools. A run that only redacts never makes one. */
export class RunTools {
  readonly ledger: Ledger;
  readonly inspector: CallInspector;
  private readonly services: ToolServices;
  private readonly identity: RunIdentity;
  private readonly surroundings: Surroundings;
  private readonly conceal: (text: string) => string;
  private opened: Questions | undefined;

  constructor(services: ToolServices, identity: RunIdentity, flow: Flow, conceal: (text: string) => string) {
    const { airlock } = services;
    const { runId, named, agentId, scope, workspace } = identity;
    const hasKeyBudget = hasLimit(airlock.settings.budgets.key);
    const watched = airlock.rules.modeOf("behavioral-drift") === "off" ? undefined : agentId;
    const store = named || hasKeyBudget || watched !== undefined ? services.store : services.localStore;
    this.services = services;
    this.identity = identity;
    this.conceal = conceal;
    this.surroundings = {
      workspace: airlock.workspace.known || workspace === undefined ? airlock.workspace : new Workspace(workspace),
      tools: undefined,
    };
    this.ledger = new Ledger(store, airlock.bookkeeper, { scope, runId, agentId: watched, hasKeyBudget });
    this.inspector = new CallInspector({
      airlock,
      surroundings: this.surroundings,
      ledger: this.ledger,
      flow,
      conceal,
    });
  }

  get questions(): Questions {
    this.opened ??= new Questions(this.inspector, this.services.approvalSeconds);
    return this.opened;
  }

  declare(definitions: readonly ToolDefinition[]): void {
    this.surroundings.tools ??= new ToolRegistry();
    for (const definition of definitions) this.surroundings.tools.add(definition);
  }

  coverage(): ToolCoverage[] {
    return this.services.airlock.coverage(this.identity.agentId !== undefined, this.surroundings.tools);
  }

  inspect(call: ToolCall): Decision | Promise<Decision> {
    const decision = this.inspector.decide(call, undefined);
    if (decision instanceof Promise)
      return decision.then((late) => (late.action === "ask" ? this.ask(call, late) : late));
    return decision.action === "ask" ? this.ask(call, decision) : decision;
  }

  private async ask(call: ToolCall, decision: Decision): Promise<Decision> {
    const { approver } = this.services;
    const question = this.questions.open(call, decision);
    if (approver === undefined) return decision;
    try {
      const request = this.requestFor(question, decision);
      return await this.questions.answer(decision, await askApprover(approver, request));
    } catch (error) {
      return this.inspector.failed(call, error, "the approver failed");
    }
  }

  private requestFor({ id, expiresAt, call, exactly }: Question, { violations = [] }: Decision): ApprovalRequest {
    const { runId, named, agentId, scope } = this.identity;
    const { digest } = this.services;
    const mask = (given: string) => maskId(given, this.conceal, digest);
    const messages = violations.map(({ message }) => message);
    const caller = [scope, named && runId, agentId];
    return {
      id,
      runId: mask(runId),
      agentId: agentId && mask(agentId),
      scope: scope ? mask(scope) : undefined,
      tool: this.conceal(call.tool),
      input: concealArguments(call.input, this.conceal),
      violations,
      expiresAt,
      fingerprint: digest(
        JSON.stringify([caller, call.tool, call.toolVersion, call.estimatedCostCents, exactly, messages]),
      ),
    };
  }
}
