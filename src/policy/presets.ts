import type { Policy, PresetName } from "./schema.ts";

/** What each preset changes. The defaults themselves are in the schema. */
export const PRESETS: Readonly<Record<PresetName, Policy>> = {
  default: {},
  // Code is full of addresses that an agent has to read and compare, such as subnets and hosts.
  "coding-agent": { scanners: { pii: { types: { IP_ADDRESS: false } } } },
  strict: { scanners: { pii: { maskOutput: true } } },
};
