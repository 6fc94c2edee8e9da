import { connect } from "node:net";

const CONNECTIONS = 16;

/** The bytes of a request, made once so that the client takes little from the servers that it measures. */
export function requestOf(body, headers = {}) {
  const all = { host: "localhost", "content-type": "application/json", authorization: "Bearer key", ...headers };
  const lines = Object.entries({ ...all, "content-length": Buffer.byteLength(body) }).map((entry) => entry.join(": "));
  return Buffer.from(`POST /v1/chat/completions HTTP/1.1\r\n${lines.join("\r\n")}\r\n\r\n${body}`);
}

function isComplete(reply) {
  const headEnd = reply.indexOf("\r\n\r\n");
  const length = /^content-length: (\d+)/im.exec(reply)?.[1];
  return headEnd >= 0 && (length ? reply.length >= headEnd + 4 + Number(length) : reply.endsWith("\r\n0\r\n\r\n"));
}

export async function requestsPerSecond(origin, requests, seconds) {
  const start = performance.now();
  let count = 0;
  const client = (resolve, reject) => {
    const socket = connect(new URL(origin).port, "127.0.0.1").setNoDelay().setEncoding("latin1").on("error", reject);
    const send = () => socket.write(requests[count++ % requests.length]);
    let reply = "";
    socket.on("connect", send).on("close", resolve);
    socket.on("data", (text) => {
      reply += text;
      if (!isComplete(reply)) return;
      if (!reply.startsWith("HTTP/1.1 200") || !reply.includes("Done, thank you."))
        reject(new Error(`${origin} answered: ${reply}`));
      reply = "";
      if (performance.now() - start < 1000 * seconds) send();
      else socket.destroy();
    });
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, () => new Promise(client)));
  return (1000 * count) / (performance.now() - start);
}
