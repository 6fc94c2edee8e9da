import { byteClass } from "../../search/bytes.ts";
import type { View } from "../../search/view.ts";

const OPENER = byteClass(/[[{]/);
const ITEMS = byteClass(/[\da-fx,\s\\-]/i);
const LONGEST = 1024;

/** The end of a key written as 16 or more byte values, such as `{0x1f, 0x8b, …}`; else -1. */
export function byteArrayEnd(view: View, start: number): number {
  const opener = view.has(start, "[]byte{") ? start + 6 : start;
  if (!view.is(opener, OPENER)) return -1;
  const end = view.runEnd(opener + 1, ITEMS, LONGEST);
  if (end - opener < 40 || !"]}".includes(String.fromCharCode(view.at(end)))) return -1;
  const values =
    view
      .slice(opener + 1, end)
      .match(/\w+/g)
      ?.map(Number) ?? [];
  const ascending = values.every((value, index) => index === 0 || value >= values[index - 1]!);
  return values.length >= 16 && values.every((value) => value <= 255) && !ascending && new Set(values).size >= 12
    ? end + 1
    : -1;
}
