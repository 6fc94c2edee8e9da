import type { Airlock, Surroundings } from "../airlock/airlock.ts";
import { fingerprintText, mix } from "../airlock/arguments/fingerprint.ts";
import { Uninspectable, Walk } from "../airlock/arguments/walk.ts";
import type { Inspection } from "../airlock/inspection.ts";
import { type Hit, inOrder, violationOf } from "../airlock/rules/rule-book.ts";
import { type Admission, type Approved, isApproved } from "../airlock/state/bookkeeper.ts";
import type { Ledger } from "../airlock/state/ledger.ts";
import { historyLength } from "../airlock/state/loops.ts";
import type { Decision, Outcome, PastCall, ToolCall, Violation } from "../core/decision.ts";
import { SallyportError } from "../core/errors.ts";
import { dropEchoes } from "../flow/echoes.ts";
import type { Flow } from "../flow/flow.ts";
import type { RestoredArguments } from "../flow/restore-arguments.ts";

export interface InspectorParts {
  readonly airlock: Airlock;
  readonly surroundings: Surroundings;
  readonly ledger: Ledger;
  readonly flow: Flow;
  /** Takes protected values out of a text. */
  readonly conceal: (text: string) => string;
}

/** A call between its layers. */
interface Examined {
  readonly call: ToolCall;
  readonly approved: Approved;
  /** With its placeholders put back. */
  readonly input: unknown;
  readonly fingerprint: number;
  /** The arguments as the model wrote them. */
  readonly given: Walk;
  readonly inspection: Inspection;
  readonly values: RestoredArguments | undefined;
}

const LONGEST_TOOL_NAME = 512;
const NO_HOSTS: readonly number[] = [];

/** Takes one run's calls through the layers, with one update of the store each. */
export class CallInspector {
  private readonly parts: InspectorParts;

  constructor(parts: InspectorParts) {
    this.parts = parts;
  }

  /** Never throws: what cannot be inspected is denied. The asks in `approved` do not hold the call. */
  decide(call: ToolCall, approved: Approved): Decision | Promise<Decision> {
    try {
      const decision = this.inspect(call, approved);
      return decision instanceof Promise ? decision.catch((error) => this.failed(call, error)) : decision;
    } catch (error) {
      return this.failed(call, error);
    }
  }

  record({ action, tool, input, sequence }: Decision, outcome: Outcome): void | Promise<void> {
    const { result, costCents, latencyMs, tokens } = outcome;
    assertAmounts(outcome);
    if (action !== "allow") return undefined;
    if (typeof tool !== "string" || typeof sequence !== "number")
      throw new SallyportError("BAD_INPUT", "record needs the decision that inspect gave, with its tool and sequence.");
    this.parts.flow.openCalls.noteRecorded({ tool, input }, result);
    return this.parts.ledger.settle(tool, {
      sequence,
      result: this.resultFingerprint(result),
      costCents,
      latencyMs,
      tokens,
    });
  }

  spend(usage: Pick<Outcome, "tokens" | "costCents">): void | Promise<void> {
    assertAmounts(usage);
    return this.parts.ledger.settle(undefined, {
      sequence: undefined,
      result: null,
      costCents: usage.costCents,
      tokens: usage.tokens,
    });
  }

  async checkBudget(): Promise<Violation | undefined> {
    const [hit] = await this.parts.ledger.checkBudget();
    return hit?.enforced ? violationOf(hit, this.parts.conceal) : undefined;
  }

  recall(calls: readonly PastCall[]): void {
    const { airlock, ledger } = this.parts;
    const recent = calls.slice(-historyLength(airlock.settings.airlock.velocity.maxRepeats));
    ledger.notePastSteps(
      recent.map(({ tool, input, result }) => ({
        sequence: 0,
        call: mix(fingerprintText(tool, airlock.seed), this.resultFingerprint(input ?? {})!),
        result: this.resultFingerprint(result),
      })),
    );
  }

  private inspect(call: ToolCall, approved: Approved): Decision | Promise<Decision> {
    const { airlock, surroundings, flow } = this.parts;
    assertCall(call);
    const seed = airlock.countsLoops ? airlock.seed : undefined;
    const given = new Walk(call.input ?? {}, seed);
    flow.catchUp();
    const values = flow.restore(call.tool, call.input, given);
    const input = values === undefined ? call.input : values.input;
    const walk = input === call.input ? given : new Walk(input, seed);
    const inspection = airlock.examine(call, input, walk, surroundings);
    const examined = { call, approved, input, fingerprint: walk.fingerprint, given, inspection, values };
    return inspection.chores.finish()?.then(() => this.judgeSent(examined)) ?? this.judgeSent(examined);
  }

  private judgeSent(examined: Examined): Decision | Promise<Decision> {
    const { airlock } = this.parts;
    const { inspection, values } = examined;
    if (inspection.denied) return this.admit(examined);
    // The flow layer answers for the secrets that it put back.
    const isRestored = (secret: string) => values?.holds(secret) === true;
    if (airlock.rules.modeOf("exfiltration") !== "off") airlock.exfiltration.judge(inspection, isRestored);
    return inspection.chores.finish()?.then(() => this.judgeFlow(examined)) ?? this.judgeFlow(examined);
  }

  private judgeFlow(examined: Examined): Decision | Promise<Decision> {
    const { inspection, values } = examined;
    this.parts.flow.judge(inspection, values);
    if (values?.restored.length) inspection.enforce("exfiltration");
    return inspection.chores.finish()?.then(() => this.admit(examined)) ?? this.admit(examined);
  }

  private admit(examined: Examined): Decision | Promise<Decision> {
    const { call, approved, input, fingerprint, given, inspection, values } = examined;
    const { airlock, ledger } = this.parts;
    const { tool, hits, destinations } = inspection;
    if (values !== undefined) dropEchoes(hits, values.restored, given);
    const countsBytes = destinations.length > 0 && airlock.settings.airlock.exfiltration.maxBytesPerHost !== undefined;
    const admission = ledger.admit({
      tool,
      fingerprint: mix(tool.fingerprint, fingerprint),
      cents: call.estimatedCostCents ?? tool.priceCents,
      hits,
      hosts: countsBytes ? [...new Set(destinations.map(({ host }) => fingerprintText(host, airlock.seed)))] : NO_HOSTS,
      bytes: countsBytes ? Buffer.byteLength(inspection.sentText()) : 0,
      approved,
    });
    if (!(admission instanceof Promise)) return this.decision(call, input, admission, approved);
    return admission.then((late) => this.decision(call, input, late, approved));
  }

  private decision(
    { tool, input: given }: ToolCall,
    input: unknown,
    { hits, sequence }: Admission,
    approved: Approved,
  ): Decision {
    if (sequence !== undefined) this.parts.flow.openCalls.noteAllowed({ tool, input });
    if (hits.length === 0) return { action: "allow", tool, input, sequence };
    const ordered = inOrder(hits);
    const violations = ordered.map((hit) => violationOf(hit, this.parts.conceal));
    const open = ordered.filter((hit) => !isApproved(hit, approved));
    const deciding = gravest(sequence === undefined ? open.filter(({ enforced }) => enforced) : open);
    const violation = deciding && violations[ordered.indexOf(deciding)];
    if (sequence === undefined) return { action: deciding!.action, tool, input: given, violation, violations };
    return {
      action: "allow",
      tool,
      input,
      sequence,
      violations,
      ...(deciding && { violation, wouldBe: deciding.action }),
    };
  }

  failed(call: ToolCall, error: unknown, context?: string): Decision {
    const hits: Hit[] = [];
    const { rules } = this.parts.airlock;
    // Anyone else's message could quote the arguments.
    const why = error instanceof SallyportError ? error.message : error instanceof Error ? error.name : undefined;
    if (error instanceof Uninspectable) rules.report(hits, error.rule, error.detail);
    // Code that is nested deeply enough overflows the stack of whatever reads it.
    else if (error instanceof RangeError && error.message.includes("call stack")) rules.report(hits, "too-deep");
    else rules.report(hits, "inspection-failed", [context, why].filter(Boolean).join(": "));
    return this.decision({ tool: call?.tool, input: call?.input }, undefined, { hits, sequence: undefined }, undefined);
  }

  /** A result that cannot be read counts as new. */
  private resultFingerprint(result: unknown): number | null {
    if (result === undefined) return null;
    try {
      return new Walk(result instanceof Error ? String(result) : result, this.parts.airlock.seed).fingerprint;
    } catch {
      return (Math.random() * 2 ** 30) | 0;
    }
  }
}

/** An ask does not hide a later denial. */
function gravest(hits: readonly Hit[]): Hit | undefined {
  return hits.find(({ action }) => action === "deny") ?? hits[0];
}

const isAmount = (value: unknown): boolean => value === undefined || (Number.isFinite(value) && (value as number) >= 0);

function assertCall(call: ToolCall): void {
  if (typeof call?.tool !== "string" || call.tool === "" || call.tool.length > LONGEST_TOOL_NAME)
    throw new Uninspectable("bad-call", `tool must be a name of at most ${LONGEST_TOOL_NAME} characters`);
  // A call with no arguments would pass, and look as if these had been judged.
  if (
    call.input === undefined &&
    Object.keys(call).some((key) => key !== "input" && /input|^arg|^param|^command/i.test(key))
  )
    throw new Uninspectable("bad-call", "its arguments must be under input");
  if (!isAmount(call.estimatedCostCents))
    throw new Uninspectable("bad-call", "estimatedCostCents must be a number, 0 or more");
  if (call.toolVersion !== undefined && typeof call.toolVersion !== "string")
    throw new Uninspectable("bad-call", "toolVersion must be a string");
}

function assertAmounts({ costCents, latencyMs, tokens }: Outcome): void {
  if (!isAmount(costCents) || !isAmount(latencyMs) || !isAmount(tokens))
    throw new SallyportError("BAD_INPUT", "costCents, latencyMs and tokens must each be a number, 0 or more.");
}
