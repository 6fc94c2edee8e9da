const HOST_OR_PLACEHOLDER = /(\/\/)?(?<![\w.@-])([\w-]+(?:\.[\w-]+)+|localhost\b|ip_address_[\da-f]+)/g;
/** Anyone can register `setup.py` or `readme.md`. */
const FILE_NAME = /\.(?:py|md|sh|rs|pl|pm|ps|cc|so|ml|tf|zip|mov|java|properties)$/;
const PLACEHOLDER_AS_HOST = /\[(\w+_[\da-f]{10,})\]/gi;
const MAX_UNREAD = 2_000_000;
const MAX_ENTRIES = 10_000;

export interface SavedLinks {
  readonly hosts: readonly string[];
  readonly originals: readonly (readonly [redacted: string, original: string])[];
}

/** Which web links a run may restore values in. Past its limits it learns no more, which is the safe side. */
export class LinkMemory {
  // Most runs need neither.
  private originals: Map<string, string> | undefined;
  private hosts: Set<string> | undefined;
  /** Few replies put a placeholder in a link, so hosts are picked out only when one does. */
  private unread: string[] = [];
  private unreadLength = 0;

  /** Takes redacted system or user text. The hosts it names are trusted. */
  trust(text: string): void {
    this.unread.push(text);
    this.unreadLength += text.length + 64;
    if (this.unreadLength > MAX_UNREAD) this.readHosts();
  }

  /** Notes a link in which this run masked something. */
  remember(redacted: string, original: string): void {
    const extra = trailingPunctuation(redacted);
    this.originals ??= new Map();
    if (this.originals.size >= MAX_ENTRIES) return;
    this.originals.set(redacted.slice(0, redacted.length - extra), original.slice(0, original.length - extra));
  }

  /** The original of a link that is repeated unchanged, and how much of `link` it stands for. */
  recall(link: string): { original: string; length: number } | undefined {
    const length = link.length - trailingPunctuation(link);
    const original = this.originals?.get(link.slice(0, length));
    return original === undefined ? undefined : { original, length };
  }

  hasTrustedHost(link: string): boolean {
    // A second link inside this one would have a host of its own.
    if (/\]\(|\\|[^:/]\/\/|:\/\/.*:\/\/|<|&#/s.test(link)) return false;
    const address = link.replace(PLACEHOLDER_AS_HOST, "$1");
    const url = URL.parse(address.includes("://") ? address : `https://${address.replace(/^\/\//, "")}`);
    return url !== null && this.trustsHost(url.hostname.toLowerCase());
  }

  trustsHost(host: string): boolean {
    return this.readHosts().has(withoutWww(host));
  }

  export(): SavedLinks {
    return { hosts: [...this.readHosts()], originals: [...(this.originals ?? [])] };
  }

  import({ hosts, originals }: SavedLinks): void {
    this.hosts ??= new Set();
    this.originals ??= new Map();
    for (const host of hosts) this.hosts.add(host);
    for (const [redacted, original] of originals) this.originals.set(redacted, original);
  }

  private readHosts(): ReadonlySet<string> {
    this.hosts ??= new Set();
    for (const [, slashes, host = ""] of this.unread.join("\n").toLowerCase().matchAll(HOST_OR_PLACEHOLDER)) {
      if (this.hosts.size < MAX_ENTRIES && (slashes || !FILE_NAME.test(host))) this.hosts.add(withoutWww(host));
    }
    this.unread = [];
    this.unreadLength = 0;
    return this.hosts;
  }
}

function withoutWww(host: string): string {
  return host.startsWith("www.") ? host.slice(4) : host;
}

function trailingPunctuation(link: string): number {
  let count = 0;
  while (count < link.length && ".,;:!?)*_'\"`>。，".includes(link.at(-1 - count)!)) count++;
  return count;
}
