import { createServer } from "node:http";
import { Pool } from "undici";

// The least that a gateway can do: parse the request, forward it, and pass the reply on unread.

const pool = new Pool(process.argv[2]);

const server = createServer((request, response) => {
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", async () => {
    const body = JSON.stringify(JSON.parse(Buffer.concat(chunks).toString()));
    const headers = { "content-type": "application/json", accept: request.headers.accept ?? "*/*" };
    const reply = await pool.request({ method: "POST", path: request.url, headers, body });
    response.writeHead(reply.statusCode, reply.headers);
    reply.body.pipe(response);
  });
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
