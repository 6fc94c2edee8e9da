import type { Airlock } from "../airlock/airlock.ts";
import type { Walk } from "../airlock/arguments/walk.ts";
import { shortHost } from "../airlock/exfiltration/hosts.ts";
import type { Inspection } from "../airlock/inspection.ts";
import type { Vault } from "../text/vault/vault.ts";
import { MAY_HOLD_PLACEHOLDER, RestoredArguments } from "./restore-arguments.ts";

/** One run's view of where values came from, and where they may go. */
export class Flow {
  private readonly airlock: Airlock;
  private readonly vault: Vault;

  constructor(airlock: Airlock, vault: Vault) {
    this.airlock = airlock;
    this.vault = vault;
  }

  /** `undefined` if the arguments hold no placeholder. */
  restore(tool: string, input: unknown, { leaves, oddKeys }: Walk): RestoredArguments | undefined {
    if (!leaves.some(({ value }) => mayHoldPlaceholder(value)) && !oddKeys.some(mayHoldPlaceholder)) return undefined;
    const { kinds } = this.airlock.profiles.get(tool);
    return new RestoredArguments(input, this.vault, (name) => /^(?:content|shell|code)$/.test(kinds.get(name).kind));
  }

  judge(inspection: Inspection, values: RestoredArguments | undefined): void {
    if (values === undefined) return;
    if (values.hasUnknown) inspection.flag("unknown-placeholder");
    const { links } = this.vault;
    const trusts = (host: string) => this.airlock.exfiltration.trusts(host, inspection) || links.trustsHost(host);
    for (const { entry, link, linkIsKnown } of values.restored) {
      if (linkIsKnown) continue;
      if (!entry.restorable) inspection.flag("secret-leaving-home");
      if (link !== undefined && !links.hasTrustedHost(link)) inspection.flag("value-to-untrusted-host");
      const stranger = inspection.destinations.find(({ host }) => !trusts(host));
      if (stranger !== undefined) inspection.flag("value-to-untrusted-host", shortHost(stranger.host));
    }
  }
}

const SHORTEST_PLACEHOLDER = 12;

function mayHoldPlaceholder(text: string): boolean {
  return text.length >= SHORTEST_PLACEHOLDER && MAY_HOLD_PLACEHOLDER.test(text);
}
