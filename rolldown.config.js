import { chmodSync } from "node:fs";
import { defineConfig } from "rolldown";
import manifest from "./package.json" with { type: "json" };

const packages = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });

// One bundle loads several times faster than its hundred modules would.
export default defineConfig({
  input: {
    index: "src/index.ts",
    yaml: "src/policy/yaml.ts",
    cli: "src/cli/main.ts",
    plugins: "src/plugins/index.ts",
    stores: "src/stores/index.ts",
    "onnx-process": "src/plugins/onnx/process.ts",
    "wasm-process": "src/plugins/wasm/process.ts",
  },
  platform: "node",
  external: (id) => packages.some((name) => id === name || id.startsWith(`${name}/`)),
  plugins: [{ name: "executable", writeBundle: () => chmodSync("dist/cli.js", 0o755) }],
  output: { dir: "dist", chunkFileNames: "chunks/[name]-[hash].js", cleanDir: true },
});
