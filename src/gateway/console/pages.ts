import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import type { Reply } from "../reply.ts";

export const CONSOLE_PATH = "/console/";

const FILES = new Map([
  ["", ["index.html", "text/html"]],
  ["app.js", ["app.js", "text/javascript"]],
  ["style.css", ["style.css", "text/css"]],
  ["icon.svg", ["icon.svg", "image/svg+xml"]],
]);

/** The page can load and reach nothing but the gateway, cannot turn a string into markup, and cannot be framed. */
const CONTENT_POLICY = [
  "default-src 'none'",
  ...["script", "style", "img", "connect"].map((kind) => `${kind}-src 'self'`),
  ...["base-uri", "form-action", "frame-ancestors"].map((kind) => `${kind} 'none'`),
  "require-trusted-types-for 'script'",
].join("; ");

export const PRIVATE_HEADERS = {
  "cache-control": "no-store",
  "content-security-policy": CONTENT_POLICY,
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};

/** The page's own files, which hold no data. `name` follows the console's path. */
export async function consoleFile(name: string): Promise<Reply | undefined> {
  const [file, type] = FILES.get(name) ?? [];
  if (file === undefined) return undefined;
  const body = await readFile(createRequire(import.meta.url).resolve(`#console/${file}`), "utf8");
  return { status: 200, headers: { ...PRIVATE_HEADERS, "content-type": `${type}; charset=utf-8` }, body };
}
