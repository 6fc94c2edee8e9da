export type Effect =
  | "evaluate"
  | "import"
  | "decode"
  | "request"
  | "process"
  | "socket"
  | "attach"
  | "delete-tree"
  | "delete-file"
  | "delete-resource"
  | "open"
  | "write"
  | "path"
  | "home"
  | "temp"
  | "chdir"
  | "stdin"
  | "attribute";

/**
 * What library functions do, by their dotted names once imports are resolved. `*` stands for anything, and
 * `()` for the result of a call. The first effect that fits decides.
 */
const FUNCTIONS: Readonly<Record<Effect, string>> = {
  evaluate: `eval exec execfile Function *.constructor.constructor vm.runIn* vm.Script vm.compileFunction instance_eval
    create_function loadstring`,
  import:
    "__import__ importlib.import_module require import process.getBuiltinModule *.mainModule.require *.createRequire()",
  decode: `*b64decode *b32decode *b16decode *85decode base64.decode* *.a2b_* *unhexlify *.fromhex *.decompress codecs.decode
    marshal.loads atob unescape *.fromCharCode *.fromCodePoint *.inflate* *.gunzip* base64_decode gzinflate gzuncompress
    str_rot13 hex2bin *decode_base64 *decode64 pack`,
  request: `requests.get requests.post requests.put requests.patch requests.delete requests.head requests.request httpx.get
    httpx.post httpx.put httpx.patch httpx.delete requests.Session().* httpx.Client().* *urlopen *urlretrieve urllib.request.Request
    http.client.HTTP*Connection fetch axios axios.* http.get http.request https.get https.request WebSocket Net.HTTP.* URI.open`,
  process: `os.system os.popen os.exec* os.spawn* os.posix_spawn* os.execute subprocess.run subprocess.call subprocess.Popen
    subprocess.check_* subprocess.get*output asyncio.create_subprocess_* pty.spawn pexpect.spawn pexpect.run *get_ipython().system
    child_process.* execa execa.* execSync spawnSync execFileSync Bun.spawn* Deno.Command Deno.run shelljs.exec system
    shell_exec passthru popen proc_open spawn Kernel.system Kernel.exec IO.popen io.popen Open3.* Process.spawn`,
  socket: `socket.socket socket.create_connection socket.create_server asyncio.open_connection net.connect net.createConnection
    net.Socket tls.connect dgram.createSocket Deno.connect fsockopen TCPSocket.* socket IO.Socket*`,
  attach: "os.dup2",
  "delete-tree": `shutil.rmtree os.removedirs fs.rm fs.rmSync fs.rmdir fs.rmdirSync fs-extra.remove* fs-extra.emptyDir* rimraf rimraf.*
    Deno.remove* FileUtils.rm_r* FileUtils.remove_dir FileUtils.remove_entry* *rmtree *remove_tree`,
  "delete-file": `os.remove os.unlink os.truncate fs.unlink* fs.truncate* pathlib.*.unlink unlink File.delete File.unlink FileUtils.rm
    FileUtils.rm_f`,
  "delete-resource": `*.dropDatabase *.drop_database *.drop_collection db.*.drop *.delete_bucket *.deleteBucket *.delete_objects
    *.terminate_instances *.delete_db_instance *.delete_stack *.delete_cluster *.deleteIndex *.deleteAllDocuments *.clearObjects
    *.flushall *.flushdb`,
  open: `open io.open codecs.open fs.readFile* fs.createReadStream pathlib.*.read_text pathlib.*.read_bytes pathlib.*.open
    Deno.readTextFile* File.read File.open file_get_contents`,
  write: `fs.writeFile* fs.appendFile* fs.createWriteStream pathlib.*.write_text pathlib.*.write_bytes Deno.writeTextFile* File.write
    file_put_contents`,
  home: "pathlib.Path.home os.homedir Dir.home",
  temp: "tempfile.* os.tmpdir fs.mkdtemp*",
  path: `os.path.join os.path.expanduser os.path.abspath os.path.realpath pathlib.Path pathlib.*.expanduser pathlib.*.resolve
    pathlib.*.joinpath path.join path.resolve File.expand_path File.join str String`,
  chdir: "os.chdir process.chdir Dir.chdir",
  stdin: "input sys.stdin.* process.stdin.* STDIN.*",
  attribute: "getattr Reflect.get",
};

let patterns: (readonly [Effect, RegExp])[] | undefined;

export function effectOf(ref: string): Effect | undefined {
  patterns ??= Object.entries(FUNCTIONS).map(([effect, names]) => {
    const source = names.trim().replace(/[.()]/g, "\\$&").replaceAll("*", ".*").replace(/\s+/g, "|");
    return [effect as Effect, new RegExp(`^(?:${source})$`)];
  });
  return patterns.find(([, pattern]) => pattern.test(ref))?.[0];
}

/** These only give values, which matter once they reach another effect. */
const ONLY_VALUES = /^(?:decode|home|temp|path|chdir|stdin|import)$/;
/** Ways in which Python reaches a function without spelling its name, or runs a shell line. */
const HIDES_NAMES = /[^\t-~]|__(?:import|dict|builtins)__|import_module|globals|vars|^[ \t]*!/m;

let spellings: string[][] | undefined;

/** False only if parsing this Python could find no effect, since no function in the table has all its words in it. */
export function mayHaveEffects(python: string): boolean {
  spellings ??= Object.entries(FUNCTIONS)
    .filter(([effect]) => !ONLY_VALUES.test(effect))
    .flatMap(([, names]) => names.trim().split(/\s+/))
    .map((name) => name.match(/\w+/g)!.sort((a, b) => b.length - a.length));
  return HIDES_NAMES.test(python) || spellings.some((words) => words.every((word) => python.includes(word)));
}
