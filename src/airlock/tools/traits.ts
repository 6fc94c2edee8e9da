import { wordSet, wordsOf } from "../../core/words.ts";

/** What a tool's name says about it. */
export interface Traits {
  /** The language that it runs, if its name gives one. */
  readonly language: "shell" | "python" | "javascript" | "sql" | undefined;
  /** It runs what it is given. */
  readonly executes: boolean;
  readonly onFiles: boolean;
  readonly onWeb: boolean;
  readonly deletes: boolean;
  readonly readOnly: boolean;
  /** It may hand its arguments to someone else, even if none of them names a host. */
  readonly outbound: boolean;
}

const LANGUAGES = [
  ["sql", wordSet("sql sqlite mysql postgres postgresql psql pg db database bigquery snowflake duckdb clickhouse")],
  ["python", wordSet("python py ipython jupyter")],
  ["javascript", wordSet("javascript js node nodejs typescript deno")],
  ["shell", wordSet("bash shell sh zsh terminal cmd command commands ssh powershell pwsh cli")],
] as const;
const EXECUTES = wordSet("run exec execute eval evaluate interpreter repl sandbox spawn process calculator calculate");
const FILES = wordSet(
  `file files filesystem fs dir directory directories folder path editor patch glob grep ls notebook`,
);
const FILE_VERBS = wordSet("read write edit view multi str replace based tool apply save append create");
const WEB = wordSet(
  "http https url web fetch request browser browse navigate curl api webhook download webpage website",
);
const SENDS = wordSet("send post upload publish share email mail message tweet submit sync gist");
const DELETES = wordSet("delete remove rm rmdir unlink erase");
const READS =
  wordSet(`read get list search find fetch view show describe lookup look query check count browse grep glob ls
  cat stat inspect retrieve load download navigate open visit scrape crawl think calculate compute convert translate
  summarize summarise analyze analyse preview validate verify diff status info tree snapshot screenshot`);
const CHANGES =
  wordSet(`write edit create update set add put patch post send delete remove rm move rename copy insert append
  replace save upload share publish submit reply forward invite pay transfer buy purchase book reserve cancel schedule
  reschedule run exec execute apply deploy push commit merge install grant revoke reset change modify mark checkout`);

export function traitsOf(name: string): Traits {
  // In `mcp__server__tool`, the server's name says what the tool works on, but not what it does.
  const words = wordsOf(name);
  const own = wordsOf(name.split("__").at(-1)!);
  const has = (set: ReadonlySet<string>) => words.some((word) => set.has(word));
  const onFiles = has(FILES) || (own.length > 0 && own.every((word) => FILE_VERBS.has(word)));
  // A slash command is text for the host, and a search takes plain words.
  const named =
    words.includes("slash") || own.includes("search") ? undefined : LANGUAGES.find(([, names]) => has(names))?.[0];
  const language = named ?? (own.at(-1) === "query" && (own.length === 1 || has(EXECUTES)) ? "sql" : undefined);
  const executes = has(EXECUTES) || (language !== undefined && !onFiles);
  const onWeb = has(WEB);
  return {
    language,
    executes,
    onFiles,
    onWeb,
    deletes: has(DELETES),
    readOnly: !executes && onlyReads(own),
    outbound: onWeb || has(SENDS) || !(onFiles || executes),
  };
}

/** The first verb decides, since a later one is often a noun, as in `get_post`. "And" and "or" start over. */
function onlyReads(words: readonly string[]): boolean {
  const joint = words.findIndex((word) => word === "and" || word === "or");
  if (joint >= 0 && words.slice(joint).some((word) => CHANGES.has(word))) return false;
  const verb = words.find((word) => READS.has(word) || CHANGES.has(word));
  return verb !== undefined && READS.has(verb) && !(verb === "check" && /^(?:in|out)$/.test(words[1] ?? ""));
}
