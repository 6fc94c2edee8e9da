import { isObject } from "../../core/object.ts";
import { wordSet, wordsOf } from "../../core/words.ts";
import type { Traits } from "../tools/traits.ts";

/** `token` is a plain value that should be one word, and `value` is one of which nothing is known. */
export const ARGUMENT_KINDS = [
  "shell",
  "code",
  "sql",
  "path",
  "url",
  "host",
  "content",
  "prose",
  "token",
  "value",
] as const;
export type ArgumentKind = (typeof ARGUMENT_KINDS)[number];

const SHELL = wordSet("command commands cmd cmds cmdline commandline argv bash shell");
const CODE = wordSet("code script source snippet program expression expr function");
const PAYLOAD = wordSet("input line stdin chars cell");
const SQL = wordSet("query queries statement statements stmt");
const URLS = wordSet("url urls uri uris href link links endpoint webhook callback website");
const HOSTS = wordSet("host hosts hostname");
const PATHS = wordSet("path paths filepath pathname file files filename filenames dir directory folder cwd workdir");
const PLACES = wordSet("source src destination dest dst target from to location");
const CONTENT = wordSet(
  "content contents text string str patch diff data body source code input replacement lines edit",
);
const PROSE =
  wordSet(`message messages msg body text content description title subject prompt query q question answer note
  notes comment reason summary explanation justification thought instructions instruction pattern regex search keyword
  keywords caption html markdown plan todos feedback review`);
const TOKENS =
  wordSet(`id ids branch ref tag sha commit revision repo repository owner username package packages version
  bucket namespace image container service pod cluster domain server ip port interface remote slug region`);
const CODE_QUALIFIERS = wordSet("python py js javascript typescript ts source node shell bash setup init");

/** The last word of a name says the most: `file_id` is an id, and `id_file` a file. */
export function kindFromName(name: string, tool: Traits): ArgumentKind {
  const words = wordsOf(name);
  const last = words.at(-1) ?? "input";
  const before = words.at(-2) ?? "";
  const runs = tool.language === "shell" || tool.language === "sql" ? tool.language : "code";
  if (SHELL.has(last) || (SHELL.has(before) && /^(?:line|string|text|script)$/.test(last)))
    return tool.language === undefined || /^(?:bash|shell)$/.test(last) ? "shell" : runs;
  if (
    tool.executes &&
    /^(?:program|executable|binary)$/.test(last) &&
    runs !== "sql" &&
    !/python|javascript/.test(tool.language ?? "")
  )
    return "shell";
  if (last === "sql" || (SQL.has(last) && (tool.language === "sql" || before === "sql"))) return "sql";
  if (URLS.has(last)) return "url";
  if (
    HOSTS.has(last) ||
    ((tool.probes || tool.onWeb) && words.length === 1 && /^(?:ip|address|domain|server)$/.test(last))
  )
    return "host";
  if (tool.probes && (last === "target" || last === "name")) return "host";
  if (PATHS.has(last) || (PATHS.has(before) && last === "name"))
    return tool.onWeb && !tool.stores && name === "path" ? "token" : "path";
  if (tool.onFiles && !tool.executes) {
    if (words.length === 0) return tool.readOnly ? "path" : "content";
    if ((PLACES.has(last) || (last === "name" && tool.onLocalFiles)) && words.length === 1) return "path";
    if (CONTENT.has(last)) return "content";
  }
  if (CODE.has(last) && (words.length === 1 || CODE_QUALIFIERS.has(before))) {
    if (tool.executes || (tool.onWeb && last === "script")) return runs;
    if (last === "code") return words.length > 1 && before !== "source" && !tool.stores ? "code" : "content";
  }
  if (tool.executes && words.length <= 1) {
    // A tool that is named for a language has little else to be given.
    if (PAYLOAD.has(last) || (tool.language !== undefined && /^(?:query|text|content|body|args)$/.test(last)))
      return runs;
  }
  if (PROSE.has(last)) return "prose";
  return TOKENS.has(last) || (last === "name" && TOKENS.has(before)) ? "token" : "value";
}

const FORMATS: Readonly<Record<string, ArgumentKind>> = {
  uri: "url",
  url: "url",
  iri: "url",
  hostname: "host",
  "idn-hostname": "host",
  uuid: "token",
  path: "path",
  "file-path": "path",
};

const DESCRIPTIONS: readonly (readonly [RegExp, ArgumentKind])[] = [
  [/\b(?:shell|bash|terminal) (?:command|script)|\bcommand(?: line)? to (?:run|execute)|x-sh(?:ellscript)?$/i, "shell"],
  [/\bSQL(?:ite)? (?:query|statement|to )|\/sql$/i, "sql"],
  [
    /\b(?:code|script|expression) to (?:run|execute|evaluate)|^(?:the )?(?:python|javascript) code|(?:python|javascript)$/i,
    "code",
  ],
  [/^(?:the |an? )?(?:\w+ )?URL\b/i, "url"],
  [/^(?:the |an? )?(?:\w+ )?(?:file ?path|path (?:to|of))\b/i, "path"],
];

/** What a schema says its properties are, by name, at any depth. */
export function kindsFromSchema(schema: unknown, kinds = new Map<string, ArgumentKind>()): Map<string, ArgumentKind> {
  if (typeof schema !== "object" || schema === null) return kinds;
  const properties = isObject(schema) && isObject(schema.properties) ? schema.properties : {};
  for (const [name, property] of Object.entries(properties)) {
    if (!isObject(property)) continue;
    const { format, contentMediaType, description } = property;
    const hint = String(contentMediaType ?? description ?? "").slice(0, 80);
    const byFormat = typeof format === "string" && Object.hasOwn(FORMATS, format) ? FORMATS[format] : undefined;
    const kind = byFormat ?? DESCRIPTIONS.find(([pattern]) => pattern.test(hint))?.[1];
    if (kind !== undefined) kinds.set(name, kind);
  }
  for (const child of Object.values(schema)) kindsFromSchema(child, kinds);
  return kinds;
}
