import { chunked } from "../../support/guard.js";
import { chunkOf, event } from "../../support/model.js";

// A model's turn is { text, calls: [{ id, name, input }] }, and `pieces` says where a stream cuts the text.
// Each writer gives the whole reply for it, and the events of the same reply as a stream.

const argumentsOf = ({ input }) => (typeof input === "string" ? input : JSON.stringify(input));
const piecesOf = ({ text = "", pieces }) => pieces ?? chunked(text, 3);

let replies = 0;

function chat(turn, request) {
  const { text = null, calls = [] } = turn;
  const finish_reason = calls.length > 0 ? "tool_calls" : "stop";
  const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
  const toolCall = (call, args) => ({ id: call.id, type: "function", function: { name: call.name, arguments: args } });
  const tool_calls = calls.length > 0 ? calls.map((call) => toolCall(call, argumentsOf(call))) : undefined;
  const deltas = [
    { role: "assistant" },
    ...piecesOf(turn).map((content) => ({ content })),
    ...calls.flatMap((call, index) => [
      { tool_calls: [{ index, ...toolCall(call, "") }] },
      ...chunked(argumentsOf(call), 3).map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ]),
  ];
  const choices = [{ index: 0, message: { role: "assistant", content: text, tool_calls }, finish_reason }];
  return {
    whole: { ...chunkOf(), object: "chat.completion", choices, usage },
    events: [
      ...deltas.map((delta) => chunkOf({ delta })),
      chunkOf({ delta: {}, finish_reason }),
      ...(request.stream_options?.include_usage ? [{ ...chunkOf(), choices: [], usage }] : []),
      "[DONE]",
    ],
  };
}

function itemEvents(item, output_index, turn) {
  const place = { item_id: item.id, output_index };
  const added = (begun) => ({ type: "response.output_item.added", output_index, item: { ...item, ...begun } });
  const done = { type: "response.output_item.done", output_index, item };
  if (item.type === "function_call") {
    const name = "response.function_call_arguments";
    const deltas = chunked(item.arguments, 3).map((delta) => ({ type: `${name}.delta`, ...place, delta }));
    return [added({ arguments: "" }), ...deltas, { type: `${name}.done`, ...place, arguments: item.arguments }, done];
  }
  if (item.type !== "message") return [added(), done];
  const [part] = item.content;
  const at = { ...place, content_index: 0 };
  return [
    added({ content: [] }),
    { type: "response.content_part.added", ...at, part: { ...part, text: "", annotations: [] } },
    ...piecesOf(turn).map((delta) => ({ type: "response.output_text.delta", ...at, delta, logprobs: [] })),
    ...part.annotations.map((annotation, annotation_index) => ({
      type: "response.output_text.annotation.added",
      ...at,
      annotation,
      annotation_index,
    })),
    { type: "response.output_text.done", ...at, text: part.text, logprobs: part.logprobs ?? [] },
    { type: "response.content_part.done", ...at, part },
    done,
  ];
}

function responses(turn, request) {
  const { text, calls = [], items = [], annotations = [], logprobs } = turn;
  const content = [{ type: "output_text", text, annotations, logprobs }];
  const output = [
    ...items,
    ...(text === undefined ? [] : [{ type: "message", id: "msg_1", role: "assistant", status: "completed", content }]),
    ...calls.map((call) => ({
      type: "function_call",
      id: `fc_${call.id}`,
      call_id: call.id,
      name: call.name,
      arguments: argumentsOf(call),
      status: "completed",
    })),
  ];
  const { instructions, tools, metadata } = request;
  const begun = {
    id: `resp_${++replies}`,
    object: "response",
    status: "in_progress",
    instructions,
    tools,
    metadata,
    output: [],
  };
  const whole = { ...begun, status: "completed", output, usage: { input_tokens: 100, output_tokens: 10 } };
  const events = [
    { type: "response.created", response: begun },
    ...output.flatMap((item, index) => itemEvents(item, index, turn)),
    { type: "response.completed", response: whole },
  ];
  return { whole, events: events.map((each, sequence_number) => ({ ...each, sequence_number })) };
}

function blockStream(block, turn) {
  if (block.type === "text") return [{ text: "" }, piecesOf(turn).map((text) => ({ type: "text_delta", text }))];
  if (block.type === "thinking") {
    const thoughts = chunked(block.thinking, 3).map((thinking) => ({ type: "thinking_delta", thinking }));
    const signing = block.signature ? [{ type: "signature_delta", signature: block.signature }] : [];
    return [{ thinking: "", signature: "" }, [...thoughts, ...signing]];
  }
  if (block.input === undefined) return [{}, []];
  const pieces = chunked(argumentsOf(block), 3).map((partial_json) => ({ type: "input_json_delta", partial_json }));
  return [{ input: {} }, pieces];
}

function messages(turn) {
  const { text, calls = [], blocks = [] } = turn;
  const content = [
    ...blocks,
    ...(text === undefined ? [] : [{ type: "text", text }]),
    ...calls.map((call) => ({ type: "tool_use", ...call })),
  ];
  const stop_reason = calls.length > 0 ? "tool_use" : "end_turn";
  const usage = { input_tokens: 60, cache_read_input_tokens: 40, output_tokens: 10 };
  const whole = { id: "msg_1", type: "message", role: "assistant", model: "mock", content, stop_reason, usage };
  const events = [
    {
      type: "message_start",
      message: { ...whole, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
    },
    { type: "ping" },
    ...content.flatMap((block, index) => {
      const [begun, deltas] = blockStream(block, turn);
      return [
        { type: "content_block_start", index, content_block: { ...block, ...begun } },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ];
    }),
    { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage: { output_tokens: 10 } },
    { type: "message_stop" },
  ];
  return { whole, events };
}

export function replyFor(turn, request, response) {
  const path = response.req.url;
  return (path.includes("/messages") ? messages : path.includes("/responses") ? responses : chat)(turn, request);
}

export function writeEvents(response, events) {
  if (!response.headersSent) response.setHeader("content-type", "text/event-stream");
  for (const each of events) response.write((each.type ? `event: ${each.type}\n` : "") + event(each));
}

/** Makes a model's `respond`. It gives each turn in order, and repeats the last. A turn can be a function of the request. */
export function saying(...turns) {
  return (request, response) => {
    const next = turns.length > 1 ? turns.shift() : turns[0];
    const { whole, events } = replyFor(typeof next === "function" ? next(request) : next, request, response);
    if (request.stream) writeEvents(response, events);
    else response.setHeader("content-type", "application/json").write(JSON.stringify(whole));
    response.end();
  };
}

export const failing =
  (status, headers, message = "It failed") =>
  (_, response) =>
    response
      .writeHead(status, { "content-type": "application/json", ...headers })
      .end(JSON.stringify({ error: { message } }));
