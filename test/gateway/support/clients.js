import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";

// Each format's own client, behind one interface. `ask` sends the history, adds the reply to it as an
// application would, and gives { text, calls, stop, reply }. `onText` hears the stream helper's text events.

export const FORMATS = {
  "Chat Completions": {
    connect: (url, options) => new OpenAI({ baseURL: `${url}/v1`, ...options }),
    tool: ({ name, schema }) => ({ type: "function", function: { name, parameters: schema } }),
    result: (id, content) => ({ role: "tool", tool_call_id: id, content }),
    async ask({ chat: { completions } }, history, params, onText) {
      const request = { ...params, messages: history };
      const reply = await (onText
        ? completions.stream(request).on("content", onText).finalChatCompletion()
        : completions.create(request));
      const [{ message, finish_reason }] = reply.choices;
      history.push(message);
      const calls = (message.tool_calls ?? []).map(({ id, function: { name, arguments: args } }) => ({
        id,
        name,
        input: JSON.parse(args),
      }));
      const stop = { stop: "end", tool_calls: "calls", content_filter: "blocked" }[finish_reason];
      return { text: message.content ?? "", calls, stop, reply };
    },
  },
  Responses: {
    connect: (url, options) => new OpenAI({ baseURL: `${url}/v1`, ...options }),
    tool: ({ name, schema }) => ({ type: "function", name, parameters: schema }),
    result: (id, output) => ({ type: "function_call_output", call_id: id, output }),
    async ask({ responses }, history, params, onText) {
      const request = { ...params, input: history };
      const reply = await (onText
        ? responses
            .stream(request)
            .on("response.output_text.delta", ({ delta }) => onText(delta))
            .finalResponse()
        : responses.create(request));
      history.push(...reply.output);
      const calls = reply.output
        .filter(({ type }) => type === "function_call")
        .map(({ call_id, name, arguments: args }) => ({ id: call_id, name, input: JSON.parse(args) }));
      const isBlocked = reply.incomplete_details?.reason === "content_filter";
      return {
        text: reply.output_text,
        calls,
        stop: isBlocked ? "blocked" : calls.length > 0 ? "calls" : "end",
        reply,
      };
    },
  },
  Messages: {
    connect: (url, options) => new Anthropic({ baseURL: url, ...options }),
    tool: ({ name, schema }) => ({ name, input_schema: schema }),
    result: (id, content) => ({ role: "user", content: [{ type: "tool_result", tool_use_id: id, content }] }),
    async ask({ messages }, history, params, onText) {
      const request = { max_tokens: 100, ...params, messages: history };
      const reply = await (onText
        ? messages.stream(request).on("text", onText).finalMessage()
        : messages.create(request));
      history.push({ role: "assistant", content: reply.content });
      const calls = reply.content
        .filter(({ type }) => type === "tool_use")
        .map(({ id, name, input }) => ({ id, name, input }));
      const stop = { end_turn: "end", tool_use: "calls", refusal: "blocked" }[reply.stop_reason];
      return { text: reply.content.map(({ text }) => text ?? "").join(""), calls, stop, reply };
    },
  },
};

/** Every format, whole and streamed. */
export const SURFACES = Object.keys(FORMATS).flatMap((format) => [
  { format, streamed: false },
  { format, streamed: true },
]);

/** One conversation through a real client. */
export function converse(
  url,
  { format = "Chat Completions", streamed, tools, headers, apiKey = "caller-key", ...params } = {},
) {
  const wire = FORMATS[format];
  const talk = {
    history: [],
    /** The text events of the latest reply. */
    heard: "",
    /** The bodies of all replies, as they came over the wire. */
    received: "",
    client: wire.connect(url, { apiKey, maxRetries: 0, defaultHeaders: headers, fetch: recordingFetch }),
    say: (content, more) => talk.send([{ role: "user", content }], more),
    answer: (results, more) =>
      talk.send(
        Object.entries(results).map(([id, result]) => wire.result(id, result)),
        more,
      ),
    send(items, more) {
      talk.history.push(...items);
      talk.heard = "";
      const onText = (text) => {
        talk.heard += text;
      };
      const request = { model: "mock", tools: tools?.map(wire.tool), ...params, ...more };
      return wire.ask(talk.client, talk.history, request, streamed && onText);
    },
  };

  async function recordingFetch(...args) {
    const response = await fetch(...args);
    const recorder = new TransformStream({
      transform(bytes, controller) {
        talk.received += Buffer.from(bytes);
        controller.enqueue(bytes);
      },
    });
    talk.headers = response.headers;
    return new Response(response.body.pipeThrough(recorder), response);
  }

  return talk;
}
