import { isUtf8 } from "node:buffer";
import { SallyportError } from "../core/errors.ts";
import type { UnscannedKind } from "../policy/gateway-schema.ts";
import { collectSlots, type Layout, type Path, type Slot } from "./slots.ts";

const DATA_URL = /^data:([^,]{0,200}),/i;
/** The parameters of a presigned URL. They open that one file, and the provider needs them to fetch it. */
const SIGNING_PARAMETER =
  /(?<=[?&])(?:x-(?:amz|goog)-(?:signature|credential|security-token)|signature|sig|awsaccesskeyid|googleaccessid|key-pair-id|policy)=[^&#]*/gi;

/** Content that is not read: binary data, or the id of a file that the provider holds. */
export function unscanned(kind: UnscannedKind): Layout {
  return (value, path, slots) => {
    if (value !== null && value !== undefined) slots.push({ path, text: "", format: "text", unscanned: kind });
  };
}

/** A data URL, or a link for the provider to fetch. The link is scanned, but what it leads to is not. */
export function mediaUrl(kind: UnscannedKind): Layout {
  return (value, path, slots) => {
    const isLink = typeof value === "string" && !DATA_URL.test(value);
    if (isLink) slots.push({ path, text: value.replace(SIGNING_PARAMETER, ""), format: "text" });
    collectSlots(value, isLink ? unscanned(kind) : fileData, path, slots);
  };
}

/** A data URL or bare base64. */
export const fileData: Layout = (value, path, slots) => {
  if (typeof value !== "string") return void collectSlots(value, {}, path, slots);
  const [header = "", mediaType = ""] = DATA_URL.exec(value) ?? [];
  const isBase64 = header === "" ? /^[\w+/=\r\n-]*$/.test(value) : /base64$/i.test(mediaType);
  if (isBase64) collectFile(value.slice(header.length), mediaType, header, path, slots);
  else collectSlots(value, {}, path, slots);
};

/** Base64 whose media type is given beside it. */
export function base64Of(mediaType: unknown): Layout {
  return (value, path, slots) => {
    if (typeof value === "string") collectFile(value, String(mediaType), "", path, slots);
    else collectSlots(value, {}, path, slots);
  };
}

/** A file as SDKs hold one: bytes, base64 or a data URL, with its media type beside it. */
export function inlineFile(mediaType: unknown): Layout {
  // Some give only the first half of a media type.
  const type = /^[a-z]+$/.test(String(mediaType)) ? `${mediaType}/*` : String(mediaType);
  return (value, path, slots) => {
    const kind = binaryKind(type);
    if (kind !== undefined) collectSlots(value, unscanned(kind), path, slots);
    else if (value instanceof Uint8Array) collectFile(Buffer.from(value).toString("base64"), type, "", path, slots);
    else collectSlots(value, fileData, path, slots);
  };
}

/** A file is scanned if it is text, unless it is declared as an image, audio, video or a PDF. */
function collectFile(base64: string, mediaType: string, header: string, path: Path, slots: Slot[]): void {
  const declared = binaryKind(mediaType);
  if (declared !== undefined) return void collectSlots(base64, unscanned(declared), path, slots);
  const bytes = Buffer.from(base64, "base64");
  if (bytes.toString("latin1", 0, 5) === "%PDF-") collectSlots(base64, unscanned("pdfs"), path, slots);
  else if (isUtf8(bytes) && !bytes.includes(0)) {
    const write = (guarded: string) => header + Buffer.from(guarded).toString("base64");
    slots.push({ path, text: bytes.toString(), format: "text", write, isAttached: true });
  } else if (/^text\//i.test(mediaType)) {
    throw new SallyportError("BAD_INPUT", "An attached text file is not UTF-8, so it cannot be scanned.");
  } else collectSlots(base64, unscanned("files"), path, slots);
}

function binaryKind(mediaType: string): UnscannedKind | undefined {
  if (/^image\/(?!svg)/i.test(mediaType)) return "images";
  if (/^audio\//i.test(mediaType)) return "audio";
  if (/^video\//i.test(mediaType)) return "files";
  return /^application\/pdf/i.test(mediaType) ? "pdfs" : undefined;
}
