import type { ServerResponse } from "node:http";
import type { Reply } from "../reply.ts";

/** While a tool call is held, nothing else may be sent for minutes, and proxies close idle connections. */
const KEEP_ALIVE_MS = 15_000;
/** A client that reads nothing for this long would otherwise keep an upstream's connection for good. */
const READ_TIMEOUT_MS = 120_000;

export async function respond(response: ServerResponse, { status, headers, body }: Reply): Promise<void> {
  if (typeof body === "string") {
    headers["content-length"] = Buffer.byteLength(body);
    response.writeHead(status, headers).end(body);
    return;
  }
  response.writeHead(status, headers).flushHeaders();
  const keepAlive = setInterval(() => response.writableNeedDrain || response.write(": keep-alive\n\n"), KEEP_ALIVE_MS);
  try {
    for await (const text of body) {
      if (!response.write(text) && !response.destroyed) await drained(response);
      if (response.destroyed) return;
    }
    response.end();
  } finally {
    clearInterval(keepAlive);
  }
}

/** Nothing more is read from the upstream until then. */
function drained(response: ServerResponse): Promise<void> {
  return new Promise((resolve) => {
    const timeout = setTimeout(() => response.destroy(), READ_TIMEOUT_MS);
    const done = () => {
      clearTimeout(timeout);
      response.off("drain", done).off("close", done);
      resolve();
    };
    response.on("drain", done).on("close", done);
  });
}
