import type { Finding } from "../../core/finding.ts";
import { cutBefore, rangesOf } from "../../text/scanners/slices.ts";
import type { Sought } from "../../text/scanners/stack.ts";
import type { Destination, Inspection } from "../inspection.ts";
import type { ExfiltrationSettings } from "../settings.ts";
import { withDecodings } from "./encodings.ts";
import { HostList } from "./host-list.ts";
import { hostRule, shortHost } from "./hosts.ts";

export type FindValues = (text: string, sought?: Sought) => Finding[];

const WEB_SCHEMES = new Set(["http", "https", "ws", "wss", "mailto", "tel"]);
const PAYMENT_TYPES = new Set(["CREDIT_CARD", "IBAN"]);
const SHORTEST_SECRET = 12;
const PART_LENGTH = 256 * 1024;
/** The longest token with its label, in hex. */
const OVERLAP = 20_000;

/** Judges where a call goes, and what it takes there. */
export class ExfiltrationLayer {
  private readonly restricts: boolean;
  private readonly listed: HostList;
  private readonly secretHosts: ReadonlyMap<string, HostList>;
  private readonly find: FindValues;

  constructor({ allowDomains, allowHosts, secretHosts }: ExfiltrationSettings, find: FindValues) {
    this.restricts = allowDomains !== undefined;
    this.listed = new HostList([...(allowDomains ?? []), ...allowHosts]);
    this.secretHosts = new Map(Object.entries(secretHosts).map(([type, hosts]) => [type, new HostList(hosts)]));
    this.find = find;
  }

  /** Listed hosts, and this machine where the policy lets it be called. */
  trusts(host: string, inspection: Inspection): boolean {
    return this.listed.has(host) || isOwnMachine(host, inspection);
  }

  /** Whether the policy ties that type of secret to every one of the destinations. */
  grants(type: string, destinations: readonly Destination[]): boolean {
    const hosts = this.secretHosts.get(type);
    return hosts !== undefined && destinations.length > 0 && destinations.every(({ host }) => hosts.has(host));
  }

  /** `isGoingHome` tells the secrets that the flow layer has let through. */
  judge(inspection: Inspection, isGoingHome: (secret: string) => boolean): void {
    const { destinations } = inspection;
    const bySent = new Map<string | undefined, Destination[]>();
    for (const destination of destinations) {
      this.judgeHost(destination, inspection);
      if (isOwnMachine(destination.host, inspection)) continue;
      if (!bySent.get(destination.sent)?.push(destination)) bySent.set(destination.sent, [destination]);
    }
    if (destinations.length === 0 && !inspection.isOnLocalFiles && !inspection.runsCode) bySent.set(undefined, []);
    for (const [sent, receivers] of bySent) {
      for (const part of overlappingParts(sent ?? inspection.sentText())) {
        inspection.chores.add(part.length, () => {
          const type = this.secretIn(part, receivers, isGoingHome);
          if (type !== undefined) inspection.flag("secret-in-call", type);
        });
      }
    }
  }

  private judgeHost({ scheme, host, written, form }: Destination, inspection: Inspection): void {
    if (form === "url" && !WEB_SCHEMES.has(scheme)) {
      inspection.flag("non-web-scheme", scheme.slice(0, 20));
    } else if (host === "") {
      if (this.restricts && scheme !== "mailto" && scheme !== "tel") inspection.flag("unknown-host");
    } else if (!this.trusts(host, inspection)) {
      const rule =
        form === "login" && /^[\w-]+$/.test(host) && hostRule(host) === "internal-host" ? undefined : hostRule(host);
      if (rule !== undefined) inspection.flag(rule, rule === "internal-host" ? shortHost(host) : undefined);
      if (this.restricts && (rule === undefined || !inspection.rules.isOn(rule)))
        inspection.flag("unlisted-domain", shortHost(host));
      if (written.length > host.length + 12) this.judgePaymentData(written, inspection);
    }
  }

  private judgePaymentData(url: string, inspection: Inspection): void {
    for (const text of withDecodings(url)) {
      const found = this.find(text.replaceAll("+", " ")).find(({ type }) => PAYMENT_TYPES.has(type));
      if (found !== undefined) inspection.flag("payment-data-in-url", found.type);
    }
  }

  private secretIn(
    sent: string,
    receivers: readonly Destination[],
    isGoingHome: (secret: string) => boolean,
  ): string | undefined {
    if (sent.length < SHORTEST_SECRET) return undefined;
    for (const text of withDecodings(sent)) {
      for (const { type, start, end } of this.find(text, "secrets")) {
        // A random token that nothing names is as likely a document's id or a paging cursor.
        if (type === "HIGH_ENTROPY" || this.grants(type, receivers)) continue;
        if (!isGoingHome(text.slice(start, end))) return type;
      }
    }
    return undefined;
  }
}

function overlappingParts(text: string): string[] {
  if (text.length <= PART_LENGTH) return [text];
  return Array.from(rangesOf(text, PART_LENGTH), ({ start, end }) => text.slice(start, cutBefore(text, end + OVERLAP)));
}

function isOwnMachine(host: string, { rules }: Inspection): boolean {
  return !rules.isOn("loopback") && host !== "" && hostRule(host) === "loopback";
}
