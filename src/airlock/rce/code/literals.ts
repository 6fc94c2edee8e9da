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
    // A NUL separates items, and must not pass for a marker.
    return code === 0 ? "\n" : String.fromCharCode(code);
  });
}
