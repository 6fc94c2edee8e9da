import { expect, test } from "vitest";
import { createGuard, PolicyError } from "../../src/index.ts";
import { parsePolicy } from "../../src/policy/yaml.ts";

test.each([
  ["mode: enforce\nscaners: {}", 'p.yaml:2: scaners: Unknown key. Did you mean "scanners"?'],
  [
    "scanners:\n  pii:\n    types:\n      email: false",
    'p.yaml:4: scanners.pii.types.email: Unknown key. Did you mean "EMAIL"?',
  ],
  ["scanners:\n  faces: {}", "p.yaml:2: scanners.faces: Unknown key. Choose from: invisible, pii, secrets"],
  ["\n\nmode: Shadow", 'p.yaml:3: mode: Unknown value. Did you mean "shadow"?'],
  ["extends: coding_agent", 'p.yaml:1: extends: Unknown value. Did you mean "coding-agent"?'],
  [
    "scanners:\n  pii: false",
    "p.yaml:2: scanners.pii: It must be a map of keys and values, such as { enabled: false }.",
  ],
  ["scanners:\n  pii:\n    restore: no", "p.yaml:3: scanners.pii.restore: It must be true or false."],
  [
    "scanners:\n  pii:\n    allow:\n      - a\n      - 4155550132",
    "p.yaml:5: scanners.pii.allow[1]: It must be text. Put it in quotes.",
  ],
  ["scanners:\n  tokenLimit:\n    max: 0", "p.yaml:3: scanners.tokenLimit.max: It must be 1 or more."],
  ["scanners:\n  banSubstrings:\n    action: block", "p.yaml:2: scanners.banSubstrings.values: This key is required."],
  [
    "scanners:\n  regex:\n    patterns:\n      - label: A\n        pattern: a(?=b)",
    "p.yaml:5: scanners.regex.patterns[0].pattern: Bad pattern: look-ahead",
  ],
  ["scanners:\n  regex:\n    patterns: [{ label: A, pattern: '(a' }]", "Bad pattern: Unterminated group."],
  ["scanners:\n  regex:\n    patterns: [{ label: A, pattern: 'a*' }]", "Bad pattern: it matches empty text."],
  ['scanners:\n  regex:\n    patterns: [{ label: A, pattern: "\\bEMP" }]', "put it in single quotes"],
  ["mode: shadow\nmode: enforce", "p.yaml:2: Bad YAML: Map keys must be unique"],
  ["- mode", "A policy must be a map"],
  ["scanners: [pii]", "p.yaml:1: scanners: It must be a map"],
])("%j fails at load", (yaml, message) => {
  expect(() => parsePolicy(yaml, "p.yaml")).toThrow(message);
});

test("a message never repeats a value", () => {
  expect(() => parsePolicy("scanners: { pii: { allow: ida@example.org } }")).toThrow(/^(?!.*ida).*a list/s);
});

test("YAML reads the same however it was saved, and as the same object would", () => {
  const policy = { extends: "strict", scanners: { pii: { allow: ["help@example.org"] } } };
  const yaml =
    "extends: strict\n\nscanners:\n  pii:\n    allow:\n      - help@example.org\n  secrets:\n    # entropy: false\n";
  for (const text of [yaml, `\ufeff${yaml.replaceAll("\n", "\r\n")}`, JSON.stringify(policy)]) {
    expect(parsePolicy(text)).toEqual(createGuard(policy).policy);
  }
  expect(parsePolicy("# nothing yet\n")).toEqual(createGuard().policy);
});

test("a policy keeps what its preset sets, unless it sets that itself", () => {
  const { pii } = createGuard({ extends: "coding-agent", scanners: { pii: { types: { PHONE: false } } } }).policy
    .scanners;
  expect(pii.types).toEqual({ IP_ADDRESS: false, PHONE: false });
  expect(
    createGuard({ extends: "strict", scanners: { pii: { maskOutput: false } } }).policy.scanners.pii.maskOutput,
  ).toBe(false);
});

test.each([
  ["strikt", {}, 'Did you mean "strict"?'],
  [{ stack: { mayFail: ["pii"] } }, {}, "and your own scanners may fail"],
  [{ stack: { order: ["secret"] } }, {}, 'Did you mean "secrets"?'],
  [{}, { scanner: [] }, 'Did you mean "scanners"?'],
  [{}, { scanners: [{ id: "pii", scan() {} }] }, 'Another scanner has the id "pii"'],
  [{}, { scanners: [{ id: "mine" }] }, "needs an id and a scan function"],
])("createGuard(%j, %j) throws", (policy, options, message) => {
  expect(() => createGuard(policy, options)).toThrow(PolicyError);
  expect(() => createGuard(policy, options)).toThrow(message);
});
