import * as v from "valibot";
import { ARGUMENT_KINDS } from "../airlock/arguments/kinds.ts";
import { isHostEntry } from "../airlock/exfiltration/host-list.ts";
import { RULES } from "../airlock/rules/index.ts";
import { amount, count, field, label, optionalField, seconds, text, texts } from "./fields.ts";

const toolList = (description: string) => field(description, texts, []);
const argumentKind = v.picklist(ARGUMENT_KINDS);
const hosts = v.array(
  v.pipe(v.string(), v.check(isHostEntry, "It must be a domain such as example.com, an IP address or a CIDR range")),
);
const upTo = (max: number) => v.pipe(count, v.maxValue(max, `It must be ${max} or less`));

export const tools = v.strictObject({
  allow: optionalField(
    "Only these tools may run. Without it, those that the application declared. * matches anything.",
    texts,
  ),
  ask: toolList("These tools need approval."),
  deny: toolList("These tools never run, even in shadow mode."),
  reversible: toolList("Exceptions to costly and irreversible."),
  costly: toolList("Once a budget is spent, these tools ask instead of being denied."),
  irreversible: toolList("These tools always ask."),
  readOnly: toolList("These tools have no side effects, whatever their names suggest."),
  sideEffects: toolList("These tools have side effects, whatever their names suggest."),
  trusted: toolList("The results of these tools count as the user's own words."),
  prices: field("Cents for a call that brings no estimate, by tool.", v.record(text, amount), {}),
  arguments: field(
    "What each argument is, by tool and then by name.",
    v.record(text, v.record(text, argumentKind)),
    {},
  ),
});

const budget = {
  maxToolCalls: optionalField("The most tool calls.", v.pipe(amount, v.integer("It must be a whole number"))),
  maxCostCents: optionalField("The most cents, for tools and models together.", amount),
  maxTokens: optionalField("The most tokens.", amount),
  maxSeconds: optionalField(
    "For a run, the time since its first call. For a key, the recorded time in tools.",
    seconds,
  ),
};

export const budgets = v.strictObject({
  run: field("For each run.", v.strictObject(budget), {}),
  key: field(
    "For each gateway key, or in the library each scope.",
    v.strictObject({ ...budget, periodSeconds: field("The budget starts afresh after this long.", seconds, 86_400) }),
    {},
  ),
});

const layer = {
  enabled: field("Set to false to switch the layer off.", v.boolean(), true),
  mode: optionalField("For this layer, in place of the policy's mode.", v.picklist(["enforce", "shadow"])),
};

const behavioralDrift = v.pipe(
  v.strictObject({
    ...layer,
    window: field("How many calls a baseline holds.", upTo(1000), 100),
    warmUp: field("How many it needs before it judges.", upTo(1000), 20),
    zScore: field("How many deviations above the mean make an outlier.", amount, 3),
  }),
  v.check(({ window, warmUp }) => warmUp <= window, "warmUp must not be more than window"),
);

const rce = v.strictObject({
  ...layer,
  allowCommands: field('Commands that never ask, such as "docker rm *". Denials still hold.', texts, []),
  patterns: field(
    "Your own patterns.",
    v.array(
      v.strictObject({
        name: v.pipe(text, v.description("Shown in the decision.")),
        pattern: v.pipe(text, v.description("JavaScript syntax, without look-around or back-references.")),
        ignoreCase: field("Match in any letter case.", v.boolean(), false),
        action: field("What a match does.", v.picklist(["deny", "ask"]), "deny"),
        kinds: field("The kinds of argument that it is tried on.", v.array(argumentKind), ["shell", "code", "sql"]),
      }),
    ),
    [],
  ),
});

const velocity = v.strictObject({
  ...layer,
  maxCostCents: field("The most that a run's tool calls may cost in one window.", amount, 100),
  windowSeconds: field("The length of that window.", seconds, 10),
  maxRepeats: field("How often a call, or a cycle of calls, may repeat with no progress.", upTo(100), 3),
});

const exfiltration = v.strictObject({
  ...layer,
  allowDomains: optionalField("Only these hosts and their subdomains may be contacted.", hosts),
  allowHosts: field("Internal hosts and IP addresses that may be contacted. It restricts no other host.", hosts, []),
  secretHosts: field("The hosts that each type of secret may be sent to.", v.record(label, hosts), {}),
  maxBytesPerHost: optionalField("The most that a run may send to one host.", count),
});

const adjustableRules = RULES.filter(({ fixed }) => !fixed).map(({ id }) => id);
const absolutePath = v.pipe(v.string(), v.regex(/^(?:\/|[a-zA-Z]:[\\/])/, "It must be an absolute path"));

export const airlock = v.strictObject({
  workspace: field(
    "The folders that the agent works in. Relative paths start at the first.",
    v.array(absolutePath),
    [],
  ),
  idleSeconds: field("A run's counts are forgotten after this long with no call.", seconds, 3600),
  rules: field(
    "Changes what a rule does.",
    v.strictObject(v.entriesFromList(adjustableRules, v.optional(v.picklist(["allow", "ask", "deny"])))),
    {},
  ),
  behavioralDrift: field("Outliers against an agent's own baseline.", behavioralDrift, {}),
  schemaDrift: field(
    "Arguments that break the tool's schema.",
    v.strictObject({
      ...layer,
      failClosedOnUnregistered: field("Deny a call that has no schema.", v.boolean(), false),
    }),
    {},
  ),
  rce: field("Dangerous commands, code, SQL and paths.", rce, {}),
  velocity: field("Fast spending, and loops.", velocity, {}),
  exfiltration: field("Data or requests going where they must not.", exfiltration, {}),
  flow: field(
    "Where values came from, and where they may go.",
    v.strictObject({
      ...layer,
      secretArguments: field(
        "By tool, the arguments in which any masked secret is put back.",
        v.record(text, texts),
        {},
      ),
    }),
    {},
  ),
});
