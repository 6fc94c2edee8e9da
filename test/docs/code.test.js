import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { blocksIn, looksLike, spans } from "./snippets.js";

// Inside the package, so that "sallyport" resolves through its exports.
const FOLDER = "test/.snippets";

/** What a fragment may take for granted, by the SDK that it is about: each name with its type. */
const PRELUDES = [
  [
    /\bguarded\(/,
    {
      guarded: 'typeof import("sallyport/ai-sdk").guarded',
      generateText: 'typeof import("ai").generateText',
      isStepCount: 'typeof import("ai").isStepCount',
      model: 'import("ai").LanguageModel',
      local: 'import("ai").LanguageModel',
      spare: 'ReturnType<typeof import("@ai-sdk/openai").openai.chat>',
      tools: 'import("ai").ToolSet',
      prompt: "string",
    },
  ],
  [
    /\bcreateAgent\(/,
    {
      guardMiddleware: 'typeof import("sallyport/langchain").guardMiddleware',
      createAgent: 'typeof import("langchain").createAgent',
      model: 'import("@langchain/openai").ChatOpenAI',
      tools: 'import("langchain").StructuredTool[]',
      checkpointer: 'import("@langchain/langgraph").MemorySaver',
    },
  ],
  [
    /\bguardAgent\(/,
    {
      guardAgent: 'typeof import("sallyport/openai-agents").guardAgent',
      Runner: 'typeof import("@openai/agents").Runner',
      runner: 'import("@openai/agents").Runner',
      agent: 'import("@openai/agents").Agent',
      input: "string",
    },
  ],
  [
    /\bguardedFetch\(/,
    { guardedFetch: 'typeof import("sallyport/fetch").guardedFetch', OpenAI: 'typeof import("openai").OpenAI' },
  ],
  [/\bguard\b/, { guard: 'import("sallyport").Guard' }],
];

function withPrelude(code) {
  const isOwn = (name) => new RegExp(`(?:import [^;]*|const )\\b${name}\\b(?![/-])`).test(code);
  const names = PRELUDES.flatMap(([about, types]) => (about.test(code) ? Object.entries(types) : []));
  const declarations = names.filter(([name]) => !isOwn(name)).map(([name, type]) => `declare const ${name}: ${type};`);
  return `export {}; ${declarations.join(" ")}\n${code}`;
}

/** A line whose comment shows a value, with the name of that value if the comment gives one. */
const SHOWN = /^ *(.*); \/\/ (?:([\w.]+): )?(["[{].*)$/gm;

/** Has each such line print its value. */
const reporting = (code) =>
  code.replace(SHOWN, (_, statement, named) => {
    const declared = named ?? /^const \{ (\w+) \}/.exec(statement)?.[1];
    const value = declared ?? statement.replace(/^console\.log/, "");
    return `${declared ? `${statement};` : ""} console.log("\\nSHOWN", JSON.stringify(${value}));`;
  });

const programs = blocksIn("ts");
const inTables = spans.filter(({ code }) => /^(?:new )?[\w.]+\(.*guard\w*\(guard\b.*\)$/.test(code));
const fragments = [...blocksIn("js"), ...inTables];
const fileOf = (snippet) => {
  const index = [...programs, ...fragments].indexOf(snippet);
  return `${FOLDER}/${snippet.place.replace(/\W/g, "-")}-${index}`;
};
let compiled;

beforeAll(() => {
  mkdirSync(FOLDER, { recursive: true });
  for (const each of programs) writeFileSync(`${fileOf(each)}.ts`, reporting(each.code));
  for (const each of fragments) writeFileSync(`${fileOf(each)}.ts`, withPrelude(each.code));
  const compile = (snippets, ...flags) => {
    const options = `--ignoreConfig --strict --module nodenext --target es2023 --types node --rootDir ${FOLDER}`;
    const sources = snippets.map((each) => `${fileOf(each)}.ts`);
    const { status, stdout } = spawnSync("node_modules/.bin/tsc", [...options.split(" "), ...flags, ...sources]);
    return { status, errors: String(stdout) };
  };
  // The SDKs' own declarations need more than a user of Sallyport has to install.
  compiled = [compile(programs, "--outDir", FOLDER), compile(fragments, "--noEmit", "--skipLibCheck")];
}, 120_000);
afterAll(() => rmSync(FOLDER, { recursive: true }));

test("every program and fragment compiles against the built package", () => {
  expect(inTables.length).toBeGreaterThan(3);
  expect(compiled).toEqual(Array(2).fill({ status: 0, errors: "" }));
});

test.for(programs)("$place runs, and gives what its comments show", (program) => {
  const printed = execFileSync(process.execPath, [`${fileOf(program)}.js`], { encoding: "utf8" });
  const values = [...printed.matchAll(/^SHOWN (.*)/gm)].map(([, value]) => value);
  const shown = [...program.code.matchAll(SHOWN)].map((match) => match[3]);
  expect(values.map((value, index) => (looksLike(value, shown[index] ?? "") ? shown[index] : value))).toEqual(shown);
});
