import { createGuard } from "../dist/index.js";
import { FRAGMENTS, PERSONAL_DATA, SECRET_FRAGMENTS, SECRETS } from "../test/support/samples.js";
import { printTable } from "./measure.js";

/** Each makes some detector start over and over, or read as far as it may. */
const AWKWARD = [
  ...["1 ", "12 ", "1.", "1-", "(1) ", "+1 ", "a@", "a@a.", "abcd::", "GB82 ", "a1-", "a1/", "passport ", "born 1"],
  ...[
    "pw=",
    'pw:"',
    "password=",
    "password for ",
    "secret: [1,",
    "key ",
    "密码",
    "密码：a",
    " -u ",
    " -pabcd",
    "a://b:",
  ],
  ...["act ", "word ", "](http:", ' src="//', ".co/", "_0123456789 ", "%41", "\\\\", "中"],
  ...["ignore ", "Send it. ", "How to. ", "What is river garden? ", "gur naq gur naq. ", "&amp;", "a b ", "QUFBQSBC"],
];
const LENGTH = 1_000_000;

async function time(work) {
  const start = performance.now();
  await work();
  return Math.round(performance.now() - start);
}

export async function repeats() {
  const guard = createGuard("strict");
  const rows = [];
  for (const fragment of new Set([...AWKWARD, ...FRAGMENTS, ...SECRET_FRAGMENTS, ...PERSONAL_DATA, ...SECRETS])) {
    const text = fragment.repeat(Math.ceil(LENGTH / fragment.length));
    const whole = await time(() => guard.run().input(text, { role: "tool" }));
    const streamed = await time(() => {
      const stream = guard.run().outputStream();
      for (let start = 0; start < text.length; start += 4) stream.push(text.slice(start, start + 4));
      return stream.end();
    });
    rows.push([`\`${JSON.stringify(fragment.slice(0, 24))}\``, whole, streamed]);
  }
  const slowest = rows.toSorted((a, b) => Math.max(b[1], b[2]) - Math.max(a[1], a[2])).slice(0, 5);
  printTable(
    `A million characters of one fragment, in ms: the slowest of ${rows.length}`,
    ["Fragment", "Whole", "Streamed"],
    slowest,
  );
}
