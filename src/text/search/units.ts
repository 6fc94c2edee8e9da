const { charCodeAt } = String.prototype;

/** As `text.charCodeAt`. Code that sees strings of every origin would look that method up anew at each call. */
export function unitOf(text: string, index: number): number {
  return charCodeAt.call(text, index);
}
