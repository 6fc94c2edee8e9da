import { withoutMarks } from "../taint.ts";

/** Stands for a real NUL, which must not pass for the marker of something unknown. */
export const NUL_BYTE = "\x1d";

const ESCAPE = /\\(?:x([\da-f]{1,2})|u([\da-f]{4})|0?([0-7]{1,3})|(.))/gis;
const LETTER_ESCAPES: Readonly<Record<string, string>> = {
  n: "\n",
  t: "\t",
  r: "\r",
  "\\": "\\",
  "'": "'",
  '"': '"',
  "\n": "",
};

/** Undoes the backslash escapes that printf and most languages share. */
export function unescapeLiteral(text: string): string {
  return text.replace(ESCAPE, (whole, hex, unicode, octal, letter) => {
    if (letter !== undefined) return LETTER_ESCAPES[letter] ?? whole;
    const code = octal === undefined ? Number.parseInt(hex ?? unicode, 16) : Number.parseInt(octal, 8);
    return code === 0 ? NUL_BYTE : withoutMarks(String.fromCharCode(code));
  });
}
