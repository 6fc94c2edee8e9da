import { describe, expect, test } from "vitest";
import { found, guardWith, marked } from "../support/guard.js";

const EXAMPLES = {
  EMAIL: [
    "Write to «ida@example.org».",
    "<«ida.moss+shop@mail.example.co.uk»>, '«o'brien@example.ie»'",
    "«josé@ejemplo.es», «иван@пример.рф», «ida@example.xn--p1ai»",
    "邮箱：«用户@例子.公司»",
    "请联系«ida@example.org»谢谢",
    "b'«ida@example.org»' and wait...«omar@example.org»",
    "mailto:«ida@example.org»?subject=Hi",
    "«ida@example.org»:hunter",
    "WHERE email LIKE '%«ada@example.org»%'",
    "https://example.org?to=«ida@example.org»",
    "Seen through: «id\u200ba@exam\u00adple.org» «ｉｄａ＠ｅｘａｍｐｌｅ．ｏｒｇ»",
    String.raw`{"to":"Hi,\n«ida\u0040example.org»\nBye","cc":"«jos\u00e9@example.es»"}`,
    "/send?to=«ida%40example.org»&next=%2F%3Fcc%3D«omar%2540example.org»",
    "\x1b[32m«ida@example.org»\x1b[0m",
  ],
  PHONE: [
    "«+44 20 7946 0958», «+14155550132», «+33 (0)6 12 34 56 78» or «(+49) 30 901820»",
    "«(415) 555-0132», «415.555.0132», «1-800-555-0199» and «415 555 0132».",
    "«415-555-0132» 24 hours a day",
    "«415-555-0132» «415-555-0133»",
    "«415-555-0132 x204» or «415-555-0132 ext. 7»",
    "London «020 7946 0958», Paris «01.23.45.67.89», Berlin «030 / 1234567», Tokyo «03-1234-5678».",
    "Sydney «(02) 5550 1234», São Paulo «(11) 91234-5678», Moscow «8 (495) 123-45-67», Budapest «(06 1) 234 5678».",
    "Beijing «138 1234 5678», Mumbai «98765 43210», Madrid «612 34 56 78», abroad «0044 20 7946 0958».",
    "Ida Moss, «79 56 12 34», Oslo. Use «8123 4567» for the booking.",
    "Call me on «4155550132»",
    "My number is «4155550132»",
    "Phone:\n«358 0594»",
    '{"mobilePhone": "«4155550132»", "contact_number": "«9876543210»"}',
    "«3660170548»-Fax, «555 0132» (mobile)",
    "电话：«13812345678»，тел. «4951234567»",
    "«+44\u00a020\u00a07946\u00a00958», «４１５－５５５－０１３２», «415\u2011555\u20110132»",
    "name\tphone\tid\nIda\t«4155550132»\t4155550133",
    "tel:«%2B14155550132»",
  ],
  CREDIT_CARD: [
    "«4242424242424242», «4242 4242 4242 4242», «5555-5555-5555-4444», «3782 822463 10005»",
    "«4242 4242 4242 4242» 12/29 123",
    "«4242424242424242»/12/29",
    "2 «4242424242424242» «5555555555554444»",
    "my card «060426070011»",
    "LIKE '%«4242424242424242»%'",
  ],
  IBAN: [
    "«GB82 WEST 1234 5698 7654 32» bounced",
    "«de89370400440532013000».",
    "«NO93 8601 1117 947» and «FR14-2004-1010-0505-0001-3M02-606»",
  ],
  SSN: ["«536-90-4399»", "SSN: «536904399»", "social security number «536 90 4399»"],
  IP_ADDRESS: [
    "from «203.0.113.9»:443 and «10.0.0.1»-«10.0.0.9», «192.168.0.0»/16.",
    "http://«8.8.8.8»/",
    "«2001:db8::8a2e:370:7334», [«fe80::1»]:80 and addr:«2001:0db8:85a3:0000:0000:8a2e:0370:7334».",
  ],
  UK_NHS: ["NHS number «943 476 5919»", "nhs: «9434765919»"],
  CA_SIN: ["SIN «046 454 286»", "social insurance number: «046454286»"],
  BR_CPF: ["«529.982.247-25»", "CPF «52998224725»"],
  ES_DNI: ["«12345678Z» or «12345678-Z» or «X1234567L»"],
  IN_AADHAAR: ["«2341 2341 2346»", "Aadhaar «234123412346»"],
  PASSPORT: ["My passport number is «C03005988».", '"passportNo": "«533380006»"', "护照号码：«E12345678»"],
  DRIVER_LICENSE: ["driver's license number is «D123-4567-8901»", "Driving licence: «MORGA657054SM9IJ»"],
  TAX_ID: ["EIN «12-3456789»", "VAT number «GB 123456789»", "ITIN «912-70-1234»"],
  NATIONAL_ID: ["National Insurance number «QQ 12 34 56 C»", "身份证号 «11010519491231002X»"],
  BIRTH_DATE: [
    "Date of birth (DD/MM/YYYY): «03/04/1988»",
    "| Name | DOB | Joined |\n|---|---|---|\n| Ida | «1988-03-04» | 2020-01-02 |",
    "DOB: «03/04/1988»",
    "She was born on «3rd March 1988» in Oslo",
    '"date_of_birth": "«1988-03-04»"',
    "My birthday is «March 4, 1988».",
  ],
};

const LOOK_ALIKES = [
  "git@github.com:acme/app.git and deploy@host.example:/srv/app",
  "npm i left-pad@1.3.0 @scope/pkg@latest",
  "icon@2x.png, getty@tty1.service, x = a@b.transpose()",
  String.raw`"import x\n@pytest.mark.slow\n+@app.route"`,
  "2027-01-02 15:57:03,123 and 02/01/2027 and 02.01.2027 12:30",
  "Created at 1798905423 (1798905423123 ms), line 1234567, pid 4194304",
  "v1.2.3.4, version 1.2.3.4, numpy==1.2.3.4, Chrome/120.0.0.0, tool-1.2.3.4.tar.gz, 1.3.6.1.4.1",
  "127.0.0.1, 0.0.0.0, 255.255.255.0, ::1, 999.1.1.1",
  "std::vector, Face::add, x[1000::2], 00:1A:2B:3C:4D:5E, app.js:1234:56",
  "each individual 7741205",
  "3.14159265358979 and 0.4242424242424242 and +37.7749295, -122.4194155",
  "1,234,567,890 or 1.234.567.890 or 1 000 000 000",
  "2019-2024, pp. 1129-1164, ports 1024-4096, Boston MA 02110-1301, Phys. Rev. 71 (2009) 623",
  "4242 4242 4242 4241 fails its checksum, as does GB82 WEST 1234 5698 7654 33",
  "000-12-3456, 666-12-3456, 536-00-4399, 536904399",
  "order 4155550132, call_id=4155550132, CVE-2026-12345, ISBN 978-3-16-148410-0",
  "123e4567-e89b-12d3-a456-426614174000",
  "Apache License, Version 2.0. A passport is valid for 10 years. The idea was born in 1988.",
  "The draw was 12 23 34 45, the widths are 2048 4096, and it cost 512 345 678 kr.",
  "12 345 67 890 12 345 678 90",
];

describe.each(Object.entries(EXAMPLES))("%s", (type, examples) => {
  test.each(examples)("%j", (example) => {
    const { text, values } = marked(example);
    expect(found(text)).toEqual(values.map((value) => [type, value]));
  });
});

test.each(LOOK_ALIKES)("passes %j", (text) => {
  expect(found(text)).toEqual([]);
});

test("a type can be switched off", () => {
  const guard = guardWith({ scanners: { pii: { types: { IP_ADDRESS: false } } } });
  expect(found("203.0.113.9 ida@example.org", guard)).toEqual([["EMAIL", "ida@example.org"]]);
});

test("exceptions are narrow", () => {
  const pii = { allow: ["help@example.org", "+1 415 555 0132"], allowDomains: ["shop.example"] };
  const text =
    "Help@example.org, ida@example.org, +1 (415) 555-0132, a@eu.shop.example, b@myshop.example, c@shop.example.net";
  expect(found(text, guardWith({ scanners: { pii } })).map(([, value]) => value)).toEqual([
    "ida@example.org",
    "b@myshop.example",
    "c@shop.example.net",
  ]);
});
