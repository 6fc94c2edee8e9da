import { writeFileSync } from "node:fs";
import { isPresetName } from "../policy/resolve.ts";
import { PRESET_NAMES } from "../policy/schema.ts";
import { POLICY_FILE, type PolicyFlags } from "./load-policy.ts";
import { CommandError, causeOf, DONE } from "./status.ts";

export function init({ policy: preset = "default", shadow }: PolicyFlags): number {
  if (!isPresetName(preset))
    throw new CommandError(`For init, --policy names the preset to extend: ${PRESET_NAMES.join(", ")}.`);
  try {
    writeFileSync(POLICY_FILE, template(preset, shadow ? "shadow" : "enforce"), { flag: "wx" });
  } catch (error) {
    const exists = (error as NodeJS.ErrnoException).code === "EEXIST";
    throw new CommandError(
      `Cannot write ${POLICY_FILE}: ${exists ? "it exists already, and was left as it is" : causeOf(error)}.`,
    );
  }
  process.stdout.write(`Wrote ${POLICY_FILE}. Commands run in this folder will use it.\n`);
  return DONE;
}

function template(preset: string, mode: string): string {
  return `# yaml-language-server: $schema=${import.meta.resolve("sallyport/policy.schema.json")}

# The preset to start from: ${PRESET_NAMES.join(", ")}.
extends: ${preset}

# In shadow mode, the guard reports what it would refuse, and lets it through. It still redacts.
mode: ${mode}

# Personal data, secrets and invisible text are covered with no settings.
# To change something, remove the "# " before its lines.
scanners:
  # pii:
  #   types: { IP_ADDRESS: false }     # let a type through
  #   allow: [help@example.org]        # or one value
  #   allowDomains: [example.com]      # or the addresses at a domain
  #   maskOutput: true                 # also mask what the model writes itself

  # secrets:
  #   entropy: false                   # mask random tokens only when something names them

  # regex:
  #   patterns:
  #     - label: EMPLOYEE_ID           # becomes [EMPLOYEE_ID_…], and is restored in replies
  #       pattern: '\\bEMP-\\d{6}\\b'

  # banSubstrings:
  #   values: [Project Falcon]
  #   action: redact                   # or block

  # banTopics:
  #   topics:
  #     gambling: [casino, roulette]   # whole words, in any case

  # tokenLimit:
  #   max: 20000                       # in any one message

# Tools that a request declares may run, once inspected. To narrow that:
# tools:
#   allow: [read_*, search]
#   ask: [send_email]
#   deny: [drop_table]
# airlock:
#   exfiltration: { allowDomains: [example.com] }
#   velocity: { maxCostCents: 100, windowSeconds: 10 }
#   rules: { http-delete: allow }      # changes what one rule does

# Without upstreams, the gateway sends each request to its format's provider, with the caller's key.
# upstreams:
#   local: { url: "http://localhost:11434/v1", tier: confidential }
#   cloud: { url: "https://api.openai.com/v1", apiKeyEnv: OPENAI_API_KEY }
# routes:                              # a request's model picks one
#   support: { primary: local/llama3.2, fallback: [cloud/gpt-4o-mini] }
`;
}
