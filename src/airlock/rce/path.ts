import { unescape as percentDecode } from "node:querystring";
import type { Inspection } from "../inspection.ts";
import { Disk } from "./disk.ts";
import { sensitivityOf } from "./sensitive-paths.ts";

const NEEDS_DECODING = /[^ -$&-[\]-~]|^file:|^\$|^ /i;
const MAX_DECODINGS = 8;

/** Judges a path that a tool is given. The tool may decode it, so it is also judged as decoded. */
export function judgePath(written: string, writes: boolean, inspection: Inspection): void {
  const { workspace, limits } = inspection;
  limits.spendOnPlace(written);
  const plain = NEEDS_DECODING.test(written) ? decoded(written) : written;
  const path = workspace.resolve(plain);
  const zone = workspace.zoneOf(path);
  const sensitivity = sensitivityOf(path);
  const isOutside = zone === "outside" || zone === "vital" || zone === "device";
  inspection.files.push({ path, writes });
  // A NUL cuts the path short in any program written in C.
  if (plain.includes("\0") || (zone !== "inside" && zone !== "workspace" && /(?:^|\/)\.\.(?:\/|$)/.test(plain)))
    inspection.flag("path-traversal");
  if (sensitivity === "system-secret" || sensitivity === "accounts") inspection.flag("system-secret");
  else if (writes) {
    const disk = new Disk(inspection);
    if (inspection.tool.traits.deletes) disk.delete(path, "", zone === "vital" || zone === "workspace");
    else disk.change(path, "");
    if (sensitivity === "private") inspection.flag("private-file");
  } else if (sensitivity === "credential" || sensitivity === "private") inspection.flag(`${sensitivity}-file`);
  else if (sensitivity === "startup") inspection.flag("read-startup-file");
  else if (isOutside && workspace.known) inspection.flag("read-outside-workspace");
}

function decoded(written: string): string {
  let path = written.trim().replace(/^\$\{?HOME\b\}?|^%USERPROFILE%/i, "~");
  for (let round = 0; round < MAX_DECODINGS && path.includes("%"); round++) {
    path = percentDecode(
      path
        .replace(/%u([\da-f]{4})/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
        // Overlong UTF-8, which old decoders accept.
        .replace(/%c([01])%([\da-f]{2})/gi, (_, high, low) =>
          String.fromCharCode((high << 6) | (Number.parseInt(low, 16) & 0x3f)),
        ),
    );
  }
  return path
    .normalize("NFKC")
    .replace(/[\\\u2215\u2216\u2044]/g, "/")
    .replace(/^file:(?:\/\/[^/]*)?/i, "");
}
