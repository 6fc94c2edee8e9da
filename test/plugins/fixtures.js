import { existsSync } from "node:fs";
import { resolve } from "node:path";

export const RUNTIME = "node_modules/onnxruntime-node";
export const EXAMPLE_GUARD = "examples/wasm-guard/guard.wasm";
export const fixture = (name) => resolve(".ci/tools/models", name);

/** Skips a test that lacks what `npm run test:setup` installs, except in CI. */
export function need({ skip }, ...paths) {
  const missing = paths.find((path) => !existsSync(path));
  if (missing === undefined) return;
  if (process.env.CI) throw new Error(`${missing} is missing. Run: npm run test:setup`);
  skip(`${missing} is missing. Run: npm run test:setup`);
}
