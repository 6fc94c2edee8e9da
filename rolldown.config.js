import { chmodSync } from "node:fs";
import { defineConfig } from "rolldown";
import { consoleBuild } from "./console/build.js";
import manifest from "./package.json" with { type: "json" };
import { deferring, inlining, licencesOf, plainBuiltins, withoutEvidence } from "./scripts/bundling.js";

const packages = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
const isIn = (names) => (id) => names.some((name) => id === name || id.startsWith(`${name}/`));

/** Small packages that every start needs. Finding and loading their files takes longer than running them. */
const IN_MAIN = [
  "@scure/base",
  "@scure/bip39",
  "eventsource-parser",
  "fastest-levenshtein",
  "lossless-json",
  "valibot",
];
/** In the hook's bundle, these load from the code cache too. */
const IN_HOOK = [...IN_MAIN, "ipaddr.js", "unbash", "yaml"];
const allBut = (bundled) => isIn(packages.filter((name) => !bundled.includes(name)));

const hook = {
  input: { hook: "src/cli/hook.ts" },
  platform: "node",
  preserveEntrySignatures: "allow-extension",
  makeAbsoluteExternalsRelative: false,
  external: allBut(IN_HOOK),
  plugins: [
    withoutEvidence,
    inlining(IN_HOOK),
    // Most calls are judged without scanning any text.
    deferring(/scanners[\\/](?:span-scanners|injection)\.ts$/, /\/(?:pii|secrets|injection)\//),
  ],
  output: {
    dir: "dist/hook",
    format: "cjs",
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name]-[hash].cjs",
    dynamicImportInCjs: false,
    minify: { codegen: { removeWhitespace: true, asciiOnly: true }, compress: true, mangle: true },
  },
};

// One bundle loads several times faster than its hundred modules would.
const main = {
  input: {
    index: "src/index.ts",
    yaml: "src/policy/yaml.ts",
    main: "src/cli/main.ts",
    plugins: "src/plugins/index.ts",
    stores: "src/stores/index.ts",
    audit: "src/audit/index.ts",
    telemetry: "src/telemetry/index.ts",
    "audit-worker": "src/audit/worker.ts",
    "ai-sdk": "src/adapters/ai-sdk/index.ts",
    fetch: "src/adapters/fetch/index.ts",
    langchain: "src/adapters/langchain/index.ts",
    "openai-agents": "src/adapters/openai-agents/index.ts",
    "onnx-process": "src/plugins/onnx/process.ts",
    "wasm-process": "src/plugins/wasm/process.ts",
  },
  platform: "node",
  external: allBut(IN_MAIN),
  plugins: [withoutEvidence, plainBuiltins, licencesOf(IN_HOOK)],
  output: {
    dir: "dist",
    chunkFileNames: "chunks/[name]-[hash].js",
    cleanDir: true,
    // One character outside Latin-1 would double the size of a source in memory. Lines are kept, for stack traces.
    comments: { jsdoc: false },
    minify: { compress: false, mangle: false, codegen: { removeWhitespace: false, asciiOnly: true } },
    codeSplitting: {
      groups: [
        { name: "core", test: /src[\\/]core[\\/]/, priority: 2 },
        { name: "guard", test: /src[\\/](?:guard|protocols|routing)[\\/]/, priority: 1 },
      ],
    },
  },
};

/** The command's entry. As CommonJS it starts sooner, and `cli.js` is the same for those who run it by that name. */
const starts = ["cli.cjs", "cli.js"].map((name) => ({
  input: "src/cli/start.ts",
  makeAbsoluteExternalsRelative: false,
  platform: "node",
  plugins: [
    { name: "main", resolveId: (id) => (id === "./main.ts" ? { id: "./main.js", external: true } : undefined) },
    { name: "executable", writeBundle: () => chmodSync(`dist/${name}`, 0o755) },
  ],
  output: { file: `dist/${name}`, format: name.endsWith(".cjs") ? "cjs" : "esm" },
}));

export default defineConfig([main, ...starts, hook, consoleBuild]);
