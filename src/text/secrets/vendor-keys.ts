import { ALNUM, ANY, BASE64_PADDING, type ByteClass, DOT, LOWER, NOT_ALNUM } from "../search/bytes.ts";
import { addRun, type Detector, exactly, type Matches, type Shape } from "../search/detector.ts";
import { LiteralSet } from "../search/literal-set.ts";
import type { View } from "../search/view.ts";
import { isStandInKey } from "./stand-ins.ts";
import { VENDOR_FORMATS } from "./vendors/index.ts";
import { ALPHABETS, LONGEST_PART, matchParts, type Part, parseTemplate, type Variable } from "./vendors/template.ts";

/** One form of a key, split at its marker: the literal by which it is found. */
interface Form {
  readonly type: string;
  readonly before: readonly Part[];
  readonly marker: string;
  readonly after: readonly Part[];
}

const FORMS = VENDOR_FORMATS.filter(({ keywords }) => keywords === undefined).flatMap(({ type, forms }) =>
  forms.map((template): Form => {
    const parts = parseTemplate(template);
    const index = parts.findIndex((part) => typeof part === "string" && part.length >= 2);
    return { type, before: parts.slice(0, index), marker: parts[index] as string, after: parts.slice(index + 1) };
  }),
);

/** Markers such as `AC` or `pat` are common in ordinary text, so the filter does not look for them. */
const isWeak = ({ before, marker, after }: Form): boolean =>
  before.length === 0 &&
  (marker.length <= 2 || /^[a-z]+$/.test(marker)) &&
  !after.some((part) => typeof part === "string" && part.length > 3);

const prefixes = new LiteralSet<Form>();
const weakPrefixes = new LiteralSet<Form>();
const infixes = new LiteralSet<Form>();
for (const form of FORMS)
  (isWeak(form) ? weakPrefixes : form.before.length === 0 ? prefixes : infixes).add(form.marker, form);

const LONGEST_WORD = 24;
let shapes: Shape[] | undefined;

/** The longest key at one anchor. `longestAt` offers every form to `consider`, which accepts none. */
const best = { start: 0, bodyStart: 0, end: -1, form: FORMS[0]! };

function consider(view: View, marker: number, { value: form }: { value: Form }): boolean {
  if (!view.has(marker, form.marker)) return false;
  const end = matchParts(view, marker + form.marker.length, form.after);
  if (end < best.end || end < 0 || (end === best.end && form.marker.length <= best.form.marker.length)) return false;
  const start = startOfKey(view, marker, form.before);
  if (start < 0) return false;
  best.start = start;
  best.bodyStart = start < marker ? start : marker + form.marker.length;
  best.end = end;
  best.form = form;
  return false;
}

function startOfKey(view: View, marker: number, before: readonly Part[]): number {
  let start = marker;
  for (const part of before.toReversed()) {
    const end = start;
    start = typeof part === "string" ? end - part.length : view.runStart(end, part.members, part.max);
    if (typeof part === "string" ? !view.has(start, part) : end - start < part.min) return -1;
  }
  return view.is(start - 1, ALNUM) ? -1 : start;
}

/** Keys that carry a marker of their vendor, at their start or within. */
export const vendorKeyDetector: Detector = {
  trigger: {
    group: "prefix",
    get shapes() {
      shapes ??= FORMS.filter((form) => !isWeak(form)).map(shapeOf);
      return shapes;
    },
  },
  check(view, anchor, matches) {
    best.end = -1;
    const wordStart = view.runStart(anchor, LOWER, LONGEST_WORD);
    if (!view.is(wordStart - 1, ALNUM)) prefixes.longestAt(view, wordStart, consider);
    infixes.longestAt(view, anchor - 1, consider);
    return best.end < 0 ? anchor + 1 : Math.max(anchor + 1, report(view, matches));
  },
};

/** Reports a key with a weak marker that starts here. Returns its end, or -1. */
export function matchWeaklyMarkedKey(view: View, start: number, matches: Matches): number {
  best.end = -1;
  weakPrefixes.longestAt(view, start, consider);
  return best.end < 0 || isStandInKey(view.slice(best.bodyStart, best.end)) ? -1 : report(view, matches);
}

function report(view: View, matches: Matches): number {
  const { start, bodyStart, form } = best;
  const { type } = form;
  const last = form.after.at(-1);
  const overLong = best.end - start >= LONGEST_PART && typeof last === "object";
  if (isStandInKey(view.slice(bodyStart, best.end))) return best.end - bodyStart > 96 ? best.end - 64 : start;
  if (overLong) return addRun(view, start, best.end, { type, members: last.members, max: LONGEST_PART }, matches);
  const padded = typeof last === "object" && last.members === ALPHABETS.base64;
  let end = padded ? view.runEnd(best.end, BASE64_PADDING, 2) : best.end;
  while (view.at(end - 1) === DOT) end--;
  matches.add(start, end, type);
  return end;
}

/** A prefix is anchored just before its first character that words lack, where the filter is surest. */
function shapeOf({ before, marker, after }: Form): Shape {
  const lead = (before.at(-1) as Variable | undefined)?.members ?? NOT_ALNUM;
  const classes: ByteClass[] = [ANY, lead, ...[...marker].map(exactly)];
  for (const part of after) {
    if (classes.length >= marker.length + 9) break;
    if (typeof part === "string") classes.push(...[...part].map(exactly));
    else classes.push(...Array<ByteClass>(Math.min(part.min, 7)).fill(part.members));
    if (typeof part !== "string" && part.min < part.max) break;
  }
  const offset = before.length > 0 ? 1 : Math.max(0, marker.search(/[^a-z]/) - 1);
  return classes.slice(offset, offset + 9);
}
