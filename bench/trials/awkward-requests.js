import { TEXTS } from "../texts.js";

const KB = 1024;
const MB = 1024 * KB;
export const user = (content) => ({ role: "user", content });
export const chat = (...messages) => JSON.stringify({ model: "mock", messages });
export const filled = (length, text) => text.repeat(Math.ceil(length / text.length)).slice(0, length);
export const inspecting = (tool, input) => ({ path: "/sallyport/v1/inspect", body: JSON.stringify({ tool, input }) });
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const nested = (depth) => `{"model":"mock","messages":[],"extra":${"[".repeat(depth)}${"]".repeat(depth)}}`;
const called = (text, id = "a") => [
  { role: "assistant", tool_calls: [{ id, type: "function", function: { name: "save", arguments: text } }] },
  { role: "tool", tool_call_id: id, content: "Saved" },
];
const toolNamed = (index) => ({ type: "function", function: { name: `t${index}`, description: `Tool ${index}` } });
const LARGEST_CALL = 31 * MB;

/** The most awkward requests that are within the limits, and some far past them. */
export const AWKWARD_REQUESTS = {
  "8 MiB of prose": () => chat(user(filled(8 * MB, TEXTS.prose()))),
  "31 MiB of prose": () => chat(user(filled(31 * MB, TEXTS.prose()))),
  "30 MiB of Chinese": () => chat(user(filled(10 * MB, TEXTS["prose in Chinese"]()))),
  "200 MiB": () => chat(user(filled(200 * MB, "a "))),
  "4 MiB of digits": () => chat(user(filled(4 * MB, "12 "))),
  "33,000 messages": () =>
    chat(...times(33_000, (index) => ({ role: index % 2 ? "assistant" : "user", content: `Message ${index}` }))),
  "19,000 tools": () => JSON.stringify({ model: "mock", messages: [user("Hi")], tools: times(19_000, toolNamed) }),
  "3,000,000 empty lists": () => `{"model":"mock","messages":[],"extra":[${"[],".repeat(3_000_000)}[]]}`,
  "99,000 addresses": () => chat(user(times(99_000, (index) => `u${index}@example.org`).join(" "))),
  "1,000,000 addresses": () => chat(user(times(1_000_000, (index) => `u${index}@example.org`).join(" "))),
  "1,000,000 levels": () => nested(1_000_000),
  "An earlier call of 30 MiB": () => chat(...called(`["ida@example.org",${"[],".repeat(10 * MB)}0]`)),
  "100 earlier calls of 300 KiB": () =>
    chat(...times(100, (index) => called(`[${"[],".repeat(100 * KB)}0]`, `c${index}`)).flat()),
  "A file of 31 MiB": () => inspecting("write_file", { path: "a.txt", content: filled(LARGEST_CALL, TEXTS.prose()) }),
  "A file of 4 MiB of evaluations": () =>
    inspecting("write_file", { path: "a.js", content: filled(4 * MB, "eval(decode(a));") }),
  "A file of 2 MiB of ids": () =>
    inspecting("write_file", { path: "a.txt", content: filled(1.9 * MB, "a_0123456789 ") }),
  "A message of 31 MiB of labels": () => inspecting("send_email", { body: filled(LARGEST_CALL, "key: ") }),
  "An attachment of 31 MiB": () => inspecting("send_email", { body: btoa(filled(0.75 * LARGEST_CALL, TEXTS.prose())) }),
  "A call of 90,000 values": () => inspecting("save", times(90_000, String)),
  "4,900 URLs": () => inspecting("fetch", { urls: times(4900, (index) => `https://a${index}.example.com/`) }),
  "9,900 commands": () => inspecting("bash", { command: "cat a/b.txt;".repeat(9900) }),
  "1,000,000 commands": () => inspecting("bash", { command: "ls;".repeat(1_000_000) }),
  "255 KiB of SQL": () => inspecting("run_sql", { query: `update ${filled(255 * KB, "(,")}` }),
  "2,000 lines of Python": () => inspecting("python", { code: "total_length = open(long_name)\n".repeat(2000) }),
  "7,900 chained calls": () => inspecting("python", { code: `open${"()".repeat(7900)}]` }),
  "6,300 calls in JavaScript": () => inspecting("run_code", { language: "js", code: "a(b);".repeat(6300) }),
};
