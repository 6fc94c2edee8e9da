import { isObject } from "../../core/object.ts";
import { choosing } from "../../protocols/layouts.ts";
import { base64Of } from "../../protocols/media.ts";
import { type Layout, opaque } from "../../protocols/slots.ts";
import { RESULT } from "../mcp/layouts.ts";

/** What a host's tool gives. A file's text is scanned as that text, so that a value is restored byte for byte. */
export const OUTPUT: Layout = choosing(({ type, mimeType, isImage }) => ({
  ...RESULT,
  data: type === "image" || type === "audio" ? base64Of(mimeType) : {},
  stdout: isImage === true ? opaque : {},
  file: choosing((file) => ({ type: opaque, base64: base64Of(file.type) })),
  source: choosing((source) => ({ type: opaque, data: base64Of(source.media_type) })),
  structuredPatch: { lines: {} },
}));

const KINDS = new Set(["type", "mode", "status"]);

/** A host ignores new output of another shape, so the shape stays and each text becomes the notice. */
export function withheld(output: unknown, notice: string, depth = 0): unknown {
  if (typeof output === "string") return output && notice;
  if (depth > 8) return null;
  if (Array.isArray(output)) return output.slice(0, 1).map((item) => withheld(item, notice, depth + 1));
  if (!isObject(output)) return output;
  const isKind = (key: string, value: unknown) => KINDS.has(key) && /^[a-z_]{1,20}$/.test(String(value));
  return Object.fromEntries(
    Object.entries(output).map(([key, value]) => [
      key,
      isKind(key, value) ? value : withheld(value, notice, depth + 1),
    ]),
  );
}
