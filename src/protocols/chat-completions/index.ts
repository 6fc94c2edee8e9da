import type { Protocol } from "../../guard/guard-middleware.ts";
import { guardReply } from "./reply.ts";
import { guardRequest } from "./request.ts";
import { guardStream } from "./stream.ts";

/**
 * OpenAI's Chat Completions format, typed as your client types it. A blocked request is a `BLOCKED`
 * error; a blocked reply ends with the finish reason `content_filter`.
 */
export function chatCompletions<Params extends object, Reply extends object, Chunk extends object>(): Protocol<
  Params,
  Reply,
  Chunk
> {
  return {
    guardRequest,
    guardReply,
    guardStream: (run, chunks, params) => guardStream(run, chunks, params) as AsyncIterable<Chunk>,
  };
}
