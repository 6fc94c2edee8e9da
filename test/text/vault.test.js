import { describe, expect, test } from "vitest";
import { createGuard } from "../../src/index.ts";
import { VAULT_CAPACITY, Vault } from "../../src/text/vault/vault.ts";
import { guard, guardWith, shortened } from "../support/guard.js";
import { fill } from "../support/random.js";
import { githubToken, password } from "../support/samples.js";

const EMAIL = "ida@example.org";
const redact = async (run, text, options) => (await run.input(text, options)).text;
const restore = async (run, text, options) => (await run.output(text, options)).text;

describe("placeholders", () => {
  test("depend on the key, the scope and the value, and not on the run or the order", async () => {
    const [first] = (await redact(guard.run(), `${EMAIL} omar@example.org`)).split(" ");
    expect(first).toMatch(/^\[EMAIL_[\da-f]{10}\]$/);
    expect((await redact(guardWith({}).run(), `omar@example.org ${EMAIL}`)).split(" ")[1]).toBe(first);
    expect(await redact(guard.run({ scope: "other tenant" }), EMAIL)).not.toBe(first);
    expect(await redact(createGuard().run(), EMAIL)).not.toBe(await redact(createGuard().run(), EMAIL));
  });

  test("are never shared by two values, even if their hashes start alike", () => {
    const key = { digest: (_, value) => `0123456789${value.repeat(54)}` };
    const vault = new Vault({ key, scope: "", forgetful: false });
    expect(["a", "b"].map((value) => vault.mask(value, "X", { restorable: true }))).toEqual([
      "[X_0123456789]",
      "[X_0123456789bbbbbbbbbb]",
    ]);
  });

  test("need a key of 32 characters", () => {
    expect(() => createGuard("default", { key: "short" })).toThrow(/32 characters/);
  });

  test("are left alone when they come back as history", async () => {
    const once = await redact(guard.run(), `API_KEY=${githubToken} password: ${password} call ${EMAIL}`);
    expect(shortened(once)).toBe("API_KEY=[SECRET] password: [SECRET] call [EMAIL]");
    expect(await redact(guard.run(), once)).toBe(once);
  });
});

describe("a value that is known", () => {
  test("is masked later without its context, and never earlier", async () => {
    const run = guard.run();
    expect(shortened(await redact(run, "4155550132; call 4155550132. Order\n\n4155550132"))).toBe(
      "4155550132; call [PHONE]. Order\n\n[PHONE]",
    );
    expect(shortened(await redact(run, "id=x4155550132y", { role: "assistant" }))).toBe("id=x[PHONE]y");
    expect(await redact(guard.run(), "4155550132")).toBe("4155550132");
  });

  test("is masked in a reply if it is a secret, however it is encoded", async () => {
    const run = guard.run();
    await run.input(`password: ${password}`);
    expect(shortened(await restore(run, `Is it ${password} or ${password.replace("!", "%21")}?`))).toBe(
      "Is it [SECRET] or [SECRET]?",
    );
  });

  test("counts only as a whole word if it is short", async () => {
    expect(shortened(await redact(guard.run(), "PIN 4821. Use 4821, not 148215."))).toBe(
      "PIN [SECRET]. Use [SECRET], not 148215.",
    );
  });
});

describe("restoring", () => {
  test.each([
    ["<b>[#]</b>", `<b>${EMAIL}</b>`],
    ["**#**, _#_.", `**${EMAIL}**, _${EMAIL}_.`],
    ["[[#]]", `[${EMAIL}]`],
    ["[#](mailto:#)", `[${EMAIL}](mailto:${EMAIL})`],
    ["<a href='mailto:%5B#%5D'>", `<a href='mailto:${EMAIL}'>`],
  ])("reads %s", async (template, expected) => {
    const run = guard.run();
    const name = (await redact(run, EMAIL)).slice(1, -1);
    for (const written of [name, name.toLowerCase(), name.toUpperCase(), name.replace("_", "\\_")]) {
      expect(await restore(run, template.replaceAll("#", written))).toBe(expected);
    }
    expect(await restore(run, `\\[${name.replace("_", "\\_")}\\]`)).toBe(EMAIL);
  });

  test("leaves another run's placeholder as it is, and reports it", async () => {
    const placeholder = await redact(guard.run(), EMAIL);
    expect(await guard.run().output(placeholder)).toMatchObject({
      text: placeholder,
      findings: [{ type: "UNKNOWN_PLACEHOLDER", start: 0, end: placeholder.length }],
    });
  });

  test("never brings back a secret, nor personal data that overlapped one", async () => {
    const run = guard.run();
    const redacted = await redact(run, `${githubToken} password=${password}${EMAIL}`);
    expect(await restore(run, redacted)).toBe(redacted);
  });

  test("can be switched off", async () => {
    const run = guardWith({ scanners: { pii: { restore: false } } }).run();
    expect(shortened(await restore(run, await redact(run, EMAIL)))).toBe("[EMAIL]");
  });

  test("masks what the model made up, and not what it restored", async () => {
    const reply = async (using) => {
      const run = using.run();
      return shortened(await restore(run, `${await redact(run, EMAIL)} omar@example.org ${githubToken}`));
    };
    expect(await reply(guard)).toBe(`${EMAIL} omar@example.org [SECRET]`);
    expect(await reply(guardWith("strict"))).toBe(`${EMAIL} [EMAIL] [SECRET]`);
  });

  test("escapes values for their surroundings", async () => {
    const run = guardWith({ scanners: { regex: { patterns: [{ label: "NAME", pattern: 'Ida ".*" Moss' }] } } }).run();
    const name = await redact(run, 'Ida "<3" Moss');
    expect(JSON.parse(await restore(run, `{"name":"${name}"}`, { format: "json" }))).toEqual({ name: 'Ida "<3" Moss' });
    expect(await restore(run, `<p>${name}</p>`, { encode: (value) => value.replace("<", "&lt;") })).toBe(
      '<p>Ida "&lt;3" Moss</p>',
    );
  });

  test("gives a tool the address that was meant, not the one in the URL", async () => {
    const run = guard.run();
    const [placeholder] = /\[.*\]/.exec(await redact(run, "/u?e=ida%40example.org", { role: "tool" }));
    expect(await restore(run, `{"to":"${placeholder}"}`, { format: "json" })).toBe(`{"to":"${EMAIL}"}`);
  });

  test("does not escape twice a value that was found inside JSON", async () => {
    const run = guard.run();
    const masked = await redact(run, String.raw`{"to":"jos\u00e9@example.es"}`, { role: "tool" });
    expect(JSON.parse(await restore(run, masked, { format: "json" }))).toEqual({ to: "josé@example.es" });
  });

  test("stops when the run ends", async () => {
    const run = guard.run();
    const stream = run.outputStream();
    await run.end();
    await expect(run.output("text")).rejects.toMatchObject({ code: "ENDED" });
    expect(() => stream.push("text")).toThrow(/ended/);
  });
});

describe("in a link", () => {
  test.each([
    "![x](https://other.example/?e=#)",
    "![x](<https://other.example/?a= #>)",
    '![x](https://other.example/?a="#)',
    "![x](https&#58;&#47;&#47;other&#46;example&#47;#)",
    '<img src="//other.example/?a= #">',
    '<object data="https&colon;&sol;&sol;other&period;example&sol;#">',
    '<table background="https&colon;&sol;&sol;other&period;example&sol;#">',
    "<img src=https&colon;&sol;&sol;other&period;example&sol;#>",
    '<img src = "https&colon;&sol;&sol;other&period;example&sol;#">',
    "[1]: https://other.example/\\n#",
    "other.example/#",
    "https://#.other.example/",
    "https://crm.example.org@other.example/#",
    "https://crm.example.org.other.example/#",
    "https://crm.example.org/go?to=https://other.example/#",
    "https://crm.example.org/![x](https://other.example/#)",
    `https://other.example/${"a".repeat(5000)}#`,
    `https://#@crm.example.org:${"0".repeat(5000)}@other.example/`,
    `https://crm.example.org/go?e=#&pad=${"a".repeat(5000)}&to=https://other.example/`,
  ])("a value is not restored for an untrusted host: %#", async (template) => {
    const run = guard.run();
    await run.input("See crm.example.org");
    const placeholder = await redact(run, `${EMAIL} other.example`, { role: "tool" }).then(
      (text) => text.split(" ")[0],
    );
    const reply = template.replace(/(?<!&)#/, placeholder);
    expect(await restore(run, `${reply} ${placeholder}`)).toBe(`${reply} ${EMAIL}`);
  });

  test("a value is restored for a host that the user named, and as the host itself", async () => {
    const run = guard.run();
    await run.input("Look it up in crm.example.org.");
    const [email, address] = (await redact(run, `${EMAIL} 203.0.113.9`, { role: "tool" })).split(" ");
    expect(await restore(run, `[x](https://crm.example.org/?q=${email}) http://${address}:80/${email}`)).toBe(
      `[x](https://crm.example.org/?q=${EMAIL}) http://203.0.113.9:80/${email}`,
    );
  });

  test.each([
    '{"body":"See https://other.example/docs","to":"#"}',
    '{"body":"See https://other.example\\n#","code":"x;//todo,#"}',
    "请访问https://other.example，或联系#。",
    "|https://other.example|#|",
  ])("a value that only follows a link is restored: %s", async (template) => {
    const run = guard.run();
    expect(await restore(run, template.replaceAll("#", await redact(run, EMAIL)))).toBe(
      template.replaceAll("#", EMAIL),
    );
  });

  test.each(["postgresql+psycopg2://ida:#@db/shop", "https://ida:#@git.example/a.git", "https://a.example;PASSWORD=#"])(
    "a login does not come back: %s",
    async (template) => {
      const run = guard.run();
      const masked = await redact(run, template.replace("#", password));
      expect(await restore(run, masked)).not.toContain(password);
    },
  );

  test("a token comes back only if the link is repeated unchanged", async () => {
    const run = guard.run();
    const link = fill("https://shop.example/reset?token={alnum:24}&lang=en");
    const masked = (await redact(run, JSON.stringify({ link }), { role: "tool" })).slice(9, -2);
    expect(shortened(masked)).toBe("https://shop.example/reset?token=[SECRET]&lang=en");
    expect(await restore(run, `Open ${masked}. Or [${masked}](${masked})`)).toBe(`Open ${link}. Or [${link}](${link})`);
    for (const changed of [`${masked}&x=1`, masked.replace("shop", "other")]) {
      await run.input(changed, { role: "tool" });
      expect(await restore(run, changed)).toBe(changed);
    }
  });
});

test.each([
  ['{"card":4242424242424242,"n":1}', { card: "[CREDIT_CARD]", n: 1 }],
  ['{"note":"Customer: Ida \\"I\\"","id":7}', { note: "[NOTE]", "[NOTE]": "[NOTE]" }],
  ['{"phone":4155550132,"id":-14155550132}', { phone: "[PHONE]", id: "-1[PHONE]" }],
])("JSON keeps its structure: %s", async (json, expected) => {
  const using = guardWith({ scanners: { regex: { patterns: [{ label: "NOTE", pattern: "Customer: .+" }] } } });
  expect(JSON.parse(shortened(await redact(using.run(), json, { format: "json" })))).toEqual(expected);
});

test("a full vault blocks, unless the run only redacts", async () => {
  const text = `password: ${password}\n${Array.from({ length: VAULT_CAPACITY }, (_, index) => `u${index}@example.org`).join(" ")} ${password}`;
  expect(await guard.run().input(text)).toMatchObject({
    blocked: true,
    text: "",
    reason: expect.stringMatching(/100000 distinct/),
  });
  const { text: redacted } = await guard.run({ redactOnly: true }).input(text);
  expect(new Set(shortened(redacted).split(/\s/))).toEqual(new Set(["password:", "[SECRET]", "[EMAIL]"]));
});
