import { expect, test } from "vitest";
import { parseArguments } from "../../src/protocols/values.ts";
import { event } from "../support/model.js";
import { openGateway } from "./support/rig.js";

const listOf = (brackets) => `[${"{},".repeat(brackets - 1)}0]`;

test.each([false, true])(
  "a reply whose lists would fill the heap is refused unparsed; streamed: %s",
  async (stream) => {
    const { model, post } = await openGateway();
    const reply = `{"choices":[],"extra":${listOf(2_000_000)}}`;
    model.respond = (_, response) => response.end(stream ? event(reply) : reply);
    const response = await post("/v1/chat/completions", { model: "mock", stream, messages: [] });
    expect([response.status, (await response.text()).slice(0, 300)]).toEqual([
      502,
      expect.stringContaining("2000000 opening brackets"),
    ]);
  },
);

test("arguments are parsed only up to that limit", () => {
  expect([2_000_000, 2_000_001].map((count) => parseArguments(listOf(count))?.length)).toEqual([2_000_000, undefined]);
});
