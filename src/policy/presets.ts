import type { Policy, PresetName } from "./schema.ts";

/** What each preset changes. The defaults themselves are in the schema. */
export const PRESETS: Readonly<Record<PresetName, Policy>> = {
  default: {},
  "coding-agent": {
    // Code is full of addresses that an agent has to read and compare, such as subnets and hosts.
    scanners: { pii: { types: { IP_ADDRESS: false } } },
    // Writing and running code, reading what it depends on and calling its own server are the job.
    airlock: {
      rules: {
        "dynamic-evaluation": "allow",
        "starts-process": "allow",
        "raw-socket": "allow",
        "private-file": "allow",
        "read-startup-file": "allow",
        "read-outside-workspace": "allow",
        loopback: "allow",
        "local-work-after-injection": "allow",
      },
    },
  },
  strict: {
    scanners: { pii: { maskOutput: true }, injection: { action: "block" } },
    airlock: { rules: { "shell-operator": "deny", "dynamic-content": "deny" } },
  },
};
