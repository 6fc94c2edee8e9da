import { expect, test } from "vitest";
import { chunked, found, guard, streamed } from "../support/guard.js";
import { password } from "../support/samples.js";

const valuesIn = (text) => found(text).map(([, value]) => value);

test.each([
  ["CRLF", "\r\n"],
  ["CR alone", "\r"],
  ["CR before CRLF, as Python's csv writes on Windows", "\r\r\n"],
  ["blank lines", "\n\n"],
  ["a tab at the end", "\t\n"],
])("rows with %s are read, whole or streamed", async (_, end) => {
  const text = ["Export", "password,name,dob", `${password},Ida,1990-04-12`, `${password}x,Omar,1985-11-30`, ""].join(
    end,
  );
  expect(valuesIn(text)).toEqual([password, "1990-04-12", `${password}x`, "1985-11-30"]);
  expect(await streamed(guard.run().inputStream(), chunked(text, 1))).toBe((await guard.run().input(text)).text);
});

test("a stray blank line does not end a table", () => {
  const found = guard.scan("name,dob\nIda,1984-03-07\n\nBo,\r\n\r\nEli,1990-11-23\n");
  expect(found.map(({ type }) => type)).toEqual(["BIRTH_DATE", "BIRTH_DATE"]);
});

test("after a blank line, another table has its own headings, and prose is no row", () => {
  expect(valuesIn("name,dob\nIda,1990-04-12\n\ndob,name\n1985-11-30,Omar\n")).toEqual(["1990-04-12", "1985-11-30"]);
  expect(valuesIn(`name,password\nIda,${password}\n\nRegards, Lindqvist-2\n`)).toEqual([password]);
});
