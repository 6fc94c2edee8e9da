import * as v from "valibot";
import { ROLES } from "../core/finding.ts";
import { PII_TYPES } from "../text/pii/types.ts";
import { count, domain, field, label, optionalField, text, texts } from "./fields.ts";

const direction = <const Default extends "input" | "both">(fallback: Default) =>
  field(
    "Which texts it looks at: those to the model, those from it, or both.",
    v.picklist(["input", "output", "both"]),
    fallback,
  );
const enabled = field("Set to false to switch the scanner off.", v.boolean(), true);
const probability = v.pipe(v.number(), v.gtValue(0, "It must be more than 0"), v.ltValue(1, "It must be less than 1"));
const injectionAction = v.picklist(["off", "flag", "remove", "block"]);
const injectionActions = {
  action: field("What to do with one in the user's text or a tool result.", injectionAction, "flag"),
  roles: field(
    "The action for a role, where it differs. System and assistant text is judged only if it is named here.",
    v.strictObject(v.entriesFromList(ROLES, v.optional(injectionAction))),
    {},
  ),
};
const milliseconds = v.pipe(count, v.maxValue(600_000, "It must be 600000 or less"));
const model = (fallback: string) => ({
  enabled,
  model: field("A name on the Hugging Face hub, or a folder, which starts with ./ or /.", text, fallback),
  revision: field(
    "The hub's branch, tag or commit.",
    v.pipe(text, v.regex(/^\w/, "It must be a branch, tag or commit")),
    "main",
  ),
  file: optionalField(
    "The ONNX file, if it is neither onnx/model.onnx nor model.onnx.",
    v.pipe(
      text,
      v.regex(/^(?:\w[\w.-]*\/)*\w[\w.-]*$/, "It must be a path inside the model, such as onnx/model_int8.onnx"),
    ),
  ),
  threshold: field("The probability from which the model's verdict counts.", probability, 0.5),
  timeoutMs: field("How long the model may take over one text.", milliseconds, 60_000),
});

/** A mistyped folder must never be taken for a stranger's model, so a folder has to look like one. */
export const isFolder = (model: string): boolean => /^(?:[./\\]|[a-z]:)/i.test(model);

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
  names: optionalField(
    "Names and street addresses, found by an ONNX token classifier.",
    v.strictObject({
      ...model("dslim/distilbert-NER"),
      types: field(
        "Set a type to false to let it through.",
        v.strictObject(v.entriesFromList(["PERSON", "ADDRESS"], v.optional(v.boolean()))),
        {},
      ),
      allow: field("Names and addresses to let through.", texts, []),
      restore: field("Put the values back in replies.", v.boolean(), true),
    }),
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
      ...injectionActions,
      threshold: field("The risk from which a sentence is flagged. Lower finds more, and errs more.", probability, 0.5),
    }),
    {},
  ),
  injectionModel: optionalField(
    "Prompt injection, found by an ONNX text classifier.",
    v.strictObject({
      ...model("protectai/deberta-v3-base-prompt-injection-v2"),
      ...injectionActions,
      labels: optionalField("The model's labels that mean an attack, if their names do not say so.", texts),
    }),
  ),
  wasm: field(
    "Guards in WebAssembly, run in a sandbox.",
    v.array(
      v.strictObject({
        id: v.pipe(text, v.description("Names the guard in reports.")),
        file: v.pipe(text, v.description("The .wasm file.")),
        direction: direction("both"),
        timeoutMs: field("How long it may take over one text.", milliseconds, 1000),
        maxMemoryMb: field(
          "The most memory it gets, in MiB.",
          v.pipe(count, v.maxValue(2048, "It must be 2048 or less")),
          64,
        ),
      }),
    ),
    [],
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
  mayFail: field("Scanners whose failure lets the text through.", texts, []),
  timeoutMs: field("How long an asynchronous scanner may take.", milliseconds, 5000),
  timings: field("Put each scanner's time in the report.", v.boolean(), false),
});
