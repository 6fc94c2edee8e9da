import { createHash } from "node:crypto";
import { createBase58check } from "@scure/base";
import { entropyToMnemonic } from "@scure/bip39";
import { wordlist } from "@scure/bip39/wordlists/english.js";
import { fill, seeded } from "./random.js";

const bytes = (length, seed) => {
  const random = seeded(seed);
  return Uint8Array.from({ length }, () => random(256));
};
const base58check = createBase58check((data) => createHash("sha256").update(data).digest());
const base64url = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

export const KEY = "k".repeat(32);
export const githubToken = fill("ghp_{alnum:36}");
export const password = fill("{letters:5}7!{alnum:4}");
export const jwt = fill(`${base64url({ alg: "HS256", typ: "JWT" })}.${base64url({ sub: "42" })}.{alnum:43}`);
export const seedPhrase = (words = 12, seed = 1) => entropyToMnemonic(bytes((words / 3) * 4, seed), wordlist);
export const wif = base58check.encode(Uint8Array.of(0x80, ...bytes(32, 2), 1));
export const extendedKey = (version) => base58check.encode(Uint8Array.of(0x04, 0x88, ...version, ...bytes(74, 3)));
export const walletAddress = base58check.encode(Uint8Array.of(0, ...bytes(20, 4)));

export function pem(title = "RSA PRIVATE KEY", lines = 5) {
  const body = Buffer.from(bytes(48 * lines + 10, 5))
    .toString("base64")
    .match(/.{1,64}/g);
  const boundary = (word) => ["-----", word, " ", title, "-----"].join("");
  return [boundary("BEGIN"), ...body, boundary("END")].join("\n");
}

export const asTags = (text) => text.replace(/./gs, (char) => String.fromCodePoint(0xe0000 + char.charCodeAt(0)));

export const PERSONAL_DATA = [
  "ida@example.org",
  "o'brien+tag@mail.example.co.uk",
  "josé@example.es",
  "用户@例子.公司",
  "ida%40example.org",
  "ｉｄａ＠example.org",
  "id\u200ba@example.org",
  "jos\\u00e9@example.es",
  "+44 20 7946 0958",
  "(415) 555-0132",
  "415-555-0132 x204",
  "call 4155550132",
  "4155550132",
  "0393 1144137",
  "555 0132 (mobile)",
  "4242 4242 4242 4242",
  "4242424242424242 12/29",
  "GB82 WEST 1234 5698 7654 32",
  "de89370400440532013000",
  "536-90-4399",
  "203.0.113.9",
  "2001:db8::8a2e:370:7334",
  "NHS number 943 476 5919",
  "529.982.247-25",
  "12345678Z",
  "X1234567L",
  "passport no. C03005988",
  "born on 3 March 1988",
  "电话：13812345678",
  "\nname,phone,dob\nIda,4155550133,1988-03-04\n",
];

export const SECRETS = [
  githubToken,
  fill("AKIA{base32:16}"),
  fill("{hex:32}-us12"),
  fill("{digit:9}:AA{base64url:33}"),
  fill("sk-ant-api03-{base64url:95}"),
  fill("https://example.org/reset?token={alnum:24}"),
  fill("{alnum:40}"),
  fill("algolia {hex:32}"),
  fill("Authorization: Bearer {alnum:20}"),
  fill("密码：{alnum:10}1a"),
  `password: ${password}`,
  `"api_key": "${password}"`,
  `\\"pwd\\":\\"${password}\\"`,
  `my password for the shop is ${password}`,
  `postgres://app:${password}@db.example.org/shop`,
  `curl -u ida:${password}`,
  `login("ida", "${password}")`,
  `app:${password}@tcp(`,
  `\n| id | password |\n|-|-|\n| 1 | ${password} |\n`,
  fill("keys: {hex:32},{hex:32}"),
  password,
  jwt,
  wif,
  seedPhrase(),
  seedPhrase(24),
  pem(),
  pem().slice(0, 150),
  JSON.stringify(pem("OPENSSH PRIVATE KEY", 2)),
];

/** What detectors react to, and what sits between values. */
export const FRAGMENTS = [
  ...[
    " ",
    " ",
    " ",
    " ",
    "\n",
    "\r\n",
    "\t",
    ", ",
    ". ",
    ": ",
    "=",
    " = ",
    "; ",
    "/",
    "-",
    "_",
    ".",
    ":",
    "@",
    "+",
    "&",
    "?",
  ],
  ...['"', "'", "`", "(", ")", "[", "]", "{", "}", "<", ">", "\\", "\\n", '\\"', "\\u00", "%", "%20", "%2", "%25", "*"],
  ...["1", "12", "555", "0132", "2019", "2027-01-02", "15:57:03", "1.2.3", "0.5", "a1", "ff", "x"],
  ...[
    "the",
    "word",
    "act",
    "is",
    "of",
    "Hello",
    "id",
    "version",
    "card",
    "phone",
    "number",
    "to",
    "value",
    "-p",
    "mysql",
  ],
  ...["\u200b", "\u00a0", "\u00ad", "é", "Привет", "你好世界", "。", "😀", "𝐚", "\ud83d", "\x1b[32m", "\x1b["],
  ...["https://example.org/", "www.", "](", "![a](", ' src="', "mailto:", "//", "[EMAIL_0123456789]"],
];

export const SECRET_FRAGMENTS = [
  ...["password", "token", "Key", "secret", "pw", "Bearer ", "sk-", "ghp_", "eyJ", "-----BEGIN ", "://", "PIN "],
  ...["\u202e", asTags("hi"), `\u{1f3f4}${asTags("gbsct\x7f")}`, "\u{1f3f4}", fill("{base64:300}"), fill("{alnum:21}")],
];
