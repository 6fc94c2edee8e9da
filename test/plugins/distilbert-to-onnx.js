import proto from "onnx-proto";

const { ModelProto, TensorProto, AttributeProto } = proto.onnx;
const { FLOAT, INT64 } = TensorProto.DataType;
const { AttributeType } = AttributeProto;

/** Writes a DistilBERT classifier's published weights as an ONNX graph, so that tests need no PyTorch. One text a batch. */
export function distilbertToOnnx(config, safetensors) {
  const { node, initializer, op, integers, scalar } = graphOver(safetensors);
  const dense = (x, name) => op("Add", [op("MatMul", [x, op("Transpose", [`${name}.weight`])]), `${name}.bias`]);
  const normal = (x, name) => op("LayerNormalization", [x, `${name}.weight`, `${name}.bias`], { epsilon: 1e-12 });
  const gelu = (x) =>
    op("Mul", [op("Mul", [x, scalar(0.5)]), op("Add", [op("Erf", [op("Div", [x, scalar(Math.SQRT2)])]), scalar(1)])]);
  const headSize = config.dim / config.n_heads;

  const length = op("Shape", ["input_ids"], { start: 1 });
  const positions = op("Slice", ["distilbert.embeddings.position_embeddings.weight", integers(0), length]);
  const words = op("Gather", ["distilbert.embeddings.word_embeddings.weight", "input_ids"]);
  let state = normal(op("Add", [words, positions]), "distilbert.embeddings.LayerNorm");
  for (let index = 0; index < config.n_layers; index++) {
    const layer = `distilbert.transformer.layer.${index}`;
    const heads = (name, perm) =>
      op(
        "Transpose",
        [op("Reshape", [dense(state, `${layer}.attention.${name}`), integers(1, -1, config.n_heads, headSize)])],
        { perm },
      );
    const scores = op("MatMul", [heads("q_lin", [0, 2, 1, 3]), heads("k_lin", [0, 2, 3, 1])]);
    const attention = op("Softmax", [op("Div", [scores, scalar(Math.sqrt(headSize))])]);
    const mixed = op("Transpose", [op("MatMul", [attention, heads("v_lin", [0, 2, 1, 3])])], { perm: [0, 2, 1, 3] });
    const attended = dense(op("Reshape", [mixed, integers(1, -1, config.dim)]), `${layer}.attention.out_lin`);
    state = normal(op("Add", [attended, state]), `${layer}.sa_layer_norm`);
    const widened = gelu(dense(state, `${layer}.ffn.lin1`));
    state = normal(op("Add", [dense(widened, `${layer}.ffn.lin2`), state]), `${layer}.output_layer_norm`);
  }
  if (config.architectures[0].endsWith("SequenceClassification")) {
    const first = op("Reshape", [op("Gather", [state, integers(0)], { axis: 1 }), integers(1, config.dim)]);
    state = op("Relu", [dense(first, "pre_classifier")]);
  }
  node.push({ opType: "Identity", input: [dense(state, "classifier")], output: ["logits"] });

  const shape = { dim: [{ dimValue: 1 }, { dimParam: "tokens" }] };
  const input = ["input_ids", "attention_mask"].map((name) => ({
    name,
    type: { tensorType: { elemType: INT64, shape } },
  }));
  const output = [{ name: "logits", type: { tensorType: { elemType: FLOAT } } }];
  const graph = { name: "distilbert", node, initializer, input, output };
  return ModelProto.encode({ irVersion: 8, opsetImport: [{ version: 17 }], graph }).finish();
}

function graphOver(safetensors) {
  const dataStart = 8 + safetensors.readUInt32LE(0);
  const { __metadata__, ...tensors } = JSON.parse(safetensors.toString("utf8", 8, dataStart));
  const initializer = Object.entries(tensors).map(([name, { shape, data_offsets }]) => ({
    name,
    dims: shape,
    dataType: FLOAT,
    rawData: safetensors.subarray(...data_offsets.map((offset) => dataStart + offset)),
  }));
  const node = [];
  const attribute = ([name, value]) => {
    if (Array.isArray(value)) return { name, type: AttributeType.INTS, ints: value };
    return Number.isInteger(value)
      ? { name, type: AttributeType.INT, i: value }
      : { name, type: AttributeType.FLOAT, f: value };
  };
  const constant = (tensor) => {
    initializer.push({ name: `constant${initializer.length}`, ...tensor });
    return initializer.at(-1).name;
  };
  return {
    node,
    initializer,
    op(opType, input, attributes = {}) {
      node.push({
        opType,
        input,
        output: [`value${node.length}`],
        attribute: Object.entries(attributes).map(attribute),
      });
      return node.at(-1).output[0];
    },
    integers: (...values) => constant({ dims: [values.length], dataType: INT64, int64Data: values }),
    scalar: (value) => constant({ dims: [], dataType: FLOAT, floatData: [value] }),
  };
}
