import { wordSet, wordsOf } from "../../core/words.ts";

/** What a tool's name says about it. */
export interface Traits {
  /** The language that it runs, if its name gives one. */
  readonly language: "shell" | "python" | "javascript" | "sql" | undefined;
  /** It runs what it is given. */
  readonly executes: boolean;
  readonly onFiles: boolean;
  /** Nothing in its name suggests that its files are on a service. */
  readonly onLocalFiles: boolean;
  readonly onWeb: boolean;
  /** It reaches the host that it is given, as ping does. */
  readonly probes: boolean;
  readonly searches: boolean;
  readonly sends: boolean;
  readonly stores: boolean;
  readonly deletes: boolean;
  /** Its verb only reads, or changes something. With no known verb it is neither. */
  readonly readOnly: boolean;
  readonly changes: boolean;
}

const LANGUAGES = [
  [
    "sql",
    wordSet(`sql sqlite mysql mssql oracle postgres postgresql psql pg db database bigquery snowflake redshift duckdb
      clickhouse athena warehouse migration`),
  ],
  ["python", wordSet("python py ipython jupyter")],
  ["javascript", wordSet("javascript js node nodejs typescript deno")],
  ["shell", wordSet("bash shell sh zsh terminal ssh powershell pwsh cli")],
] as const;
/** "Command" alone could be one for a chat or a lamp. */
const RUNS_COMMANDS = wordSet("cmd command commands run exec execute system os local remote tool start");
const RUNS_QUERIES = wordSet("query statement run exec execute read write raw");
const EXECUTES = wordSet("run exec execute eval evaluate interpreter repl sandbox spawn process calculator calculate");
const FILES = wordSet(
  "file files filesystem fs disk dir directory directories folder path editor patch glob grep ls notebook",
);
const FILE_VERBS = wordSet("read write edit view multi str replace based tool apply save append create block");
const SERVICES =
  wordSet(`github gitlab bitbucket gist drive gdrive dropbox box onedrive sharepoint s bucket blob cloud remote
  slack notion push commit ftp sftp`);
const WEB = wordSet("http https url web fetch browser browse navigate curl api webhook download webpage website");
const PROBES = wordSet("ping traceroute nslookup dig nmap connect");
const SENDS = wordSet("send post upload publish share email mail message tweet sync comment");
const STORES = wordSet("write save store export download edit append");
const DELETES = wordSet("delete remove rm rmdir unlink erase");
const READS =
  wordSet(`read get list search find fetch view show describe lookup look query check count browse grep glob ls
  cat stat inspect retrieve load download navigate open visit scrape crawl think calculate compute convert translate
  summarize summarise analyze analyse preview validate verify diff status info tree snapshot screenshot`);
const CHANGES =
  wordSet(`write edit create update set add put patch post send delete remove rm move rename copy insert append
  replace save upload share publish submit reply forward invite pay transfer buy purchase book reserve cancel schedule
  reschedule run exec execute apply deploy push commit merge install grant revoke reset change modify mark checkout login
  register subscribe input fill`);

export function traitsOf(name: string): Traits {
  // In `mcp__server__tool`, the server's name says what the tool works on, but not what it does.
  const words = wordsOf(name);
  const own = wordsOf(name.split("__").at(-1)!);
  const has = (set: ReadonlySet<string>) => words.some((word) => set.has(word));
  const isAll = (set: ReadonlySet<string>) => own.length > 0 && own.every((word) => set.has(word));
  const onFiles = has(FILES) || isAll(FILE_VERBS);
  const searches = own.includes("search");
  let language: Traits["language"] = searches ? undefined : LANGUAGES.find(([, names]) => has(names))?.[0];
  if (isAll(RUNS_COMMANDS) && /cmd|command/i.test(name)) language ??= "shell";
  if (isAll(RUNS_QUERIES) && /query|statement/i.test(name)) language ??= "sql";
  const executes = (has(EXECUTES) && !words.includes("slash")) || (language !== undefined && !onFiles);
  const onWeb = has(WEB) || (/^requests?$/.test(own.at(-1) ?? "") && !/pull|merge|feature/i.test(name));
  const verb = verbOf(own);
  return {
    language,
    executes,
    onFiles,
    onLocalFiles: onFiles && !onWeb && !has(SERVICES) && !has(SENDS),
    onWeb,
    probes: has(PROBES),
    searches,
    sends: has(SENDS) && verb !== "reads",
    stores: own.some((word) => STORES.has(word)),
    deletes: has(DELETES),
    readOnly: !executes && verb === "reads",
    changes: verb === "changes",
  };
}

/** The first verb decides, since a later one is often a noun, as in `get_post`. "And" and "or" start over. */
function verbOf(words: readonly string[]): "reads" | "changes" | undefined {
  const joint = words.findIndex((word) => word === "and" || word === "or");
  if (joint >= 0 && words.slice(joint).some((word) => CHANGES.has(word))) return "changes";
  const verb = words.find((word) => READS.has(word) || CHANGES.has(word));
  if (verb === undefined) return undefined;
  return READS.has(verb) && !(verb === "check" && /^(?:in|out)$/.test(words[1] ?? "")) ? "reads" : "changes";
}
