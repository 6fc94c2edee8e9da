import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** A folder with one file that holds a made-up password. It goes when the example ends, with Sallyport's state. */
export const folder = mkdtempSync(join(tmpdir(), "sallyport-example-"));
export const file = join(folder, "app.conf");
export const env = { PATH: process.env.PATH, SALLYPORT_HOME: join(folder, "state") };
export const cli = fileURLToPath(new URL("../dist/cli.js", import.meta.url));

writeFileSync(file, `PORT=3000 DB_PASSWORD=${["vT7", "qLm2", "xR9w"].join("")}`);
process.on("exit", () => rmSync(folder, { recursive: true }));
