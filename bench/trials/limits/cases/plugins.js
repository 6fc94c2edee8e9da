import { ChildProcess } from "node:child_process";
import proto from "onnx-proto";
import { createGuard } from "sallyport";
import { loadPlugins } from "sallyport/plugins";
import { HOME, passage, prose, saved, timed, times } from "../rig.js";
import { wasmGuard } from "../wasm.js";

const PASSED = /^passed$/;
const guardOf = async (scanners) => createGuard({ scanners }, { plugins: await loadPlugins({ scanners }) });
const sandboxed = async (...parts) => guardOf({ wasm: [{ id: "own", file: await wasmGuard(...parts) }] });

/** A token classifier that knows no word and finds no name, so that the time is all Sallyport's. */
function withModel() {
  const { FLOAT, INT64 } = proto.onnx.TensorProto.DataType;
  const graph = {
    name: "blank",
    node: [{ opType: "Gather", input: ["scores", "input_ids"], output: ["logits"] }],
    initializer: [{ name: "scores", dims: [1, 2], dataType: FLOAT, floatData: [9, 0] }],
    input: [{ name: "input_ids", type: { tensorType: { elemType: INT64 } } }],
    output: [{ name: "logits", type: { tensorType: { elemType: FLOAT } } }],
  };
  const model = { type: "WordPiece", vocab: { "[UNK]": 0 }, unk_token: "[UNK]" };
  const steps = { normalizer: null, pre_tokenizer: null, post_processor: null, decoder: null };
  saved("model.onnx", proto.onnx.ModelProto.encode({ irVersion: 8, opsetImport: [{ version: 17 }], graph }).finish());
  saved("config.json", JSON.stringify({ id2label: { 0: "O", 1: "B-PER" } }));
  saved("tokenizer.json", JSON.stringify({ model, added_tokens: [], ...steps }));
  return guardOf({ names: { model: HOME } });
}

export const cases = [
  {
    row: "A text that an ONNX model reads",
    limit: "500,000 characters",
    within: PASSED,
    past: ["blocked", /^blocked .*500000 characters/],
    async attempt(size) {
      const run = (await withModel()).run();
      return passage(await timed(() => run.input(prose(size))));
    },
  },
  {
    row: "A text that an ONNX model reads",
    limit: "60 seconds",
    test: ["test/plugins/onnx.test.js", "when a model takes too long"],
  },
  {
    row: "Texts whose findings a model remembers",
    limit: "50,000",
    far: 2,
    within: /^remembered$/,
    past: ["read again", /^read again$/],
    async attempt(size) {
      const guard = await withModel();
      const read = (index) => guard.run().input(`Text ${index}`);
      await timed(async () => {
        for (let index = 0; index < size; index++) await read(index);
      });
      const { emit } = ChildProcess.prototype;
      let outcome = "remembered";
      ChildProcess.prototype.emit = function (name, ...rest) {
        if (name === "message") outcome = "read again";
        return emit.call(this, name, ...rest);
      };
      await read(0);
      return outcome;
    },
  },
  {
    row: "A WebAssembly guard",
    limit: "1 second",
    test: ["test/plugins/wasm.test.js", "a guard fails closed, and the next text passes, when it"],
  },
  { row: "A WebAssembly guard", limit: "64 MiB", test: ["test/plugins/wasm.test.js", "memory stops at the cap"] },
  {
    row: "A WebAssembly guard",
    limit: "1,000,000 bytes",
    far: 4,
    within: PASSED,
    past: ["blocked", /^blocked .*1000000 bytes/],
    async attempt(size) {
      const findings = times(size / 32 - 1, () => ({ type: "AB", start: 0, end: 1 }));
      const data = Buffer.from(`size${JSON.stringify({ findings }).padEnd(size)}`);
      data.writeUInt32LE(data.length - 4);
      const run = (await sandboxed("i32.const 1024", data)).run();
      return passage(await timed(() => run.input("Hello")));
    },
  },
  {
    row: "A WebAssembly guard",
    limit: "1,000 texts waiting",
    within: PASSED,
    past: ["blocked", /^blocked .*1000 texts are waiting/],
    async attempt(size) {
      const guard = await sandboxed("i32.const 0");
      return passage((await timed(() => Promise.all(times(size, () => guard.run().input("Hello"))))).at(-1));
    },
  },
];
