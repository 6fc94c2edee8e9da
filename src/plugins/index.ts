import type { Plugins } from "../core/plugins.ts";
import { PolicyError, type Problem } from "../policy/problems.ts";
import { resolvePolicy } from "../policy/resolve.ts";
import type { Policy, PresetName } from "../policy/schema.ts";
import type { HubOptions } from "./onnx/hub.ts";
import { loadModel } from "./onnx/load-model.ts";
import { loadWasmGuard } from "./wasm/load-guard.ts";

export type { Plugins } from "../core/plugins.ts";

/**
 * Loads the ONNX models and WebAssembly guards that a policy names. Throws a `PolicyError` if one cannot
 * be used. Each is loaded once in a process, however many guards use it.
 *
 * @example
 * const guard = createGuard(policy, { plugins: await loadPlugins(policy) });
 */
export async function loadPlugins(policy: Policy | PresetName, options: HubOptions = {}): Promise<Plugins> {
  const { names, injectionModel, wasm } = resolvePolicy(policy).scanners;
  return {
    wasm: await Promise.all(wasm.map((guard, index) => at(["wasm", index, "file"], loadWasmGuard(guard)))),
    names: names?.enabled ? await at(["names", "model"], loadModel({ task: "names", ...names }, options)) : undefined,
    injectionModel: injectionModel?.enabled
      ? await at(["injectionModel", "model"], loadModel({ task: "injection", ...injectionModel }, options))
      : undefined,
  };
}

function at<Value>(path: Problem["path"], loading: Promise<Value>): Promise<Value> {
  return loading.catch(({ message }: Error) => {
    throw new PolicyError([
      { path: ["scanners", ...path], message: message.replace(/^the /, "The ").replace(/\.?\s*$/, ".") },
    ]);
  });
}
