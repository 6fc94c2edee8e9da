import { engine, type WasmModule } from "./engine.ts";

export const PAGE_BYTES = 65_536;
/** Tables live outside the guard's memory, so they have a cap of their own. */
const MAX_TABLE_ENTRIES = 100_000;
const SECTION = { imports: 2, tables: 4, memories: 5 };
const FUNCTION_REFERENCE = 0x70;
const HEADER_BYTES = 8;

/**
 * Refuses a module that could reach the host or outgrow its limits. Returns how many pages of memory it
 * starts with, and the most that it declares. JavaScript's API shows neither those nor a module's own memories.
 */
export function checkModule(bytes: Uint8Array, module: WasmModule): Limits {
  const imports = engine.Module.imports(module);
  const foreign = imports.find(
    ({ module, name, kind }, index) => index > 0 || `${kind} ${module}.${name}` !== "memory env.memory",
  );
  if (foreign !== undefined) {
    const name = JSON.stringify(`${foreign.module}.${foreign.name}`.slice(0, 80));
    throw new Error(`it imports ${name}, and a guard may import only its memory, as env.memory`);
  }
  const exported = engine.Module.exports(module).filter(({ kind }) => kind === "function");
  const missing = ["alloc", "scan"].find((wanted) => !exported.some(({ name }) => name === wanted));
  if (missing !== undefined) throw new Error(`it does not export the function "${missing}"`);

  let memory: Limits | undefined;
  let ownsMemory = false;
  for (const reader = new Reader(bytes); reader.position < bytes.length; ) {
    const section = reader.number();
    const end = reader.number() + reader.position;
    if (section === SECTION.memories) ownsMemory = reader.number() > 0;
    else if (section === SECTION.tables) checkTables(reader);
    else if (section === SECTION.imports && reader.number() === 1) {
      // Past the two names and the kind.
      reader.position = reader.number() + reader.position;
      reader.position = reader.number() + reader.position + 1;
      memory = reader.limits();
    }
    reader.position = end;
  }
  if (memory === undefined || ownsMemory) throw new Error("it must import its memory as env.memory, and define none");
  return memory;
}

function checkTables(reader: Reader): void {
  let entries = 0;
  for (let count = reader.number(); count > 0 && entries <= MAX_TABLE_ENTRIES; count--) {
    entries += reader.number() === FUNCTION_REFERENCE ? reader.limits().maximum : Number.POSITIVE_INFINITY;
  }
  if (entries > MAX_TABLE_ENTRIES) {
    throw new Error(`its tables must hold functions, and declare a maximum of ${MAX_TABLE_ENTRIES} entries or fewer`);
  }
}

export interface Limits {
  readonly initial: number;
  readonly maximum: number;
}

/** Reads a module that has compiled, and so is well formed. */
class Reader {
  position = HEADER_BYTES;
  private readonly bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  /** Unsigned LEB128. */
  number(): number {
    let value = 0;
    for (let factor = 1; ; factor *= 128) {
      const byte = this.bytes[this.position++] ?? 0;
      value += (byte & 0x7f) * factor;
      if (byte < 0x80) return value;
    }
  }

  limits(): Limits {
    const flags = this.number();
    if (flags > 1) throw new Error("its memory and tables must be neither shared nor 64-bit");
    return { initial: this.number(), maximum: flags === 1 ? this.number() : Number.POSITIVE_INFINITY };
  }
}
