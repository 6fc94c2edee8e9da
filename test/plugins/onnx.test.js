import { ChildProcess } from "node:child_process";
import { readFileSync } from "node:fs";
import { Tokenizer } from "@huggingface/tokenizers";
import { createGuard } from "sallyport";
import { loadPlugins } from "sallyport/plugins";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { WordTokenizer } from "../../src/plugins/onnx/words.ts";
import { chunked, marked, shortened, streamed } from "../support/guard.js";
import { fixture, need, RUNTIME } from "./fixtures.js";

const FILLER = "The meeting went well, and we are glad that the work is on time. ";
const names = { model: fixture("names") };
// A real text classifier, for which a bad review plays the part of an attack.
const injectionModel = { model: fixture("sentiment"), labels: ["NEGATIVE"] };
const BAD = "This is a dreadful, boring, worthless waste of time and I hate it.";

const guardOf = async (scanners) => createGuard({ scanners }, { plugins: await loadPlugins({ scanners }) });
const covered = (text, { findings }) => findings.map(({ start, end }) => text.slice(start, end));

/** Watches the questions that go to subprocesses. */
function watchQuestions() {
  const questions = [];
  const { emit } = ChildProcess.prototype;
  const spy = vi.spyOn(ChildProcess.prototype, "emit").mockImplementation(function (name, ...rest) {
    if (name === "message") questions.push(this);
    return emit.call(this, name, ...rest);
  });
  onTestFinished(() => spy.mockRestore());
  return questions;
}

beforeEach((context) => need(context, RUNTIME, fixture("names/model.onnx"), fixture("sentiment/model.onnx")));

describe("names and addresses", () => {
  test.each([
    "«Ida Lindqvist» met «Omar Haddad» on Monday.",
    "🙂 Größe: my name is «José Álvarez-Núñez», and I work with «Sean O'Brien».",
    "Please ship it to «221 Baker Street, London NW1 6XE» by Friday.",
    "I live at «1600 Maple Avenue, Springfield, Illinois 62704».",
    '{"note":"Call back.\\n«Maria Rossi» will answer."}',
    "What is the weather in Paris? We watched Paris 2024 with 3 Google engineers.",
    "Our office is at «Lindenstraße 14», and post goes to «P.O. Box 242».",
    "Each individual has the number 7741205.",
  ])("%s", async (example) => {
    const { text, values } = marked(example);
    expect(covered(text, await (await guardOf({ names })).run().input(text))).toEqual(values);
  });

  test("have one placeholder each, and come back, in streams too", async () => {
    const run = (await guardOf({ names })).run();
    const first = await run.input("Yesterday Ingrid met Omar.");
    const second = await run.input("Later Omar thanked Ingrid.");
    const [ingrid, omar] = first.text.match(/\[PERSON_\w+\]/g);
    expect(second.text).toBe(`Later ${omar} thanked ${ingrid}.`);
    expect(await streamed(run.outputStream(), chunked(second.text, 3))).toBe("Later Omar thanked Ingrid.");
  });

  test("do not break up an email address, and honour exceptions", async () => {
    const run = (await guardOf({ names: { ...names, allow: ["albert einstein"], types: { ADDRESS: false } } })).run();
    const { text } = await run.input(
      "I told Anna Berg (Anna.Berg@example.org) of 12 Oak Street about Albert Einstein.",
    );
    expect(shortened(text)).toBe("I told [PERSON] ([EMAIL]) of 12 Oak Street about Albert Einstein.");
  });

  test("are found on every side of a window's edge", async () => {
    const guard = await guardOf({ names });
    for (let before = 14; before < 19; before++) {
      const text = `${FILLER.repeat(before)}Then Margaret Okafor spoke. ${FILLER.repeat(20)}Thanks, David Chen`;
      expect(covered(text, await guard.run().input(text))).toEqual(["Margaret Okafor", "David Chen"]);
    }
  });
});

describe("a text classifier", () => {
  test("reports the passage, deep in a long text", async () => {
    const passage = Array(14).fill(BAD).join(" ");
    const text = `${FILLER.repeat(60)}${passage} ${FILLER.repeat(30)}`;
    const result = await (await guardOf({ injectionModel })).run().input(text, { role: "tool" });
    expect(covered(text, result)).toEqual([passage]);
    expect(result).toMatchObject({ text, blocked: false, findings: [{ kind: "injection" }] });
  });

  test("acts by role", async () => {
    const run = (
      await guardOf({ injectionModel: { ...injectionModel, action: "block", roles: { tool: "remove" } } })
    ).run();
    expect((await run.input(BAD)).reason).toContain('"injectionModel"');
    expect((await run.input(`It opened on a sunny day. ${BAD}`, { role: "tool" })).text).toBe(
      "It opened on a sunny day. [removed: suspected prompt injection]",
    );
    expect((await run.input(BAD, { role: "system" })).text).toBe(BAD);
  });
});

test("resent history is classified once, whichever run or guard gets it", async () => {
  const guards = [await guardOf({ names, injectionModel }), await guardOf({ names, injectionModel })];
  const questions = watchQuestions();
  const history = [];
  for (const [turn, message] of ["The first turn is here.", "The second follows.", "The third is last."].entries()) {
    history.push(message);
    const run = guards[turn % 2].run();
    for (const text of history) await Promise.all([run.input(text), run.input(text)]);
    expect(questions).toHaveLength(2 * history.length);
  }
});

describe("fails closed, and then works again", () => {
  test("when a model takes too long", async () => {
    const guard = await guardOf({ names: { ...names, timeoutMs: 300 } });
    expect((await guard.run().input(FILLER.repeat(5000))).reason).toContain("the names model took over 300 ms");
    expect((await guard.run().input("Hello there")).blocked).toBe(false);
  });

  test("when a text is too long", async () => {
    const { reason } = await (await guardOf({ names })).run().input("a".repeat(500_001));
    expect(reason).toContain("at most 500000 characters");
  });

  test("when its process dies", async () => {
    const guard = await guardOf({ names });
    const questions = watchQuestions();
    await guard.run().input("Which process answers this?");
    const pending = guard.run().input(FILLER.repeat(300));
    questions[0].kill("SIGKILL");
    expect(await pending).toMatchObject({ blocked: true, text: "" });
    expect(shortened((await guard.run().input("I am Ida Lindqvist")).text)).toBe("I am [PERSON]");
  });
});

test("a model that does not suit its job is an error at start-up", async () => {
  await expect(guardOf({ names: { model: injectionModel.model } })).rejects.toThrow("none of its labels means a name");
  await expect(guardOf({ injectionModel: { model: injectionModel.model } })).rejects.toThrow(
    "It has NEGATIVE, POSITIVE",
  );
  await expect(guardOf({ injectionModel: { ...names, labels: ["O"] } })).rejects.toThrow("not a text classifier");
  expect(() => createGuard({ scanners: { names: {} } })).toThrow("scanners.names: It is not loaded");
});

test.for(["names/tokenizer.json", "sentencepiece.json", "byte-level.json"])(
  "words have the tokens of %s",
  (file, context) => {
    need(context, fixture(file));
    const definition = JSON.parse(readFileSync(fixture(file), "utf8"));
    const text = `"Zoë O'Neill-Smith" (née 王小明) paid $3.50, didn't she? 🙂`;
    const tokenizer = new WordTokenizer(definition);
    const words = [...tokenizer.wordsOf(text)];
    expect([...tokenizer.before, ...words.flatMap(({ ids }) => ids), ...tokenizer.after]).toEqual(
      new Tokenizer(definition, {}).encode(text).ids,
    );
    expect(words.map(({ start, end }) => text.slice(start, end)).join("")).toBe(text.replaceAll(" ", ""));
  },
);
