import type { Message, Send } from "./json-rpc.ts";

/** The way to one MCP server. */
export interface ServerTransport {
  readonly send: Send;
  /** Gives each message to `take`. Resolves with an exit status when the server is gone. */
  listen(take: (message: Message) => Promise<void>): Promise<number>;
  /** The client has left. With a signal, answers that are still owed are not waited for. */
  close(signal?: NodeJS.Signals): void;
}
