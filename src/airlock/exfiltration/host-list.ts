import { createRequire } from "node:module";
import { isIpAddress, readAddress } from "./hosts.ts";

const load = createRequire(import.meta.url);
const ipaddr = () => load("ipaddr.js") as typeof import("ipaddr.js");

export function isHostEntry(entry: string): boolean {
  if (entry.includes("/")) return ipaddr().isValidCIDR(entry);
  return !/[\s@*?#\\]|^\.|^[^:]*:[^:]*$/.test(entry) && readAddress(entry).host !== "";
}

/** Domains with their subdomains, IP addresses in any spelling, and CIDR ranges. */
export class HostList {
  private readonly hosts: readonly string[];
  private readonly ranges: readonly string[];

  constructor(entries: readonly string[]) {
    this.ranges = entries.filter((entry) => entry.includes("/"));
    this.hosts = entries.filter((entry) => !entry.includes("/")).map((entry) => readAddress(entry).host);
  }

  has(host: string): boolean {
    if (this.hosts.some((listed) => host.endsWith(listed) && (host[host.length - listed.length - 1] ?? ".") === "."))
      return true;
    if (this.ranges.length === 0 || !isIpAddress(host)) return false;
    const address = ipaddr().process(host.replace(/[[\]]/g, ""));
    return this.ranges.some((range) => {
      const [network, bits] = ipaddr().parseCIDR(range);
      return network.kind() === address.kind() && address.match(network, bits);
    });
  }
}
