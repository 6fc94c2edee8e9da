import { posix } from "node:path";
import { deletesByUrl } from "../../http.ts";
import { type Machine, send } from "../../machine.ts";
import { DECODED, DOWNLOADED, madeFrom } from "../../taint.ts";
import { Options } from "../options.ts";
import { judgeMessage } from "./operations.ts";
import type { Call, Programs } from "./program.ts";

interface Request {
  readonly urls: readonly string[];
  readonly method: string;
  /** Files whose content is sent. `-` is the input. */
  readonly uploads: readonly string[];
  readonly savesTo: readonly string[];
}

const FILE_URL = /^file:(?:\/\/[^/]*)?/i;

function request({ name, args, stdin }: Call, machine: Machine, { urls, method, uploads, savesTo }: Request): string {
  const { disk, inspection } = machine;
  const contents = uploads.map((path) => (/^(?:-|\.|\/dev\/stdin)$/.test(path) ? stdin : disk.read(path)));
  const sent = [name, ...args, ...contents].join(" ");
  for (const url of urls) send(inspection, url, "other", sent, !/^(?:get|head)$/i.test(method));
  const files = urls.filter((url) => FILE_URL.test(url));
  const local = files.map((url) => disk.read(url.replace(FILE_URL, ""))).join("");
  if (files.length > 0 && files.length === urls.length) return local;
  if (urls.some((url) => /^(?:gopher|dict):/i.test(url))) inspection.flag("non-web-scheme");
  if (urls.some((url) => deletesByUrl(method, url))) inspection.flag("http-delete");
  for (const path of savesTo) if (path !== "-") disk.write(path, DOWNLOADED, name);
  return savesTo.length === 0 || savesTo.some((path) => /^(?:-|\/dev\/stdout)$/.test(path))
    ? local + DOWNLOADED
    : local;
}

const remoteName = (url: string): string => posix.basename(url.split(/[?#]/)[0]!) || "index.html";

const CURL_BODIES = ["-d", "-F", "--data", "--data-binary", "--data-ascii", "--data-urlencode", "--json", "--form"];
const CURL_VALUED =
  `${CURL_BODIES.join(" ")} -X -H -o -u -A -e -b -c -T -x -m -w -K -E -r -D -C -U -Y -y -z --request --header
  --output --user --user-agent --referer --cookie --cookie-jar --upload-file --proxy --max-time --write-out --config --cert --key
  --cacert --capath --range --dump-header --url --data-raw --form-string --connect-timeout --retry --retry-delay --retry-max-time
  --resolve --connect-to --unix-socket --output-dir --max-redirs --limit-rate --interface --proto --noproxy --oauth2-bearer
  --aws-sigv4 --socks5 --socks5-hostname --netrc-file --max-filesize --url-query`.replace(/\s+/g, " ");

function curl(call: Call, machine: Machine): string {
  const options = new Options(call.args, CURL_VALUED);
  const urls = [...options.operands, ...options.values("--url")];
  const bodies = options.values(...CURL_BODIES);
  // Each of these saves one URL, and any others are printed.
  const printsSome = options.values("-o", "--output", "-O", "--remote-name").length < urls.length;
  // These choose the machine that is really contacted.
  const detours = [
    ...options.values("-x", "--proxy", "--socks5", "--socks5-hostname"),
    ...options.values("--resolve", "--connect-to").map((value) => value.split(":").slice(2).join(":")),
  ];
  return request(call, machine, {
    urls: [...urls, ...detours],
    method:
      options.value("-X", "--request") ?? (bodies.length > 0 || options.has("-T", "--upload-file") ? "POST" : "GET"),
    uploads: [
      ...options.values("-T", "--upload-file"),
      ...[...bodies, ...options.values("-H", "--header")].flatMap(
        (body) => /^(?:[\w-]*=?@|[\w-]+=<)([^;]+)/.exec(body)?.[1] ?? [],
      ),
    ],
    savesTo: [
      ...options.values("-o", "--output"),
      ...(options.has("-O", "--remote-name") ? urls.map(remoteName) : []),
      ...(printsSome ? ["-"] : []),
    ],
  });
}

function wget(call: Call, machine: Machine): string {
  const valued = `-O -o -P -U -T -t -i -e -a -A -R -l -w --output-document --post-data --post-file --body-data --body-file --method --header --user --password --user-agent --directory-prefix --timeout --tries`;
  const options = new Options(call.args, valued);
  const target = options.value("-O", "--output-document");
  const folder = options.value("-P", "--directory-prefix") ?? ".";
  return request(call, machine, {
    urls: options.operands,
    method: options.value("--method") ?? (options.has("--post-data", "--post-file") ? "POST" : "GET"),
    uploads: options.values("--post-file", "--body-file"),
    savesTo: target === undefined ? options.operands.map((url) => `${folder}/${remoteName(url)}`) : [target],
  });
}

function httpie(call: Call, machine: Machine): string {
  const options = new Options(call.args, "-a -o -A -p --auth --output --session --print --timeout");
  const items = [...options.operands];
  const method = /^(?:get|post|put|patch|delete|head|options)$/i.test(items[0] ?? "")
    ? items.shift()!
    : items.length > 1
      ? "POST"
      : "GET";
  return request(call, machine, {
    urls: items.splice(0, 1).map((url) => url.replace(/^:(?=\d|\/|$)/, "localhost:")),
    method,
    uploads: ["-", ...items.flatMap((item) => /^[\w-]*:?=?@(.+)/.exec(item)?.[1] ?? [])],
    savesTo: options.values("-o", "--output"),
  });
}

const withoutUser = (login: string): string =>
  login.includes("://") ? login : login.slice(login.lastIndexOf("@") + 1);

function ssh({ name, args, stdin }: Call, machine: Machine): string {
  const valued = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w";
  const before = new Options(args, valued, true);
  const [host, ...rest] = before.operands;
  const command = new Options(rest, valued, true).operands.join(" ");
  if (host === undefined) return "";
  for (const login of [host, ...before.values("-J")])
    send(machine.inspection, withoutUser(login), "login", `${stdin} ${madeFrom(command)}`);
  for (const option of before.values("-o")) {
    const local = /^(?:proxy|local|remote)command[= ](.*)/is.exec(option)?.[1];
    if (local !== undefined) machine.runShell(local, "", name);
  }
  return machine.apart(() => {
    // Nothing over there is in the workspace.
    machine.disk.cwd = "~";
    return madeFrom(machine.runShell(command || stdin, command ? stdin : "", name), DOWNLOADED);
  });
}

const REMOTE_PATH = /^(?:[^/@:]+@)?(\[[^\]]+\]|[^/:]{2,}):(.*)/s;

function remoteCopy({ name, args }: Call, machine: Machine): string {
  const { disk, inspection } = machine;
  const options = new Options(
    args,
    name === "rsync" ? "-e -f --rsh --exclude --include --filter --exclude-from" : "-P -i -o -F -J -l -c -S",
  );
  const sources = [...options.operands];
  const target = sources.pop() ?? ".";
  if (name === "rsync" && options.has("-n", "--dry-run", "--list-only")) return "";
  const hostOf = (path: string) => (path.includes("://") ? path : REMOTE_PATH.exec(path)?.[1]);
  const contents = sources.map((source) => {
    const host = hostOf(source);
    if (host !== undefined) send(inspection, host, "login", "");
    return host === undefined ? disk.read(source) : DOWNLOADED;
  });
  const host = hostOf(target);
  const path = REMOTE_PATH.exec(target)?.[2] ?? target;
  if (host !== undefined) send(inspection, host, "login", madeFrom(contents), true);
  if (host === undefined && !/^[.~]\/?$/.test(path)) disk.write(path, madeFrom(contents), name);
  else if (/^\/(?:$|etc|s?bin|boot|lib|usr)/.test(path)) inspection.flag("change-system", name);
  if (args.some((arg) => /^--(?:del|remove-source)/.test(arg))) {
    inspection.flag("delete-resource", "rsync --delete");
    if (host === undefined) disk.delete(path, name, true);
  }
  return "";
}

export const NETWORK_PROGRAMS: Programs = {
  "curl iwr irm invoke-webrequest invoke-restmethod": curl,
  "wget aria2c": wget,
  "http https xh": httpie,
  "ssh autossh mosh sftp": ssh,
  "scp rsync": remoteCopy,
  "nc ncat netcat telnet ftp"({ name, args, stdin }, machine) {
    const options = new Options(args, "-e -c -p -w -s -q -i -x --exec --sh-exec --lua-exec");
    if (options.has("-e", "-c", "--exec", "--sh-exec", "--lua-exec")) machine.inspection.flag("reverse-shell");
    const isLocal = options.has("-l", "--listen", "-U") || options.operands.length === 0;
    send(machine.inspection, isLocal ? "localhost" : options.operands[0]!, "other", stdin, stdin !== "");
    judgeMessage(stdin, name, machine);
    return DOWNLOADED;
  },
  socat({ name, args, stdin }, machine) {
    const { operands } = new Options(args);
    const files = operands.flatMap((address) => /^(?:file|open):([^,]+)/i.exec(address)?.[1] ?? []);
    const sent = stdin + madeFrom(files.map((path) => machine.disk.read(path)));
    if (operands.some((address) => /^(?:exec|system|shell):/i.test(address))) machine.inspection.flag("reverse-shell");
    for (const address of operands) {
      const host = /^(?:tcp|udp|ssl|openssl)[46]?(?:-connect)?:(\[[^\]]+\]|[^:]+)/i.exec(address)?.[1];
      if (host !== undefined) send(machine.inspection, host, "other", sent);
    }
    judgeMessage(stdin, name, machine);
    return DOWNLOADED;
  },
  nsupdate: ({ name, stdin }, machine) => judgeMessage(stdin, name, machine),
  // A name that is looked up reaches whoever runs its domain.
  "dig nslookup host ping traceroute whois"({ args }, { inspection }) {
    const names = new Options(args, "-c -f -t -p -W -w -i -s -q").operands.filter((word) =>
      /^[^@+].*\.[a-z]+\.?$/i.test(word),
    );
    for (const name of names) send(inspection, name, "other", name);
    return DOWNLOADED;
  },
  "mail mailx sendmail mutt"({ args, stdin }, machine) {
    const options = new Options(args, "-s -a -A -r -f");
    const attached = options.values("-a", "-A").map((path) => machine.disk.read(path));
    for (const to of options.operands)
      if (to.includes("@")) send(machine.inspection, withoutUser(to), "other", stdin + madeFrom(attached));
  },
  openssl({ args, stdin }, machine) {
    const after = (option: string) => (args.includes(option) ? args[args.indexOf(option) + 1] : undefined);
    const [host, file] = [after("-connect"), after("-in")];
    const input = file === undefined || /^(?:x509|req|verify)$/.test(args[0]!) ? stdin : machine.disk.read(file);
    if (host !== undefined) send(machine.inspection, host, "other", stdin);
    return madeFrom(input, host === undefined ? "" : DOWNLOADED, args.includes("-d") ? DECODED : "");
  },
};
