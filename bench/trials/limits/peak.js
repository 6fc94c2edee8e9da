import { existsSync, readFileSync } from "node:fs";

/** The most memory that a process has held. On Linux, `maxRSS` would count that of its parent too. */
export function peakMb() {
  const status = existsSync("/proc/self/status") ? readFileSync("/proc/self/status", "utf8") : "";
  return Math.round(Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? process.resourceUsage().maxRSS) / 1024);
}
