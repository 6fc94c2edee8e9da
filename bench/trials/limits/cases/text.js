import { setTimeout as sleep } from "node:timers/promises";
import { createGuard } from "sallyport";
import { fill } from "../../../../test/support/random.js";
import { EMAIL, passage, prose, timed, times } from "../rig.js";

const newRun = (policy, options) => createGuard(policy).run(options);
const withPattern = (pattern) => newRun({ scanners: { regex: { patterns: [{ label: "OWN", pattern }] } } });
const addresses = (count) => times(count, (index) => `u${index}@example.org`).join(" ");
const shows = ({ text, reason }, value) => reason ?? (text.includes(value) ? "in clear" : "masked");
const [CLEAR, MASKED, PASSED] = [/^in clear$/, /^masked$/, /^passed$/];

async function input(run, text, options) {
  return timed(() => run.input(text, options));
}

/** Whether the address comes back in a link, after the user has said `text`. */
async function restoredIn(text, linkTo) {
  const run = newRun();
  const placeholder = (await run.input(EMAIL)).text;
  return timed(async () => {
    await run.input(text);
    return shows(await run.output(`See ${linkTo(placeholder)} now`), EMAIL);
  });
}

const SECRETS = [
  [
    "private key",
    "16,384",
    (size) => `${["-----BEGIN", "PRIVATE KEY-----"].join(" ")}\n${fill(`{alnum:${size - 28}}`)}`,
  ],
  ["JWT", "8,192", (size) => `${btoa('{"alg":"HS256"}')}.${fill(`{alnum:43}.{alnum:${size - 65}}`)}`],
  ["password", "1,024", (size) => `password=${fill(`{alnum:${size}}`)}`],
  ["vendor's key", "1,024", (size) => ["sk", "proj", fill(`{alnum:${size - 8}}`)].join("-")],
  ["bearer token", "1,024", (size) => `Authorization: Bearer ${fill(`{alnum:${size}}`)}`],
];

export const cases = [
  {
    row: "Distinct values in a run",
    limit: "100,000",
    within: PASSED,
    past: ["blocked", /^blocked .*100000 distinct/],
    attempt: async (size) => passage(await input(newRun(), addresses(size))),
  },
  {
    row: "Distinct values in `scan` and `redactOnly` runs",
    limit: "20,000",
    within: MASKED,
    past: ["Older values are forgotten", CLEAR],
    async attempt(size) {
      const run = newRun("default", { redactOnly: true });
      const passwords = times(size, (index) => `Zq7!x${index}w`);
      await input(run, passwords.map((each) => `password=${each}\n`).join(""));
      return shows(await run.input(`It was ${passwords[0]} then`), passwords[0]);
    },
  },
  {
    row: "A value that is looked for again",
    limit: "2,048 characters",
    within: MASKED,
    past: ["Masked only where it is detected again", CLEAR],
    async attempt(size) {
      const [run, value] = [withPattern("^K[a-z]+$"), "K".padEnd(size, "word")];
      await run.input(value);
      return shows(await run.input(`It was ${value} then`), value);
    },
  },
  ...SECRETS.map(([of, limit, make]) => ({
    row: "One private key, JWT, or other secret",
    of,
    limit,
    upTo: limit === "1,024" ? "4,096" : limit,
    far: 100,
    within: /^pieces: 1, in clear: 0$/,
    past: ["Masked in several pieces", /^pieces: (?!1,)\d+, in clear: 0$/],
    async attempt(size) {
      const { text } = await input(newRun(), make(size));
      const [, ...afterEach] = text.split(/\[\w+_[\da-f]{10}\]/);
      return `pieces: ${afterEach.length}, in clear: ${afterEach.join("").length}`;
    },
  })),
  {
    row: "A link",
    limit: "2,048 characters",
    far: 1000,
    within: CLEAR,
    past: ["Nothing in it is restored", MASKED],
    attempt: (size) =>
      restoredIn("Use docs.example.com", (value) => `https://docs.example.com/?to=${value}&page=`.padEnd(size, "a")),
  },
  {
    row: "Links and trusted hosts that a run remembers",
    of: "hosts",
    limit: "10,000",
    far: 2,
    within: CLEAR,
    past: ["Later ones are not restored", MASKED],
    attempt: (size) =>
      restoredIn(
        times(size, (index) => `h${index}.example.com`).join(" "),
        (value) => `https://h${size - 1}.example.com/${value}`,
      ),
  },
  {
    row: "Links and trusted hosts that a run remembers",
    of: "links",
    limit: "10,000",
    within: CLEAR,
    past: ["Later ones are not restored", MASKED],
    async attempt(size) {
      const run = newRun();
      const links = times(size, (index) => `https://news.example.com/page${index}?to=${EMAIL}`);
      const { text } = await input(run, links.join(" "), { role: "tool" });
      return shows(await run.output(text.split(" ").at(-1)), EMAIL);
    },
  },
  {
    row: "A table row",
    limit: "2,048 characters",
    far: 1000,
    within: MASKED,
    past: ["no longer label cells", CLEAR],
    attempt: async (size) =>
      shows(await input(newRun(), `notes,dob\n${"n".repeat(size - 11)},1990-04-12\n`), "1990-04-12"),
  },
  {
    row: "An unfinished match of your pattern, in a stream",
    limit: "65,536",
    upTo: "165,000",
    within: CLEAR,
    past: ["Masked, even if it would not have matched", MASKED],
    async attempt(size) {
      const stream = withPattern("OPEN[^!]*!").inputStream();
      const text = ["OPEN ", ...times(size / 96, () => prose(96))].map((piece) => stream.push(piece)).join("");
      return shows({ text: text + (await stream.end()) }, "OPEN");
    },
  },
  {
    row: "What your pattern reads past its matches",
    limit: "65,536",
    far: 10_000,
    within: PASSED,
    past: ["The text is blocked", /^blocked .*reads too far/],
    async attempt(size) {
      // Each of n letters reads those after it: n(n - 1) / 2, against an allowance of 2n and the limit.
      const letters = Math.round(2.5 + Math.sqrt(6.25 + 2 * size));
      return passage(await input(withPattern("a.*b|a"), "a".repeat(letters)));
    },
  },
  {
    row: "A scanner of your own",
    limit: "5 s",
    within: PASSED,
    past: ["The text is blocked", /^blocked .*took over 5000 ms/],
    attempt: async (ms) =>
      passage(
        await input(createGuard("default", { scanners: [{ id: "slow", scan: () => sleep(ms) }] }).run(), "Hello"),
      ),
  },
];
