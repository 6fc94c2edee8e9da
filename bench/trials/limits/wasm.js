import loadWabt from "wabt";
import { saved } from "./rig.js";

/** The file of a WebAssembly guard whose `scan` is these instructions, with `data` at address 1024. */
export async function wasmGuard(instructions, data = Buffer.alloc(0)) {
  const source = `(module (import "env" "memory" (memory ${2 + (data.length >> 16)}))
    (data (i32.const 1024) "${data.toString("hex").replace(/../g, "\\$&")}")
    (func (export "alloc") (param i32) (result i32) i32.const 8)
    (func (export "scan") (param i32 i32 i32) (result i32) ${instructions}))`;
  return saved("guard.wasm", (await loadWabt()).parseWat("guard.wat", source).toBinary({}).buffer);
}
