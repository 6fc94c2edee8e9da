import type { LanguageModelMiddleware } from "ai";

// `ai` names these only through its middleware, and the package that defines them is not a peer.
type Wrapped = Parameters<NonNullable<LanguageModelMiddleware["wrapGenerate"]>>[0];

export type Model = Wrapped["model"];
export type CallOptions = Wrapped["params"];
export type Generated = Awaited<ReturnType<Model["doGenerate"]>>;
export type Content = Generated["content"][number];
export type StreamPart =
  Awaited<ReturnType<Model["doStream"]>>["stream"] extends ReadableStream<infer Part> ? Part : never;
export type ToolCall = Extract<Content, { type: "tool-call" }>;
