/** Whether the text fits a pattern in which `*` stands for anything. Letter case does not matter. */
export function matchesGlob(glob: string, text: string): boolean {
  const [first = "", ...others] = glob.toLowerCase().split("*");
  const lower = text.toLowerCase();
  const last = others.pop();
  if (last === undefined) return lower === first;
  let position = first.length;
  for (const part of others) {
    const found = lower.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return lower.startsWith(first) && lower.endsWith(last) && position <= lower.length - last.length;
}

export function matchesAny(globs: readonly string[], text: string): boolean {
  return globs.some((glob) => matchesGlob(glob, text));
}

/** The values whose globs fit, with the most exact glob first. */
export function valuesFor<Value>(byGlob: Readonly<Record<string, Value>>, text: string): Value[] {
  const exactness = (glob: string) => glob.replaceAll("*", "").length - Number(glob.includes("*")) / 2;
  return Object.keys(byGlob)
    .filter((glob) => matchesGlob(glob, text))
    .sort((a, b) => exactness(b) - exactness(a))
    .map((glob) => byGlob[glob]!);
}
