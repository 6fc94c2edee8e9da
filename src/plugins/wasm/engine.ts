export type WasmModule = object;

interface Entry {
  readonly name: string;
  readonly kind: string;
}

/** The part of WebAssembly's API that we use. TypeScript declares it only together with the DOM. */
interface Engine {
  Module: {
    new (bytes: Uint8Array): WasmModule;
    imports(module: WasmModule): (Entry & { readonly module: string })[];
    exports(module: WasmModule): Entry[];
  };
  Memory: new (pages: { initial: number; maximum: number }) => { readonly buffer: ArrayBuffer };
  Instance: new (module: WasmModule, imports: object) => { readonly exports: unknown };
  RuntimeError: new () => Error;
}

export const engine = (globalThis as unknown as { WebAssembly: Engine }).WebAssembly;
