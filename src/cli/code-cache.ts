// An `import` of a built-in module loads all of its lazy parts, which costs more than this file saves.
const { existsSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } = process.getBuiltinModule("fs");
const { createRequire } = process.getBuiltinModule("module");
const { basename, dirname, join } = process.getBuiltinModule("path");
const { Script } = process.getBuiltinModule("vm");

/** A cache holds only the functions that have run, and each kind of event runs others. So it is rewritten at first. */
const LEARNING_RUNS = 12;

/** Loads a CommonJS bundle with the bytecode that V8 compiled for it before. A cache is never needed. */
export class CodeCache {
  private readonly folder: string;
  private readonly modules = new Map<string, { exports: unknown }>();
  private readonly unsaved: (() => void)[] = [];

  constructor(folder: string) {
    this.folder = folder;
  }

  load(file: string): unknown {
    const known = this.modules.get(file);
    if (known !== undefined) return known.exports;
    const { size, mtimeMs, ctimeMs, ino } = statSync(file);
    // V8 checks its own version and the source's length, but not the source.
    const stamp = Buffer.from(JSON.stringify([size, mtimeMs, ctimeMs, ino]).padEnd(127));
    const cacheFile = join(this.folder, `${basename(file)}-${process.version}`);
    const cached = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
    const cachedData = cached?.subarray(1, 128).equals(stamp) ? cached.subarray(128) : undefined;
    const source = `(function(exports,require,module,__filename,__dirname){${readFileSync(file, "utf8")}\n})`;
    const script = new Script(source, { filename: file, cachedData });
    const runs = cachedData === undefined || script.cachedDataRejected ? 0 : cached![0]!;
    if (runs < LEARNING_RUNS)
      this.unsaved.push(() => this.write(cacheFile, [Buffer.of(runs + 1), stamp, script.createCachedData()]));
    const module = { exports: {} };
    this.modules.set(file, module);
    const require = (name: string) =>
      name.startsWith(".")
        ? this.load(join(dirname(file), name))
        : (process.getBuiltinModule(name) ?? createRequire(file)(name));
    script.runInThisContext()(module.exports, require, module, file, dirname(file));
    return module.exports;
  }

  save(): void {
    try {
      for (const save of this.unsaved) save();
    } catch {
      // The next start is only slower.
    }
  }

  private write(file: string, parts: Buffer[]): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeFileSync(`${file}.${process.pid}`, Buffer.concat(parts), { mode: 0o600, flush: true });
    renameSync(`${file}.${process.pid}`, file);
  }
}
