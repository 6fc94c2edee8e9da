import { BASE64, BASE64_PADDING, byteClass, SPACE, UPPER, WHITESPACE } from "../search/bytes.ts";
import { addRun, type Detector, exactly, type Run } from "../search/detector.ts";
import type { View } from "../search/view.ts";

const TITLE = byteClass(/[A-Z\d ]/);
const DASH = byteClass(/-/);
const REST_OF_LINE = byteClass(/[^\n]/);
/** What joins the lines of a key in files, in string literals, and in numbered, quoted or diffed listings. */
const BETWEEN_LINES = byteClass(/[\s"'`+,\\#>|*:\x9f]/);
const ARMOUR_HEADER = /^(?:Proc-Type|DEK-Info|Version|Comment|Charset|Hash|Subject):/;
/** A 16,384-bit RSA key takes 13,000 characters. */
const OVER_LONG: Run = { type: "PRIVATE_KEY", members: byteClass(/[a-z\d+/=\s]/i), max: 16_384 };
const SHORTEST_LINE = 16;
const HEADER_NAME = byteClass(/[A-Za-z:-]/);

/** PEM, OpenSSH and PGP blocks. One that was cut short is masked as far as it goes. */
export const privateKeyDetector: Detector = {
  trigger: { group: "mark", shapes: [[..."---BEGI"].map(exactly), [..."-- BEGI"].map(exactly)] },
  check(view, anchor, matches) {
    if (!view.has(anchor - 2, "--") || !view.has(anchor + 1, "BEGIN ")) return anchor + 1;
    // The SSH2 form has a space after its dashes, and a match may not start before a space.
    const isSpaced = view.at(anchor) === SPACE;
    const bodyStart = isSpaced || view.is(anchor, DASH) ? boundaryEnd(view, anchor + 1) : -1;
    if (bodyStart < 0) return anchor + 1;
    const start = isSpaced ? anchor + 1 : view.runStart(anchor + 1, DASH, 5);
    const end = bodyEnd(view, bodyStart, start + OVER_LONG.max);
    return end === bodyStart ? end : addRun(view, start, end, OVER_LONG, matches);
  },
};

/** The end of a line such as `BEGIN EC PRIVATE KEY-----`, or -1 if it names anything else. */
function boundaryEnd(view: View, start: number): number {
  const titleEnd = view.runEnd(start, TITLE, 48);
  const end = view.runEnd(titleEnd, DASH, 5);
  return end - titleEnd >= 3 && /PRIVATE KEY|SECRET KEY/.test(view.slice(start, titleEnd)) ? end : -1;
}

function bodyEnd(view: View, bodyStart: number, limit: number): number {
  let end = bodyStart;
  let shortPieces = 0;
  for (let position = bodyStart; position < limit; ) {
    const gapStart = position;
    position = view.runEnd(position, BETWEEN_LINES, 80);
    const dashesEnd = view.runEnd(position, DASH, 6);
    const closing = view.runEnd(dashesEnd, WHITESPACE, 1);
    if (dashesEnd - position >= 3) {
      const closed = view.has(closing, "END ") ? boundaryEnd(view, closing) : -1;
      return closed > 0 && end > bodyStart ? closed : end;
    }
    if (
      end === bodyStart &&
      view.is(position, UPPER) &&
      ARMOUR_HEADER.test(view.slice(position, view.runEnd(position, HEADER_NAME, 12)))
    ) {
      position = view.runEnd(position, REST_OF_LINE, 120);
      continue;
    }
    const pieceEnd = view.runEnd(view.runEnd(dashesEnd, BASE64, Math.max(limit - dashesEnd, 1)), BASE64_PADDING, 2);
    if (pieceEnd === dashesEnd) break;
    // The next field of a JSON object.
    if (view.has(pieceEnd, '":')) break;
    const fillsLine = pieceEnd - dashesEnd >= SHORTEST_LINE;
    // A short piece is the last line, a checksum, a line number, or the first word after the key.
    if (fillsLine) shortPieces = 0;
    else if (++shortPieces > 3) break;
    if (fillsLine || (shortPieces === 1 && isLastLine(view, gapStart, dashesEnd, pieceEnd))) end = pieceEnd;
    position = pieceEnd;
  }
  return end;
}

function isLastLine(view: View, gapStart: number, start: number, end: number): boolean {
  const piece = view.slice(start, end);
  const ownLine = view.slice(gapStart, start).includes("\n");
  return BASE64[view.at(start)] === 1 && (piece.endsWith("=") || (ownLine && !/^(?:[A-Z]?[a-z]+|\d+)$/.test(piece)));
}
