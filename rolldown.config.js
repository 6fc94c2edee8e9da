import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { defineConfig } from "rolldown";
import { consoleBuild } from "./console/build.js";
import manifest from "./package.json" with { type: "json" };

const packages = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
const isIn = (names) => (id) => names.some((name) => id === name || id.startsWith(`${name}/`));

/** What every start of a hook may need. In its bundle, these load from the code cache too. */
const IN_HOOK = [
  "@scure/base",
  "@scure/bip39",
  "fastest-levenshtein",
  "ipaddr.js",
  "lossless-json",
  "unbash",
  "valibot",
  "yaml",
];

const bundleParsers = {
  name: "bundle-parsers",
  transform: (code) =>
    code.replace(/(?:createRequire\(import\.meta\.url\)|\bload)\("(unbash|ipaddr\.js)"\)/g, 'require("$1")'),
  generateBundle() {
    const licences = IN_HOOK.map((name) => {
      const file = readdirSync(`node_modules/${name}`).find((each) => /^licen[cs]e/i.test(each));
      return `${name}\n\n${readFileSync(`node_modules/${name}/${file}`, "utf8")}`;
    });
    this.emitFile({ type: "asset", fileName: "LICENSES.txt", source: licences.join("\n\n") });
  },
};

const hook = {
  input: { hook: "src/cli/hook.ts" },
  platform: "node",
  external: isIn(packages.filter((name) => !IN_HOOK.includes(name))),
  plugins: [bundleParsers],
  output: {
    dir: "dist/hook",
    format: "cjs",
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name]-[hash].cjs",
    dynamicImportInCjs: false,
    minify: true,
  },
};

// One bundle loads several times faster than its hundred modules would.
const main = {
  input: {
    index: "src/index.ts",
    yaml: "src/policy/yaml.ts",
    cli: "src/cli/start.ts",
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
  external: isIn(packages),
  plugins: [{ name: "executable", writeBundle: () => chmodSync("dist/cli.js", 0o755) }],
  output: { dir: "dist", chunkFileNames: "chunks/[name]-[hash].js", cleanDir: true },
};

export default defineConfig([main, hook, consoleBuild]);
