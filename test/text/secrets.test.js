// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the examples are shell and template syntax
import { describe, expect, test } from "vitest";
import { found, guard, guardWith, marked, shortened } from "../support/guard.js";
import { fill, seeded } from "../support/random.js";
import { extendedKey, githubToken, jwt, password, pem, seedPhrase, walletAddress, wif } from "../support/samples.js";

const token = fill("{alnum:21}a1B");
const hex = fill("{hex:32}");
const basic = Buffer.from(`ida:${password}`).toString("base64");
const words = seedPhrase().split(" ");
const bytes = Array.from({ length: 16 }, (_, index) => `0x${((index * 97 + 13) % 256).toString(16)}`).join(", ");

const EXAMPLES = {
  "in code": [
    `password = "«${password}»"`,
    `const apiKey: string = '«${token}»';`,
    `var authToken string = "«${token}»"`,
    `dbPassword := \`«${password}»\``,
    `'client_secret' => '«${token}»',`,
    `config["password"] = "«${password}»"`,
    `user.setPassword("«${password}»")`,
    `System.setProperty("SHOP_TOKEN", "«${token}»")`,
    `os.environ.get("DB_PASSWORD") or "«${password}»"`,
    `if password == "«${password}»":`,
    `const char password[] = "«${password}»"; let password = String::from("«${password}»");`,
    `const secret = process.env.JWT_SECRET || '«${password}»'`,
    `server.login("ida", "«${password}»"); get(url, auth=(user, '«${password}»'))`,
    `#define WIFI_PASSWORD "«${password}»"`,
    `SECRET_KEY = b'«${password}(#=${token}»'`,
    `aes_key = «{${bytes}}»;`,
    `CREATE USER ida IDENTIFIED BY '«${password}»';`,
  ],
  "in config": [
    `DB_PASSWORD=«swordfish»\nDB_HOST=db`,
    `export JWT_SECRET="«keyboardcatjumps»"`,
    `MYSQLPASS=«${password}»\r\n`,
    `SHOP_TOKEN ::= "«${hex}»"`,
    `database:\n  password: «swordfish»\n  port: 5432`,
    `passphrase: "«correct horse battery staple»"`,
    `password: |\n  «${password}»\nport: 1`,
    `db:\n  password: «correct horse battery staple»\n`,
    "MAIL_PASSWORD=«qwhd plkz mnrt vbxa»",
    `variable "db_password" {\n  type = string\n  default = "«${password}»"\n}`,
    `<name>db.password</name>\n<value><![CDATA[«${password}»]]></value>`,
    `{"api_keys": ["«${hex}»", "«${[...hex].reverse().join("")}»"]}`,
    `user,password,role\r\nida,«${password}»,admin\r\nomar,,guest\r\nli,"«${token}»",guest\r\n\r\na,«${hex.slice(0, 9)}»,b\r\n\r\nid,commit,note\r\n1,${hex.slice(9, 18)},c`,
    `app:«${password}»@tcp(db:3306)/shop`,
    `- name: DB_PASSWORD\n  value: «${password}»`,
    `{"name": "API_KEY", "value": "«${token}»"}`,
    `<password>«${password}»</password> <shopToken>\n  «${token}»\n</shopToken>`,
    `<add key="ApiKey" value="«${token}»" />`,
    `Server=db;User Id=ida;Password=«${password}»;Encrypt=true`,
    `{"password": "«${password}\\"x»", "user": "ida"}`,
    String.raw`"{\"password\":\"«${password}»\"}"`,
    String.raw`"A_PASSWORD=«${password}»\nB=1"`,
  ],
  "in prose": [
    `My password is «${password}».`,
    "my password is «swordfish».",
    `The password for the staging server is «${password}», thanks`,
    `Your password has been set to «${password}»`,
    `**Password:** «${password}»`,
    `user/password: ida / «${password}»`,
    `Here is the API key you asked for «${token}»`,
    `my algolia thing: «${hex}»`,
    `Das Passwort ist «${password}»`,
    `密码是«${password}»，谢谢`,
    `비밀번호: «${password}»`,
    "My PIN is «4821», CVV: «737»",
    '{"card_pin": "«4821»", "otp": «739201»}',
  ],
  "in headers and URLs": [
    `Authorization: Bearer «${token}»`,
    `{"Authorization": "Basic «${basic}»"}`,
    `X-Api-Key: «${hex}»`,
    `Cookie: theme=dark; sessionid=«${hex}»; lang=en`,
    `https://example.org/reset?token=«${token}»&lang=en`,
    `https://example.org/invite/«${token}»`,
    `?next=%2Flogin%3Fpassword%3D«${password}»%26lang%3Den`,
    `?password=«a%20b%26${password}»&lang=en`,
    `postgres://app:«${password}»@db.example.org:5432/shop`,
    `redis://:«p@${password}»@cache.example.org`,
    `amqp://app:«a%2F${password}»@mq.example.org`,
    `https://«${token}»@git.example.org/app.git`,
  ],
  "on a command line": [
    `tool --password «swordfish» --verbose`,
    `tool --api-key=«${token}»`,
    `mysql -u ida -p«${password}» shop`,
    `curl -X POST \\\n  -u ida:«${password}» https://example.org`,
    `sshpass -p '«${password}»' ssh -p 2222 host`,
    `docker login -u ida -p «${password}»`,
    `echo '«${password}»' | docker login -u ida --password-stdin`,
    `redis-cli -a «${password}» ping`,
  ],
  "by their form": [
    `«${jwt}».`,
    `«${githubToken.slice(0, 9)}\u200b${githubToken.slice(9)}»`,
    String.raw`"line\n«${githubToken}»\n"`,
    `«${pem()}»\nThat was it.`,
    `«${pem("EC PRIVATE KEY").replaceAll("\n", "\r\n")}»`,
    `{"key": "«${pem("PRIVATE KEY").replaceAll("\n", "\\n")}»\\n"}`,
    `«${pem("OPENSSH PRIVATE KEY").replaceAll("\n", " ")}»`,
    `«${pem().replace("\n", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00FF\n\n")}»`,
    `«${pem().replaceAll("\n", '\\n" +\n  "')}»`,
    `«${pem().replaceAll("\n", "\n    12\t")}»`,
    `«${pem().slice(0, 140)}»\n\nWhy does this not load?`,
    `my seed phrase «${seedPhrase()}» is safe`,
    `«${seedPhrase(24, 2)}»`,
    `["«${words.join('", "')}»"]`,
    `1. «${words.map((word, index) => (index ? `${index + 1}. ${word}` : word)).join("\n")}»`,
    `«${wif}» «${extendedKey([0xad, 0xe4])}»`,
    `try «${fill("{alnum:40}")}» instead`,
  ],
};

const LOOK_ALIKES = [
  "password = os.environ['DB_PASSWORD']; token = get_token(user1); connect(password=password, key=self.api_key)",
  "PASSWORD=$DB_PASSWORD API_KEY=${API_KEY} TOKEN=%TOKEN% secret: {{ vault.secret }} password: $(cat pw)",
  "password: string; apiKey?: string | undefined; secret: Optional[str] = None; private_key: ed25519.PrivateKey",
  'api_key = "your-api-key-here"; password: "********"; token: <token>; secret=xxxxxxxxxxxx; PASSWORD=changeme',
  "API_KEY=[SECRET_3fa9c1d27e] password: [SECRET_0123456789]",
  'password_file: /run/secrets/db1; private_key = "./keys/id1.pem"; token_url: https://example.org/oauth2/token',
  '{"password": "Enter your password", "passwordMinLength": 12, "max_tokens": 4096, "token_type": "bearer"}',
  "The password is incorrect. A password is required. Your password was reset. The key is to pass 3 tests.",
  "If you mean it, pass `force=True`. PASS: 1e200 uses notation. The password is hashed with SHA256.",
  `{"nextPageToken": "${token}", "cursor": "${fill("{alnum:40}")}", "tokenBatchId": "${hex}"}`,
  `commit ${fill("{hex:40}")}, ${fill("{uuid}")}, sha256:${fill("{hex:64}")}, key: ${fill("{uuid}")}`,
  `"integrity": "sha512-${fill("{base64:86}")}==", h1:${fill("{base64:43}")}=`,
  `<img src="data:image/png;base64,${fill("{base64:120}")}"> ${fill("{base64:5000}")}`,
  `https://docs.example.org/document/d/${fill("{base64url:44}")}/edit call_${fill("{alnum:29}")}`,
  `uses: cloudflare/wrangler-action@${fill("{hex:40}")}`,
  `${pem("CERTIFICATE")}\n${pem("PUBLIC KEY")}\nssh-ed25519 AAAAC3NzaC1lZDI1NTE5${fill("{base64:48}")}`,
  `if (text.startsWith("${pem().split("\n")[0]}")) return`,
  "mkdir -p build/out1 && ssh -p 2222 host && docker run -u 1000:1000 -p 8080:80 app && mysql -p shop",
  "postgres://user:password@localhost/db postgres://app:${PW}@localhost https://example.org:8443/a@b",
  `${walletAddress} ${extendedKey([0xb2, 0x1e])}`,
  [...words.slice(0, 11), "zoo"].join(" "),
  "--- PASS: TestLogin2 (0.00s)\npass: 1284, fail: 0",
  'Das Passwort ist falsch. {"password": "Contraseña"} password: "required|min:8" existingSecret: pg-auth-v2',
  "| Name | Password |\n|---|---|\n| ida | required |",
  "hello world ".repeat(40),
  "AbstractSingletonProxyFactoryBean2Impl test_parse_rfc3339_with_utc_offset_v2 /usr/lib/python3/dist-packages/x86_64",
];

describe.each(Object.entries(EXAMPLES))("%s", (_, examples) => {
  test.each(examples)("%# is masked whole", (example) => {
    const { text, values } = marked(example);
    expect(guard.scan(text).map(({ kind, start, end }) => [kind, text.slice(start, end)])).toEqual(
      values.map((value) => ["secret", value]),
    );
  });
});

test.each(LOOK_ALIKES)("look-alike %# passes", (text) => {
  expect(found(text)).toEqual([]);
});

test("every seed phrase is found, wherever it starts", () => {
  const random = seeded(3);
  for (let seed = 0; seed < 500; seed++) {
    const phrase = seedPhrase(12 + 3 * random(5), seed);
    expect(found(`${"I'm".padEnd(4 + random(50), "!")}[${phrase}]`)).toEqual([["SEED_PHRASE", phrase]]);
  }
});

test("a key with no end is masked in pieces, with nothing between them", async () => {
  const body = fill("{base64:64}\n".repeat(1000));
  const { text } = await guard.run().input(`${pem().split("\n")[0]}\n${body}! Done.`);
  expect(shortened(text)).toMatch(/^(\[SECRET\]){4}\s?! Done\.$/);
});

test("the backstop can be switched off, and a value allowed", () => {
  const text = `${fill("{alnum:40}")} ${githubToken} password=${password}`;
  const using = guardWith({ scanners: { secrets: { entropy: false, allow: [password] } } });
  expect(found(text)).toHaveLength(3);
  expect(found(text, using).map(([, value]) => value)).toEqual([githubToken]);
});
