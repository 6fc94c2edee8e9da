import * as v from "valibot";
import { ROLES } from "../core/finding.ts";
import { PII_TYPES } from "../text/pii/types.ts";
import { count, domain, field, label, text, texts } from "./fields.ts";

const direction = <const Default extends "input" | "both">(fallback: Default) =>
  field(
    "Which texts it looks at: those to the model, those from it, or both.",
    v.picklist(["input", "output", "both"]),
    fallback,
  );
const enabled = field("Set to false to switch the scanner off.", v.boolean(), true);
const probability = v.pipe(v.number(), v.gtValue(0, "It must be more than 0"), v.ltValue(1, "It must be less than 1"));
const injectionAction = v.picklist(["off", "flag", "remove", "block"]);

export const scanners = v.strictObject({
  invisible: field(
    "Tag characters and bidi controls, which hide text from people.",
    v.strictObject({
      enabled,
      action: field("What to do with them.", v.picklist(["remove", "block"]), "remove"),
      direction: direction("both"),
    }),
    {},
  ),
  pii: field(
    "Personal data.",
    v.strictObject({
      enabled,
      types: field(
        "Set a type to false to let it through.",
        v.strictObject(v.entriesFromList(PII_TYPES, v.optional(v.boolean()))),
        {},
      ),
      allow: field("Values to let through.", texts, []),
      allowDomains: field("Let through addresses at these domains and their subdomains.", v.array(domain), []),
      restore: field("Put the values back in replies.", v.boolean(), true),
      maskOutput: field("Also mask personal data that the model writes itself.", v.boolean(), false),
    }),
    {},
  ),
  secrets: field(
    "Keys, tokens and passwords. They are never put back.",
    v.strictObject({
      enabled,
      allow: field("Values to let through.", texts, []),
      entropy: field("Mask long random tokens even when nothing says what they are.", v.boolean(), true),
      maskOutput: field("Also mask secrets that the model writes itself.", v.boolean(), true),
    }),
    {},
  ),
  regex: v.optional(
    v.strictObject({
      enabled,
      patterns: v.array(
        v.strictObject({
          label: v.pipe(label, v.description("Names the finding and its placeholder.")),
          pattern: v.pipe(text, v.description("JavaScript syntax, without look-around or back-references.")),
          ignoreCase: field("Match in any letter case.", v.boolean(), false),
          restore: field("Put the values back in replies.", v.boolean(), true),
        }),
      ),
      direction: direction("input"),
    }),
  ),
  banSubstrings: v.optional(
    v.strictObject({
      enabled,
      values: v.pipe(texts, v.description("Found anywhere, also inside words.")),
      action: field("Refuse the text, or mask the substring for good.", v.picklist(["block", "redact"]), "block"),
      ignoreCase: field("Match in any letter case.", v.boolean(), true),
      direction: direction("both"),
    }),
  ),
  banTopics: v.optional(
    v.strictObject({
      enabled,
      topics: v.pipe(
        v.record(text, texts),
        v.description("Each topic's keywords. They match as whole words, in any case."),
      ),
      direction: direction("both"),
    }),
  ),
  injection: field(
    "Prompt injection.",
    v.strictObject({
      enabled,
      action: field("What to do with one in the user's text or a tool result.", injectionAction, "flag"),
      roles: field(
        "The action for a role, where it differs. System and assistant text is judged only if it is named here.",
        v.strictObject(v.entriesFromList(ROLES, v.optional(injectionAction))),
        {},
      ),
      threshold: field("The risk from which a sentence is flagged. Lower finds more, and errs more.", probability, 0.5),
    }),
    {},
  ),
  tokenLimit: v.optional(
    v.strictObject({
      enabled,
      max: v.pipe(count, v.description("The most tokens in one text.")),
      direction: direction("input"),
    }),
  ),
});

export const stack = v.strictObject({
  order: field("Scanners to run first, in this order. The others follow in their usual order.", texts, []),
  runAll: field("After a block, run the remaining scanners too, for the report.", v.boolean(), false),
  mayFail: field("Your own scanners whose failure lets the text through.", texts, []),
  timeoutMs: field(
    "How long an asynchronous scanner may take.",
    v.pipe(count, v.maxValue(600_000, "It must be 600000 or less")),
    5000,
  ),
  timings: field("Put each scanner's time in the report.", v.boolean(), false),
});
