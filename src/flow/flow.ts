import type { Airlock } from "../airlock/airlock.ts";
import type { Walk } from "../airlock/arguments/walk.ts";
import { isIpAddress } from "../airlock/exfiltration/hosts.ts";
import type { Inspection } from "../airlock/inspection.ts";
import { IDLE_TURN_MS } from "../airlock/state/bookkeeper.ts";
import type { Finding, Role } from "../core/finding.ts";
import type { Vault } from "../text/vault/vault.ts";
import { OpenCalls } from "./open-calls.ts";
import { OriginRules } from "./origin-rules.ts";
import { Provenance, type Source } from "./provenance.ts";
import { mayHoldPlaceholder, RestoredArguments } from "./restore-arguments.ts";
import { originOf } from "./sightings.ts";
import { ValueRules } from "./value-rules.ts";

const LONGEST_RECEIPT = 400;

/** One run's view of where values came from, and where they may go. */
export class Flow {
  readonly openCalls = new OpenCalls();
  readonly provenance = new Provenance();
  private readonly airlock: Airlock;
  private readonly vault: Vault;

  constructor(airlock: Airlock, vault: Vault) {
    this.airlock = airlock;
    this.vault = vault;
  }

  /** Drops all that it has read. */
  clear(): void {
    this.provenance.clear();
    this.openCalls.clear();
  }

  /** `undefined` if the arguments hold no placeholder. */
  restore(tool: string, input: unknown, { leaves, oddKeys }: Walk): RestoredArguments | undefined {
    if (!leaves.some(({ value }) => mayHoldPlaceholder(value)) && !oddKeys.some(mayHoldPlaceholder)) return undefined;
    const { kinds } = this.airlock.profiles.get(tool);
    return new RestoredArguments(input, this.vault, (name) => /^(?:content|shell|code)$/.test(kinds.get(name).kind));
  }

  /** Notes a text on its way to the model. A stream's chunks are added to what is returned. */
  read(role: Role, text: string, findings: readonly Finding[], given?: Source["call"]): Source | undefined {
    if (role === "assistant") return undefined;
    const inferred = role === "tool" ? this.openCalls.take(text) : undefined;
    return this.remember(
      role,
      text,
      findings,
      given ?? inferred?.call,
      given !== undefined || inferred?.isCertain === true,
    );
  }

  private remember(
    role: Source["role"],
    text: string,
    findings: readonly Finding[],
    call: Source["call"],
    isCertain: boolean,
  ): Source {
    // A guess must not lend one tool's standing to another's words.
    const tool = call && isCertain ? this.airlock.profiles.get(call.tool) : undefined;
    const trusted = role !== "tool" || tool?.trusted === true;
    const isAction = tool?.traits.changes === true && !tool.traits.executes;
    const isReceipt = isAction && text !== "" && text.length <= LONGEST_RECEIPT;
    if (role === "tool") this.noteActivity();
    return this.provenance.add({ role, text, findings, call, trusted, isReceipt });
  }

  /** A result that was recorded, and never passed as input, has still been shown to the model. */
  catchUp(): void {
    for (const { call, text } of this.openCalls.takeUnread()) this.remember("tool", text, [], call, true);
  }

  judge(inspection: Inspection, values: RestoredArguments | undefined): void {
    const { airlock, vault, provenance } = this;
    const tracesOrigins = provenance.hasUntrusted && (inspection.hasSideEffects || inspection.destinations.length > 0);
    if (values === undefined && !tracesOrigins) return;
    const trusts = (host: string) =>
      airlock.exfiltration.trusts(host, inspection) ||
      vault.links.trustsHost(host) ||
      // What the vault has of the user's words is redacted, and so has lost its IP addresses.
      (isIpAddress(host) && originOf(host, provenance.sources).trusted);
    if (values !== undefined)
      new ValueRules(inspection, { airlock, vault, sources: provenance.sources, trusts }).judge(values);
    if (!tracesOrigins || airlock.rules.modeOf("flow") === "off") return;
    this.noteActivity();
    new OriginRules(inspection, { provenance, trusts, profiles: airlock.profiles }).judge();
  }

  /** Where no user speaks, two idle minutes count as a turn. */
  private noteActivity(): void {
    const { provenance } = this;
    if (provenance.hasUser) return;
    const now = Date.now();
    if (now - provenance.activeAt >= IDLE_TURN_MS) provenance.turn++;
    provenance.activeAt = now;
  }
}
